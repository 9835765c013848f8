"""Reads a save as if its contacts, and what features keep, had always had their present names."""

from collections.abc import Iterable, Mapping
from typing import Any

from bridge import installed
from bridge.config.model import Config
from bridge.errors import BridgeError
from bridge.storage.kinds import Renames, kind_of

_NAMES_A_CONTACT = {"contact", "owner", "speaker", "to", "members"}
_HOLDS_MORE = {"item", "changes", "contact_facts", "listings", "scheduled"}
"""No other field is searched, because the game's own data may have keys of any name."""


def renames_in(config: Config) -> Renames:
    sections = {"contacts": {"default": (), **{name: each.renamed_from for name, each in config.contacts.items()}}}
    for former_names in installed.provided("config", "former_names"):
        sections |= former_names(config)
    return {place: found for place, names in sections.items() if (found := _present_names(place, names))}


def with_present_names(entry: Any, renames: Renames) -> Any:
    return kind_of(entry).rename(_with_present_ids(entry, renames.get("contacts", {})), renames)


def _present_names(place: str, former: Mapping[str, Iterable[str]]) -> dict[str, str]:
    present: dict[str, str] = {}
    for new, old in ((new, old) for new, olds in former.items() for old in olds):
        if old in former:
            raise BridgeError("bad_config", f"{place}.{new}.renamed_from: {old!r} is still in use.")
        if present.setdefault(old, new) != new:
            raise BridgeError("bad_config", f"{place}.{new}.renamed_from: {present[old]} names {old!r} too.")
    return present


def _with_present_ids(value: Any, renamed: Mapping[str, str]) -> Any:
    """Returns a copy of an entry, or of a part of one, with each contact's current id."""
    if isinstance(value, str):
        return renamed.get(value, value)
    if isinstance(value, list):
        return [_with_present_ids(each, renamed) for each in value]
    if isinstance(value, dict):
        fields = value.keys() & (_NAMES_A_CONTACT | _HOLDS_MORE)
        return value | {key: _with_present_ids(value[key], renamed) for key in fields}
    return value
