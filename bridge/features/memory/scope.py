"""What one contact may remember at one head. Everything that recall or a summary reads passes through here."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import orjson

from bridge.storage import passages
from bridge.storage.index import Index
from bridge.storage.passages import Passage

_LAST = 1 << 62
_EVERY_PROVIDER_SEES = ("event", "post", "did")
_PAGE = 256
_MOST_SCANNED = 20_000
"""At most this many passages, on any branch, are scanned, since the slot's writes wait meanwhile."""


@dataclass(frozen=True, slots=True)
class Scope:
    head: str
    contact: str
    first: str | None
    """The first group of the context. None if nothing has left it."""
    floor: str | None = None
    """The id of the provider switch that cleared everything before it."""
    only: str | None = None
    """Under `separate`, the provider whose turns count."""
    shared: tuple[str, ...] = ()


class ScopedIndex:
    """Finds the passages of the index that lie within a scope."""

    def __init__(self, index: Index, scope: Scope) -> None:
        self._index = index
        self._scope = scope
        self._path = index.path(scope.head)
        self._floor = index.position(scope.floor or "")
        self._before = min(self._positions(scope.first), default=0) if scope.first else 0

    def spans(self) -> list[range]:
        threads = {**dict.fromkeys(self._scope.shared, _LAST), self._scope.contact: self._before}
        found = (passages.span(self._index.db, contact, self._floor, before) for contact, before in threads.items())
        return [ids for ids in found if ids]

    def admits(self, found: list[Passage]) -> list[Passage]:
        found = [passage for passage in found if self._path.shows(passage.pos, passage.chain)]
        groups = orjson.dumps([passage.group for passage in found]).decode()
        among = "WHERE grp IN (SELECT value FROM json_each(?))"
        barred = {group for group, *_ in self._rows(f"SELECT grp, pos, chain FROM withheld {among}", groups)}
        if self._floor:  # A turn that was running at the switch began before it.
            early = f"SELECT grp, pos, chain FROM entries {among} AND pos < {self._floor}"
            barred |= {group for group, *_ in self._rows(early, groups)}
        if self._scope.only:
            ends = self._rows(f"SELECT grp, pos, chain, provider FROM entries {among} AND kind = 'end'", groups)
            own = {group for group, _, _, provider in ends if provider == self._scope.only}
            found = [passage for passage in found if passage.group in own or passage.kind in _EVERY_PROVIDER_SEES]
        return [passage for passage in found if passage.group not in barred]

    def since(self, through: str | None, most: int) -> list[Passage]:
        """Returns the newest `most` passages after the group `through` that have left the context, oldest first."""
        after = max([self._floor, *self._positions(through)[:1]])
        ids = passages.span(self._index.db, self._scope.contact, after, self._before)[-_MOST_SCANNED:]
        found: list[Passage] = []
        while ids and len(found) < most:
            found += self.admits(passages.fetch(self._index.db, ids[-_PAGE:]))
            ids = ids[:-_PAGE]
        return sorted(passage for passage in found if passage.group != through)[-most:]

    def _positions(self, group: str | None) -> list[int]:
        return sorted(pos for _, pos, _ in self._rows("SELECT grp, pos, chain FROM entries WHERE grp = ?", group))

    def _rows(self, query: str, value: str | None) -> Iterator[Any]:
        return (row for row in self._index.db.execute(query, (value,)) if self._path.shows(row[1], row[2]))
