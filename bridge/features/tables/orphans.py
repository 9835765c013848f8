"""Finds, for `saves check`, the rows and cells of a save that the present config has no place for."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from bridge.config.section import Section
from bridge.features.tables.config import Config

_FIX = "If it was renamed, add that name to the new one's renamed_from."


def find(entries: list[dict[str, Any]], config: Section) -> Iterator[str]:
    written: defaultdict[tuple[str, bool], set[str]] = defaultdict(set)
    for change in (change for entry in entries if entry["kind"] == "rows" for change in entry["changes"]):
        cells = change["values"] or {}
        written[change["table"], not change.get("owner")] |= {column for column in cells if cells[column]}
    for (name, shared), columns in written.items():
        table = config.view(Config).tables.get(name)
        if table is None:
            yield f"table {name!r} is not in the config, so its rows are not shown. {_FIX}"
        elif table.shared != shared:
            yield f"table {name!r} was {'shared' if shared else 'not shared'}, so its rows are not shown."
        else:
            for column in sorted(columns - table.columns.keys()):
                yield f"table {name!r} has no column {column!r} any more, so those cells are not shown. {_FIX}"
