"""Merges copies of one log by entry id, in whatever state a cloud sync has left them. Free of I/O."""

import codecs
import contextlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson

from bridge.storage.entries import FORMAT, ROOT

STAND_IN = b'{"kind":"lost",'
"""The start of an entry that takes the place of one whose line is damaged, so that its children have a parent."""


class _Line(NamedTuple):
    body: bytes
    id: str | None = None
    """None if the line is damaged."""
    needs: str | None = None
    """Its parent, or where it moves the head to. That entry must come before it."""
    at: str = ""
    detached: bool = True

    def aside(self) -> "_Line":
        """Returns the line in a form that moves neither the head nor anything else in the ledger."""
        if self.detached:
            return self
        return self._replace(body=orjson.dumps(orjson.loads(self.body) | {"detached": True}), detached=True)


@dataclass(frozen=True, slots=True)
class Merge:
    own: list[bytes]
    """The whole lines of this machine's own copy."""
    arrived: list[bytes]
    """What to append to that copy."""
    lacking: list[bytes]
    """What to append to the shared log."""
    stray: list[tuple[int, bytes]]
    """By number, the shared log's lines that cannot be used: damaged ones, and those that follow a missing entry."""
    is_torn: bool
    """Whether the last of those is half a line at the end of the file."""
    is_tidy: bool
    """Whether the shared log has a header, nothing stray, and each entry once and after the one that it needs."""


def merge(own: bytes, shared: bytes, others: Sequence[bytes], *, playing: bool) -> Merge:
    """Another copy's head is taken only if nobody is `playing`, and that copy went on from ours or was used later."""
    if own == shared and not others and own.endswith(b"\n"):  # This is the usual case, and needs no parsing.
        return Merge(own.split(b"\n")[1:-1], [], [], [], is_torn=False, is_tidy=True)
    ours, theirs = _lines(own[: own.rfind(b"\n") + 1]), _lines(shared)
    kept, is_torn = len(ours), bool(theirs) and theirs[-1].id is None and not shared.endswith(b"\n")
    for lines in (theirs[: -1 if is_torn else None], *map(_lines, others)):
        new = _in_order(lines, {line.id for line in ours}, everything=not ours)
        # The first copy sets the head even during play, or no line would.
        is_followed = not ours or (not playing and _is_ahead(lines, new, _last(ours)))
        ours += new if is_followed else map(_Line.aside, new)
    there, here = {line.id or line.body for line in theirs}, {line.id or line.body for line in ours}
    # Lines from before the shared log's last one come after it there, and must not take the head from it.
    last = max((at for at, line in enumerate(ours) if line.id in there and _last([line])), default=0)
    lacking = [(x.aside() if at < last else x).body for at, x in enumerate(ours) if x.id and x.id not in there]
    stray = [(number, line.body) for number, line in enumerate(theirs, 2) if (line.id or line.body) not in here]
    in_order = [line for line in _in_order(theirs, set(), everything=True) if line.id in there or not line.id] == theirs
    is_tidy = not shared or (header_of(shared) and in_order and not stray)
    bodies = [line.body for line in ours]
    return Merge(bodies[:kept], bodies[kept:], lacking, stray, is_torn and bool(stray), bool(is_tidy))


def header_of(data: bytes) -> dict[str, Any] | None:
    with contextlib.suppress(orjson.JSONDecodeError):
        first = orjson.loads(data[:16384].removeprefix(codecs.BOM_UTF8).partition(b"\n")[0])
        return first if isinstance(first, dict) and first.get("format") == FORMAT else None
    return None


def _lines(data: bytes) -> list[_Line]:
    return [_read(body) for line in data.split(b"\n")[bool(header_of(data)) :] if (body := line.strip())]


def _read(body: bytes) -> _Line:
    try:
        entry = orjson.loads(body)
        needs = entry.get("to" if entry["kind"] == "head" else "parent")
        line = _Line(body, entry["id"], needs, entry["at"], bool(entry.get("detached")))
    except (orjson.JSONDecodeError, TypeError, AttributeError, KeyError):
        return _Line(body)
    return line if type(line.id) is str and type(line.at) is str and isinstance(needs, str | None) else _Line(body)


def _last(lines: Sequence[_Line]) -> _Line | None:
    """Returns the line that decides where the head is."""
    return next((line for line in reversed(lines) if line.needs is not None and not line.detached), None)


def _is_ahead(lines: Sequence[_Line], new: Sequence[_Line], ours: _Line | None) -> bool:
    """Returns whether another copy went on from our head, or was played later."""
    theirs = _last(lines)
    if theirs is None or ours is None:
        return True
    return theirs in new and (theirs.at > ours.at or any(line.id == ours.id for line in lines))


def _in_order(lines: Sequence[_Line], known: set[str | None], *, everything: bool) -> list[_Line]:
    """Returns the new entries, each after the one that it needs.

    With `everything`, damaged lines and entries whose parent is lost keep their places. Otherwise they are left out:
    the sync may not have finished, and the machine that wrote them still has them whole.
    """
    present, known = {line.id for line in lines}, {None, ROOT, *known}
    waiting: defaultdict[str | None, list[_Line]] = defaultdict(list)
    found = []
    for first in lines:
        due = [first]
        while due and (line := due.pop()):
            if line.id is None:
                found += [line] * everything
            elif line.needs in known or (line.needs not in present and "parent" not in orjson.loads(line.body)):
                found += [line] * (line.id not in known)
                known.add(line.id)
                due += reversed(waiting.pop(line.id, []))
            elif everything and line.needs not in present:
                due += [line, _stand_in(line, known, next((each.id for each in reversed(found) if each.needs), ROOT))]
            else:
                waiting[line.needs].append(line)
    return found


def _stand_in(orphan: _Line, known: set[str | None], otherwise: str | None) -> _Line:
    grand = orjson.loads(orphan.body).get("grand")
    parent = grand if type(grand) is str and grand in known else otherwise
    fields = {"id": orphan.needs, "at": orphan.at, "parent": parent, "grand": parent, "detached": True}
    return _read(STAND_IN + orjson.dumps(fields)[1:])
