"""Keeps a log and its index in step. `Journal` runs every method but `surely_new` off the event loop."""

import contextlib
import itertools
import logging
import re
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import orjson

from bridge.errors import BridgeError
from bridge.storage import queries
from bridge.storage.backend import Store
from bridge.storage.entries import parse
from bridge.storage.index import Index
from bridge.storage.renames import with_present_names
from bridge.storage.schema import Entry

log = logging.getLogger(__name__)

T = TypeVar("T")
Line = tuple[Entry, bytes]

_MOST_DAMAGE = 100
_PLACE = re.compile(rb'"id":"(\w{1,64})","at":"[^"]{0,40}","parent":"(\w{0,64})"')
_COMMIT_EVERY = 128
_FIRST_STEP, _STEP = 256, 48
"""The lines that one step of a build indexes. Most logs need only the first."""


class IndexedLog:
    def __init__(self, store: Store, slot: str, *, write: bool = True, stepwise: bool = False) -> None:
        """Without `write` it takes no lock and touches no file. If `stepwise`, call `build_more` until `built`."""
        self.log = store.open(slot, write=write)
        self._cache = store.cache_path(slot) if write else None
        self._renamed = dict(store.renamed)
        self._index: Index | None = None
        self._unindexed: list[Line] = []
        self._state_at = self._committed = 0
        self._writes = write
        self._unread: Iterator[Line] | None = None
        self._playing = False
        """Whether it has been opened, so that its owner goes by the head that it read."""
        try:
            self._build(fresh=False, most=_FIRST_STEP if stepwise else None)
        except BaseException:
            self.log.close()
            raise
        self._playing = True

    @property
    def behind(self) -> int:
        return len(self._unindexed)

    @property
    def built(self) -> bool:
        return self._unread is None

    def build_more(self) -> None:
        def step(index: Index) -> None:
            self._read_on(index, _STEP)
            self._cache_state(index)

        self._with_rebuild(step)

    def reread(self) -> None:
        """Brings the index up to whatever the log now holds."""
        self._build(fresh=False)

    def append(self, lines: list[Line]) -> None:
        self._merge_if_replaced()
        self.log.append([body for _, body in lines])
        self._unindexed += map(self._present, lines)
        with contextlib.suppress(BridgeError):  # The lines are safe, even if the log was replaced during their write.
            self._merge_if_replaced()

    def ack(self, request: str) -> dict[str, Any] | None:
        """Returns the first `ok` of a request. It is called before every write, so it does not wait for indexing."""
        return self._with_rebuild(lambda index: self._ack(index, request))

    def surely_new(self, request: str) -> bool:
        """Returns True if the request is certainly new. It is one look-up, so it is quick enough for the
        event loop.
        """
        try:
            return self._index is not None and self._ack(self._index, request) is None
        except sqlite3.Error:
            return False

    def read(self, question: Callable[[Index], T]) -> T:
        with contextlib.suppress(BridgeError):  # What it holds can still be read, and the next write reports this.
            self._merge_if_replaced()
        return self._with_rebuild(lambda index: question(self._caught_up(index)))

    def erase(self) -> None:
        self.log.erase()
        self._build(fresh=True)

    def close(self) -> None:
        try:
            if self._index:
                with contextlib.suppress(sqlite3.Error):
                    index = self._caught_up(self._index)
                    with contextlib.suppress(BridgeError):  # The next opening reports it.
                        self._merge(index, playing=False)
                    queries.state_at(index, index.ledger.head, keep=True)
                empty = not self._index.count
                self._index.db.close()
                if empty:
                    _remove(self._cache)
        finally:
            self.log.close()

    def _ack(self, index: Index, request: str) -> dict[str, Any] | None:
        for entry, _ in self._unindexed:
            if "ack" in entry and entry["ack"]["id"] == request:
                return dict(entry["ack"])
        return queries.ack(index, request)

    def _caught_up(self, index: Index) -> Index:
        if self._unindexed:
            index.add(self._unindexed)
            index.note(self.log.mark)
            self._unindexed = []
            # Commits are rare, as each rewrites a page of every table. After a crash, the rest is read from the log
            # again.
            if index.count - self._committed >= _COMMIT_EVERY:
                self._committed = index.count
                index.db.commit()
            self._cache_state(index)
        return index

    def _cache_state(self, index: Index) -> None:
        if index.count - self._state_at >= queries.STATE_EVERY:
            self._state_at = index.count
            queries.state_at(index, index.ledger.head, keep=True)

    def _merge_if_replaced(self) -> None:
        if self._writes and self.log.replaced:
            self._with_rebuild(lambda index: self._merge(index, playing=True))

    def _merge(self, index: Index, *, playing: bool) -> None:
        if self._writes and self.built:
            self._caught_up(index)
            self.log.merge(playing=playing)
            index.add(map(self._present, self._parsed(index)))
            index.note(self.log.mark)

    def _with_rebuild(self, question: Callable[[Index], T]) -> T:
        try:
            return question(self._index or self._build(fresh=False))
        except sqlite3.Error as error:
            log.warning("The cache of %s failed (%s) and is being rebuilt.", self.log.where, error)
        try:
            return question(self._build(fresh=True))
        except sqlite3.Error as error:
            raise BridgeError("storage_failed", f"Cannot index {self.log.where}: {error}.", retry=True) from error

    def _build(self, *, fresh: bool, most: int | None = None) -> Index:
        """Opens the index. It tries the existing cache, a new one, then memory, so a bad cache never
        blocks a slot.
        """
        if self._index:
            self._index.db.close()
        self._index, self._unindexed = None, []
        if self._cache:
            for wipe in (True,) if fresh else (False, True):
                with contextlib.suppress(sqlite3.Error, OSError, ValueError, TypeError):
                    self._cache.parent.mkdir(parents=True, exist_ok=True)
                    if wipe:
                        _remove(self._cache)
                    return self._fill(Index(self._cache), most)
        return self._fill(Index(None), most)

    def _fill(self, index: Index, most: int | None) -> Index:
        try:
            if not self.log.seek(index.mark) and (index.mark or index.count):
                raise ValueError("the cache is of another log")
            if index.count and index.renamed != self._renamed:
                raise ValueError("the cache has other names")
            index.renamed = self._renamed
            self.log.merge(playing=self._playing)
            self._unread = map(self._present, self._parsed(index))
            self._read_on(index, most)
        except BaseException:
            index.db.close()
            raise
        self._index = index
        self._state_at = self._committed = index.count
        return index

    def _read_on(self, index: Index, most: int | None) -> None:
        unread = self._unread or iter(())
        index.add(itertools.islice(unread, most))
        if following := next(unread, None):
            index.add([following])
            index.note(self.log.mark)
            return
        self._unread = None
        if index.mark != self.log.mark:
            index.commit(self.log.mark)
        for damage in index.damage:
            log.warning("%s, %s. That entry is skipped.", self.log.where, damage)

    def _present(self, line: Line) -> Line:
        if self._renamed and (entry := with_present_names(line[0], self._renamed)) != line[0]:
            return entry, orjson.dumps(entry)
        return line

    def _parsed(self, index: Index) -> Iterator[Line]:
        for number, body in self.log.read():
            try:
                yield parse(body), body
            except ValueError as error:
                if found := _PLACE.search(body):  # A game's save may name this damaged entry.
                    index.lose(found[1].decode(), found[2].decode())
                if len(index.damage) < _MOST_DAMAGE:
                    index.damage.append(f"line {number}: {error}")


def _remove(cache: Path | None) -> None:
    if cache:
        for suffix in ("", "-wal", "-shm", "-journal"):
            with contextlib.suppress(OSError):
                cache.with_name(cache.name + suffix).unlink()
