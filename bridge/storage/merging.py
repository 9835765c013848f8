"""Merges copies of one log by entry id, in whatever state a cloud sync has left them. Free of I/O."""

import codecs
import contextlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson

from bridge.storage.entries import FORMAT, ROOT


class _Line(NamedTuple):
    body: bytes
    id: str | None = None
    """None if the line is damaged."""
    needs: str = ROOT
    """The entry that must come before it."""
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
    ours, theirs = _lines(own[: own.rfind(b"\n") + 1]), _lines(shared)
    kept, is_torn = len(ours), bool(theirs) and theirs[-1].id is None and not shared.endswith(b"\n")
    for lines in (theirs[: -1 if is_torn else None], *map(_lines, others)):
        new = _in_order(lines, {line.id for line in ours}, everything=not ours)
        our_last, their_last = _last(ours), _last(new)
        later = not (our_last and their_last) or their_last.at > our_last.at or our_last.id in {x.id for x in lines}
        ours += new if later and not playing else map(_Line.aside, new)
    there, here = {line.id or line.body for line in theirs}, {line.id or line.body for line in ours}
    # Lines from before the shared log's last one come after it there, and must not take the head from it.
    last = max((at for at, line in enumerate(ours) if line.id in there and not line.detached), default=0)
    lacking = [(x.aside() if at < last else x).body for at, x in enumerate(ours) if (x.id or x.body) not in there]
    stray = [(number, line.body) for number, line in enumerate(theirs, 2) if (line.id or line.body) not in here]
    is_tidy = not shared or (header_of(shared) and not stray and _in_order(theirs, set(), everything=True) == theirs)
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
        needs = entry.get("to" if entry["kind"] == "head" else "parent", ROOT)
        fields = entry["id"], needs, entry["at"]
    except (orjson.JSONDecodeError, TypeError, AttributeError, KeyError):
        return _Line(body)
    is_entry = all(type(each) is str for each in fields)
    return _Line(body, *fields, bool(entry.get("detached"))) if is_entry else _Line(body)


def _last(lines: Sequence[_Line]) -> _Line | None:
    return next((line for line in reversed(lines) if not line.detached), None)


def _in_order(lines: Sequence[_Line], known: set[str | None], *, everything: bool) -> list[_Line]:
    """Returns the new entries, each after the one that it needs.

    With `everything`, damaged lines and entries whose parent is lost keep their places. Otherwise they are left out:
    the sync may not have finished, and the machine that wrote them still has them whole.
    """
    present, known = {line.id for line in lines}, {ROOT, *known}
    waiting: defaultdict[str | None, list[_Line]] = defaultdict(list)
    found = []
    for first in lines:
        due = [first]
        while due and (line := due.pop()):
            if line.id is None:
                found += [line] * everything
            elif line.needs not in known and (line.needs in present or not everything):
                waiting[line.needs].append(line)
            elif line.id not in known:
                found.append(line)
                known.add(line.id)
                due += reversed(waiting.pop(line.id, []))
    return found
