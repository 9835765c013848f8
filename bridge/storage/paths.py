"""The entries between the root and one head, and those of them that retries have taken back."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from bridge.storage.kinds import kind_of
from bridge.storage.schema import Entry

Stretches = dict[int, int]
"""For each chain on a path, newest first, the last `pos` that belongs to the path."""


class Rewind(NamedTuple):
    """A `fork` entry at `pos`, after which a contact's thread goes on from the position `to`."""

    pos: int
    contact: str
    to: int
    skipped: list[int]
    """The positions of the thread's entries between the two."""


class Path(NamedTuple):
    stretches: Stretches
    rewinds: Sequence[Rewind]
    """Newest first."""
    taken_back: set[int]

    def passes(self, pos: int, chain: int) -> bool:
        return pos <= self.stretches.get(chain, 0)

    def shows(self, pos: int, chain: int) -> bool:
        return self.passes(pos, chain) and pos not in self.taken_back


def taken_back_by(rewinds: Sequence[Rewind]) -> set[int]:
    """A rewind that a later one skips has no effect, which is how an earlier version comes back."""
    found: set[int] = set()
    goes_on_from: dict[str, int] = {}
    for each in rewinds:
        if each.pos <= goes_on_from.get(each.contact, each.pos):
            found.update(each.skipped)
            goes_on_from[each.contact] = each.to
    return found


def is_talk(entry: Entry, groups: Container[str] = ()) -> bool:
    """Returns whether one of a contact's entries belongs to its conversation, and not to what happened in the game."""
    match entry["kind"]:
        case "facts" | "contact" | "fork":
            return False
        case "event":
            return entry.get("once", False)
        case "result":
            return not entry.get("late")
        case "did":
            return "ran_at" in entry or "retold" in entry
    return not kind_of(entry).outlasts_retry(entry, groups)
