"""The log entries of a story, and the state that follows from them."""

from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, TypedDict, final

from bridge.protocol.outgoing import ChoicesPart, Part
from bridge.storage.kinds import Kind, Renames
from bridge.storage.schema import Call, Grouped, Node, Result, Say, Values

_MOST_RETRYABLE = 200


@final
class Moved(Node):
    """The story moved on. `changes` is a JSON merge patch (RFC 7396) of its place.

    It names no `contact`, so it outlasts a retry. No earlier message of the thread that it `settles` can be retried.
    """

    kind: Literal["moved"]
    changes: Values
    settles: NotRequired[str]


@final
class Choices(Grouped):
    """Replaces the choices of a written line's `bubble`. Once they are `closed`, `chosen` is any button pressed."""

    kind: Literal["choices"]
    bubble: str
    options: list[str]
    closed: NotRequired[bool]
    chosen: NotRequired[int]


class Offer(TypedDict):
    contact: str
    bubble: str
    options: list[str]


class Outcome(TypedDict):
    call: str
    status: NotRequired[str]
    value: NotRequired[Any]


@dataclass
class State:
    place: dict[str, Any] = field(default_factory=dict)
    """The fields of a `Place`. A change makes a new object."""
    offer: Offer | None = None
    """The choices that are open."""
    outcome: Outcome | None = None
    """How the command that the story waits for has gone so far."""
    retryable: dict[str, list[str]] = field(default_factory=dict)
    """For each thread that the story has written in, the groups of the player's messages since."""

    def apply(self, entry: Moved | Choices | Say | Call | Result) -> None:
        match entry["kind"]:
            case "moved":
                self.place = patched(self.place, entry["changes"])
                if "calling" in entry["changes"]:
                    self.outcome = None
                if "settles" in entry:
                    self.retryable[entry["settles"]] = []
            case "choices":
                offer = Offer(contact=entry["contact"], bubble=entry["bubble"], options=entry["options"])
                self.offer = None if entry.get("closed") else offer
                self.retryable[entry["contact"]] = []  # Or a retry would take this entry back.
            case "say" if (since := self.retryable.get(entry["contact"])) is not None:
                self.retryable[entry["contact"]] = [*since, entry["group"]][-_MOST_RETRYABLE:]
            case "call" if entry["group"] == self.place.get("calling") and "by" not in entry:
                self.outcome = Outcome(call=entry["call"])
            case "result" if self.outcome and self.outcome["call"] == entry["call"]:
                self.outcome = Outcome(call=entry["call"], status=entry["status"], value=entry.get("value"))


def patched(old: Any, changes: Any) -> Any:
    if not isinstance(changes, dict):
        return changes
    new = dict(old) if isinstance(old, dict) else {}
    for key, change in changes.items():
        if change is None:
            new.pop(key, None)
        else:
            new[key] = patched(new.get(key), change)
    return new


def difference(old: Values, new: Values) -> Values:
    """Returns the changes that `patched` needs to turn one into the other."""
    changes: Values = dict.fromkeys(old.keys() - new.keys())
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            if inner := difference(old[key], value):
                changes[key] = inner
        elif key not in old or repr(old[key]) != repr(value):  # To `!=`, true is 1.
            changes[key] = value
    return changes


def _show(parts: list[Part], entry: Choices) -> None:
    part = ChoicesPart(
        type="choices",
        options=[{"text": text} for text in entry["options"]],
        status="closed" if entry.get("closed") else "open",
    )
    if "chosen" in entry:
        part["chosen"] = entry["chosen"]
    parts[:] = [*(each for each in parts if each["type"] != "choices"), part]


def _renamed(entry: Moved, renames: Renames) -> Moved:
    """The place keeps its ids, which are looked up among the former ones when they are used."""
    new = renames.get("contacts", {}).get(entry.get("settles", ""))
    return entry | {"settles": new} if new else entry


KINDS = (Kind(Moved, rename=_renamed), Kind(Choices, _show))
