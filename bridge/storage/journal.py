"""The event loop's interface to a slot's log.

Adding an entry is immediate, so the rules of a slot never wait in mid-change. Entries are written to disk afterwards,
many to a flush. Whatever must not be seen before it is on disk goes through `when_safe`. If a write fails, everything
not yet on disk is void, and the journal refuses more until its owner has called `reread` and cleared `fault`.
"""

import asyncio
import copy
import logging
import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Any, Literal, TypeVar, cast

import orjson

from bridge.errors import BridgeError
from bridge.storage import queries
from bridge.storage.backend import Store
from bridge.storage.entries import ROOT, new_id, now
from bridge.storage.index import Index
from bridge.storage.indexed_log import IndexedLog, Line
from bridge.storage.ledger import Ledger
from bridge.storage.schema import Ack, Answered, AnyEntry, Entry, Head, InTree

log = logging.getLogger(__name__)

T = TypeVar("T")
Done = Callable[[Any, BaseException | None], None]

_INDEX_EVERY = 128
_GIVE_WAY_S = 0.03
_UNCHANGED_IN_MEMORY, _UNCHANGED_ON_DISK = 1024, 32
"""How many ids are kept of the latest requests that changed nothing."""


class OpeningLimits:
    """Limits how many threads open logs, so that the logs that are already open still have threads.

    A long log is indexed in steps, taking turns with the other long ones, so it keeps no short one from opening.
    """

    def __init__(self) -> None:
        self.first_step = asyncio.Semaphore(6)
        self.later_step = asyncio.Semaphore(1)
        self.message_at = 0.0
        """When a player last spoke, in any slot."""

    async def give_way(self) -> None:
        """Leaves the interpreter to a message that is on its way to its first word."""
        if (left := self.message_at + _GIVE_WAY_S - time.monotonic()) > 0:
            await asyncio.sleep(left)


