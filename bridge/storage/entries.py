"""Ids, times and validation for the lines of a log."""

import functools
import os
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping
from datetime import UTC, datetime
from typing import Any, TypeVar, cast

import orjson
from pydantic import TypeAdapter, ValidationError

from bridge.errors import BridgeError
from bridge.storage.kinds import kinds
from bridge.storage.schema import AnyEntry, Entry, Node, Record

FORMAT = "tablet-bridge"
VERSION = 1
ROOT = ""

E = TypeVar("E", bound=AnyEntry)

_REPLY_NUMBER = re.compile(r"\.\d+$")

PLACING = frozenset({"id", "parent", "grand", "detached", "ack", "sent_as"})
"""Fields that belong to one line of one log, and not to a copy of what it says."""


def new_id() -> str:
    return os.urandom(8).hex()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def seconds(at: str) -> float:
    """Returns the Unix time of an `at`, or 0 if it is malformed."""
    try:
        return datetime.fromisoformat(at).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0.0


def bubble_of(kind: str, group: str) -> str:
    """Returns the id of the bubble that an entry of this kind and group belongs to."""
    return group if kind in ("say", "post") else reply_id(group)


def pick(entry: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    """Returns those of the keys that the entry has, with their values."""
    return {key: entry[key] for key in keys if key in entry}


def extended(entry: E, fields: Mapping[str, Any]) -> E:
    """Returns the entry with more of its own fields. To a type checker, `|` would give the type of the fields."""
    return cast(E, {**entry, **fields})


def copy_of(entry: E) -> E:
    """Returns what an entry says, ready to be written again in another place."""
    return cast(E, {key: value for key, value in entry.items() if key not in PLACING})


def private_texts(entries: Iterable[Mapping[str, Any]]) -> set[str]:
    """Returns the ids of the `text` entries that were streamed as words, and turned out to be private reasoning."""
    found, since_step = set[str](), defaultdict[str, list[str]](list)
    for entry in entries:
        if entry["kind"] == "text":
            since_step[entry["group"]].append(entry["id"])
        elif entry["kind"] in ("step", "retract"):
            texts = since_step.pop(entry["group"], [])
            found.update(texts if entry["kind"] == "retract" and entry.get("private") else ())
    return found


def public(entry: E, private: Container[str] = ()) -> E:
    """Returns an entry without any reasoning that may quote a secret. `private` is from `private_texts`."""
    if entry.get("id", "") in private:
        return cast(E, {key: value for key, value in entry.items() if key != "spans"} | {"text": ""})
    if entry["kind"] != "step" or not entry.get("private"):
        return entry
    return cast(E, {key: value for key, value in entry.items() if key not in ("reasoning", "encrypted", "extra")})


def calls_in(entries: Iterable[Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """Returns, by id, each call merged with its stages and its last result. `asked` has the model's own arguments."""
    calls: dict[str, dict[str, Any]] = {}
    for entry in entries:
        if entry["kind"] == "call":
            calls[entry["call"]] = {**entry, "status": "running", "began": seconds(entry["at"]), "asked": entry["args"]}
        elif entry["kind"] == "stage" and entry["call"] in calls:
            status = "confirm" if entry["stage"] == "confirm" else "running"
            calls[entry["call"]] |= {**entry, "status": status, "handed_out": seconds(entry["at"])}
        elif entry["kind"] == "result" and entry["call"] in calls:
            calls[entry["call"]] |= {"code": None, "error": None, "late": False, **entry, "ended": seconds(entry["at"])}
    return calls


def message_of(said: Mapping[str, Any]) -> str:
    """Returns the id that a message shares with its retries and edits."""
    return str(said.get("retries", said["group"]))


def reply_id(group: str) -> str:
    return f"{group}.r"


def group_of(bubble: str) -> str:
    return bubble.removesuffix(".r")


def later_group(turn: str, number: int) -> str:
    """Returns the group of a turn's second or later reply."""
    return f"{turn}.{number}"


def turn_of(group: str) -> str:
    return _REPLY_NUMBER.sub("", group)


def header(slot: str) -> dict[str, Any]:
    return {"format": FORMAT, "version": VERSION, "slot": slot}


def check_header(value: Any, where: str) -> dict[str, Any]:
    if not isinstance(value, dict) or value.get("format") != FORMAT or type(value.get("version")) is not int:
        raise BridgeError(
            "bad_save", f'{where} does not start with "format": "{FORMAT}" and a "version". It was left untouched.'
        )
    if value["version"] > VERSION:
        raise BridgeError(
            "newer_save",
            f"{where} has save format {value['version']}, and this bridge reads up to {VERSION}. "
            "Update the bridge; the save was left untouched.",
        )
    return value


def parse(line: bytes) -> Entry:
    """Parses and validates one line. Raises `ValueError` with the cause."""
    try:
        value = orjson.loads(line)
        # orjson reads deeper nesting than it writes, and frames nest an entry's values further.
        orjson.dumps([[[[value]]]])
    except (orjson.JSONDecodeError, orjson.JSONEncodeError) as error:
        raise ValueError(f"not JSON ({getattr(error, 'msg', error)})") from None
    return check(value)


def check(value: Any) -> Entry:
    """Validates an entry, or raises `ValueError`. An unknown kind is kept, since a later bridge may know it."""
    if not isinstance(value, dict) or not isinstance(kind := value.get("kind"), str):
        raise ValueError('not an object with a "kind"')
    if kind not in kinds() and kind.strip().lower() in kinds():
        raise ValueError(f"kind: should be {kind.strip().lower()!r}")
    shape = kinds()[kind].shape if kind in kinds() else Node if "parent" in value else Record
    if missing := next((key for key in stamps(shape) if key not in value), None):
        raise ValueError(f"{kind[:40]}.{missing}: Field required")
    if "parent" in value and "parent" not in shape.__annotations__:
        raise ValueError(f"{kind}.parent: this kind stands outside the tree")
    try:
        _validator(shape)(value, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{kind[:40]}.{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    return cast(Entry, value)


def stamps(shape: Any) -> tuple[str, ...]:
    """Returns the fields that the journal adds, which every saved line of this shape must have."""
    return ("id", "at", "parent", "grand") if "parent" in shape.__annotations__ else ("id", "at")


@functools.cache
def _validator(shape: Any) -> Callable[..., object]:
    return TypeAdapter(shape).validate_python
