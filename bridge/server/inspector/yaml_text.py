"""Writes YAML that is easy to read, and that a scenario reads back the same."""

import re
from typing import Any

import yaml

from bridge.commands.values import dump


def as_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, default_flow_style=False, width=110)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _text(dumper: yaml.SafeDumper, text: str) -> yaml.Node:
    """Writes a string. It quotes `1e3` and `tRue`, which PyYAML leaves bare and a scenario would not read as text."""
    style = '"' if re.search("[\x85\u2028\u2029]", text) else "|" if "\n" in text else None
    if style is None and re.fullmatch(r"(?i)[-+0-9][-+.0-9e]*|true|false|null", text):
        style = "'"
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


def _table(dumper: yaml.SafeDumper, table: dict[str, Any]) -> yaml.Node:
    """Writes a mapping. Arguments and other small ones go on one line."""
    flat = all(not isinstance(value, dict | list) for value in table.values())
    brief = flat and len(dump(table)) < 70 and all(len(str(value)) < 16 for value in table.values())
    speech = table.keys() & {"player", "ai", "event", "notice"}
    return dumper.represent_mapping("tag:yaml.org,2002:map", table, flow_style=brief and not speech)


_Dumper.add_representer(str, _text)
_Dumper.add_representer(dict, _table)