class Journal:
    def __init__(self, indexed: IndexedLog, threads: Executor, limits: OpeningLimits) -> None:
        self.ledger = Ledger()
        self.fault: BridgeError | None = None
        self.on_fault: Callable[[BridgeError], None] = lambda fault: None
        self.cpu_s = 0.0
        """The processor time that this log has taken on other threads."""
        self._indexed = indexed
        self._threads = threads
        self._limits = limits
        self._loop = asyncio.get_running_loop()
        self._head_parent = ROOT
        self._batch: list[Line] = []
        self._deferred: list[Line] = []
        self._unchanged: dict[str, str] = {}
        """The checkpoint that each request which changed nothing was answered with."""
        self._unchanged_unsaved: deque[str] = deque(maxlen=_UNCHANGED_ON_DISK)
        self._added = self._safe = 0
        self._held: deque[tuple[int, Callable[[], None], Callable[[BridgeError], None] | None]] = deque()
        self._jobs: deque[tuple[Callable[[], Any], Done]] = deque()
        self._working = self._closed = False

    @classmethod
    async def open(cls, store: Store, slot: str, threads: Executor, limits: OpeningLimits) -> "Journal":
        async with limits.first_step:
            start = partial(IndexedLog, store, slot, stepwise=True)
            journal = cls(await asyncio.get_running_loop().run_in_executor(threads, start), threads, limits)
        try:
            while not journal._indexed.built:
                async with limits.later_step:
                    await limits.give_way()
                    await journal._run(journal._indexed.build_more)
            await journal._adopt()
        except BaseException:
            await journal.close()
            raise
        return journal

    @property
    def head(self) -> str:
        return self.ledger.head

    @property
    def size(self) -> int:
        return self._indexed.log.size

    @property
    def replaced(self) -> bool:
        """Whether another program has changed the log since it was last used."""
        return self._indexed.log.replaced

    def add(self, fields: Mapping[str, Any]) -> InTree:
        """Writes a child of the head, which becomes the head."""
        entry = cast(InTree, self.record(cast(AnyEntry, {"parent": self.head, "grand": self._head_parent, **fields})))
        self._head_parent = entry["parent"]
        return entry

    def move(self, to: str, its_parent: str, reason: Literal["load", "branch"], request: str | None = None) -> None:
        head = Head(kind="head", to=to, reason=reason)
        self.record(head | {"request": request} if request else head)
        self._head_parent = its_parent

    def record(self, fields: AnyEntry) -> Entry:
        """Writes a line as it is given, with an id and a time if it has none."""
        if self.fault:
            raise self.fault
        self._check_open()
        if self._unchanged_unsaved and fields["kind"] in ("facts", "head"):
            # Save the ids of requests that changed nothing. If one were resent after a restart, it would undo this
            # change.
            last = self._unchanged_unsaved.pop()
            ok = cast(Ack, {"id": last, "checkpoint": self._unchanged[last]})
            self.record(Answered(kind="ack", ack=ok, also=list(self._unchanged_unsaved)))
            self._unchanged_unsaved.clear()
        if fields["kind"] == "say":
            self._limits.message_at = time.monotonic()
        line = _line(fields)
        if not self._batch:
            # The flush waits two loop iterations, so that a task started by this change can add its entries to it.
            self._loop.call_soon(self._loop.call_soon, self._next)
        self._batch.append(line)
        self._added += 1
        self.ledger.apply(line[0])
        return line[0]

    def acknowledge(self, ok: Mapping[str, Any]) -> None:
        """Keeps a request's `ok` on the last line that it wrote, so that a crash keeps both or neither."""
        if self._batch and "ack" not in self._batch[-1][0]:
            self._batch[-1] = _line({**self._batch[-1][0], "ack": ok})
        else:
            self.record(Answered(kind="ack", ack=cast(Ack, ok)))

    def acknowledge_later(self, ok: Mapping[str, Any]) -> None:
        """Keeps an `ok` without a write of its own, which would bring a deleted slot back."""
        self._deferred.append(_line({"kind": "ack", "ack": ok}))

    def acknowledge_unchanged(self, request: str, checkpoint: str) -> None:
        """Remembers a request that set facts to the values they had, and writes nothing."""
        self._unchanged[request] = checkpoint
        self._unchanged_unsaved.append(request)
        if len(self._unchanged) > _UNCHANGED_IN_MEMORY:
            del self._unchanged[next(iter(self._unchanged))]

    async def first_ok(self, request: str) -> dict[str, Any] | None:
        if request in self._unchanged:
            return {"id": request, "checkpoint": self._unchanged[request]}
        for entry, _ in self._deferred:
            if "ack" in entry and entry["ack"]["id"] == request:
                return dict(entry["ack"])
        self._check_open()
        if not (self._working or self._batch) and self._indexed.surely_new(request):
            return None
        return await self._run(partial(self._indexed.ack, request))

    def when_safe(self, action: Callable[[], None], otherwise: Callable[[BridgeError], None] | None = None) -> None:
        """Runs `action`, in order, once all that was added before it is on disk."""
        if self.fault:
            if otherwise:
                otherwise(self.fault)
        elif self._held or self._added != self._safe:
            self._held.append((self._added, action, otherwise))
        else:
            action()

    async def safe(self) -> None:
        future: asyncio.Future[None] = self._loop.create_future()
        self.when_safe(partial(_settle, future, None, None), partial(_settle, future, None))
        await future

    async def read(self, question: Callable[[Index], T]) -> T:
        """Asks the index, which by then holds at least all that was added before this call."""
        return await self._run(partial(self._indexed.read, question))

    @property
    def unwritten(self) -> list[Entry]:
        """The newest entries, whose write has not been queued yet."""
        return [entry for entry, _ in self._batch]

    async def read_first(self, question: Callable[[Index], T]) -> T:
        """Asks the index as it is before `unwritten`, which then goes to the disk while the answer is being used."""
        return await self._run(partial(self._indexed.read, question), seal=False)

    async def reread(self) -> None:
        await self._run(self._indexed.reread)
        await self._adopt()

    async def erase(self, request: str) -> None:
        await self._run(self._indexed.erase)
        await self._adopt()
        self._deferred = [_line({"kind": "head", "to": ROOT, "reason": "load", "request": request})]
        self.ledger.apply(self._deferred[0][0])

    async def close(self) -> None:
        closed = self._run(self._indexed.close)
        self._closed = True
        await closed

    def _check_open(self) -> None:
        """Raises if the slot has closed. A request that was still waiting must not write to a log whose
        lock is gone.
        """
        if self._closed:
            raise BridgeError("closing", "The slot is closing. Connect again.", retry=True)

    async def _adopt(self) -> None:
        self.ledger, self._head_parent = await self.read(
            lambda index: (copy.deepcopy(index.ledger), queries.parent_of(index, index.ledger.head))
        )

    def _run(self, work: Callable[[], T], *, seal: bool = True) -> "asyncio.Future[T]":
        self._check_open()
        future: asyncio.Future[T] = self._loop.create_future()
        if seal:
            self._seal()
        self._jobs.append((work, partial(_settle, future)))
        self._next()
        return future

    def _seal(self) -> None:
        if self._batch:
            lines, self._batch, self._deferred = self._deferred + self._batch, [], []
            ends_turn = any(entry["kind"] == "end" for entry, _ in lines)
            self._jobs.append((partial(self._write, lines), partial(self._written, self._added, ends_turn)))

    def _write(self, lines: list[Line]) -> None:
        if not self.fault:  # After a failed write, the parents of these lines are not on disk.
            self._indexed.append(lines)

    def _written(self, count: int, ends_turn: bool, _: object, error: BaseException | None) -> None:
        if error:
            self._fail(error)
        if self.fault:
            return
        self._safe = count
        while self._held and self._held[0][0] <= count:
            self._held.popleft()[1]()
        # Index while the player reads the reply, so that the next turn's recall does not have to do it first.
        idle = ends_turn and not (self._batch or self._jobs)
        if (idle or self._indexed.behind >= _INDEX_EVERY) and not self._closed:
            self._jobs.append((partial(self._indexed.read, lambda index: None), lambda _, error: None))

    def _fail(self, error: BaseException) -> None:
        if not isinstance(error, BridgeError):
            log.error("Writing %s failed", self._indexed.log.where, exc_info=error)
            error = BridgeError("storage_failed", f"Cannot write {self._indexed.log.where}.", retry=True)
        self.fault, self._batch, self._safe = error, [], self._added
        self._unchanged.clear()  # They were compared with changes that may now be void.
        self._unchanged_unsaved.clear()
        held, self._held = self._held, deque()
        for _, _, otherwise in held:
            if otherwise:
                otherwise(error)
        self.on_fault(error)

    def _next(self) -> None:
        """Starts the next job. Only one runs at a time, since a log has one writer and its index one connection."""
        if self._working:
            return
        if not self._jobs:
            self._seal()
        if self._jobs:
            self._working = True
            self._threads.submit(self._work, *self._jobs.popleft())

    def _work(self, work: Callable[[], Any], done: Done) -> None:
        result, error, began = None, None, time.thread_time()
        try:
            result = work()
        except BaseException as raised:
            error = raised
        self.cpu_s += time.thread_time() - began
        self._loop.call_soon_threadsafe(self._finish, done, result, error)

    def _finish(self, done: Done, result: Any, error: BaseException | None) -> None:
        try:
            done(result, error)
        finally:
            self._working = False
            self._next()


def _line(fields: Mapping[str, Any]) -> Line:
    entry = {"kind": fields["kind"], "id": new_id(), "at": now(), **fields}
    return cast(Entry, entry), orjson.dumps(entry)


def _settle(future: "asyncio.Future[Any]", result: Any, error: BaseException | None) -> None:
    if future.done():
        return
    if error:
        future.set_exception(error)
    else:
        future.set_result(result)
