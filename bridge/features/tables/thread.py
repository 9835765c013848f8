"""Finds, in the index, the part of a contact's thread that has not been read into its tables."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import orjson

from bridge.features.tables.entries import RowsChanged
from bridge.storage import queries
from bridge.storage.index import Index
from bridge.storage.paths import Path
from bridge.storage.schema import InThread

_OPENERS = "kind IN ('say', 'event', 'post', 'did')"
_PLAYED = f"""{_OPENERS} AND NOT (kind = 'post' AND instr(body, '"imported":'))"""

Group = tuple[str, list[InThread]]
"""A group's id and its entries. The list is empty if no provider may see them."""


@dataclass(frozen=True, slots=True)
class Thread:
    head: str
    contact: str
    floor: str | None
    running: str | None
    """The id of the turn that is still running, if any."""

    def place(self, index: Index, group: str | None) -> int:
        """Returns the position at which a group begins, or 0 if it is not on the path."""
        path = index.path(self.head)
        rows = index.db.execute("SELECT pos, chain FROM entries WHERE grp = ? ORDER BY pos", (group,))
        return next((int(pos) for pos, chain in rows if path.shows(pos, chain)), 0)

    def count(self, index: Index, after: int) -> int:
        return sum(1 for _ in self._groups(index, after, _OPENERS))

    def groups(self, index: Index, after: int, limit: int, *, imported: bool = True) -> list[Group]:
        path = index.path(self.head)
        found = list(itertools.islice(self._groups(index, after, _OPENERS if imported else _PLAYED), limit))
        return [(group, _visible(index, path, group)) for _, group in found]

    def before_newest(self, index: Index, count: int) -> str:
        """Returns the group before the newest `count`, or "" if there are no more than that."""
        older = queries.backward(index, index.path(self.head), self.contact, ("say", "event", "post", "did"))
        return next((str(row["group"]) for row in itertools.islice(older, count, None)), "")

    def last_turn(self, index: Index) -> tuple[int, list[RowsChanged]]:
        """Returns the position of the first line behind the last turn's changes, and the model's `rows` entries
        since.
        """
        path = index.path(self.head)
        last = next(queries.backward(index, path, self.contact, ("end",)), None)
        if last is None:
            return 0, []
        start = self.place(index, last["group"])
        bodies = (body for _, body in self._select(index, path, start, "body", "kind = 'rows'", grouped=False))
        made = [
            entry
            for entry in map(orjson.loads, bodies)
            if "first" in entry and self.place(index, entry.get("through")) >= start
        ]
        return min([start, *filter(None, (self.place(index, entry["first"]) for entry in made))]), made

    def _groups(self, index: Index, after: int, which: str) -> Iterator[tuple[int, str]]:
        after = max(after, index.position(self.floor or ""))
        rows = self._select(index, index.path(self.head), after, "grp", which)
        return itertools.takewhile(lambda row: row[1] != self.running, rows)

    def _select(
        self, index: Index, path: Path, after: int, what: str, which: str, *, grouped: bool = True
    ) -> Iterator[tuple[Any, ...]]:
        query = (
            f"SELECT pos, {what} FROM entries INDEXED BY {'by_contact' if grouped else 'by_chain'} "
            f"WHERE contact = ? AND chain = ? AND pos > ? AND pos <= ? {'AND grp IS NOT NULL' * grouped} AND {which} "
            "ORDER BY pos"
        )
        for chain, last in reversed(path.stretches.items()):
            if last > after:
                rows = index.db.execute(query, (self.contact, chain, after, last))
                yield from (row for row in rows if row[0] not in path.taken_back)


def _visible(index: Index, path: Path, group: str) -> list[InThread]:
    entries = queries.grouped(index, path, [group])
    marks = index.db.execute("SELECT pos, chain FROM withheld WHERE grp = ?", (group,))
    withheld = any(path.shows(pos, chain) for pos, chain in marks)
    return [] if withheld or any(entry.get("status") == "filtered" for entry in entries) else entries
