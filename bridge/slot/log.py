"""The open log of a slot, with the state and the bubbles that follow from it.

Every change is one synchronous `commit`, so nothing ever sees a view between two states. Code that must wait for
something before it commits does so inside `transaction`. A running turn commits without one.
"""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Coroutine, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, Literal, Protocol, TypeVar

from bridge.errors import BridgeError
from bridge.protocol import DEFAULT_CONTACT, IN_FLIGHT
from bridge.protocol.outgoing import Checkpoint, Providers, Sequenced, Snapshot, TurnEnd, TurnStart
from bridge.slot import frames
from bridge.slot.contacts import Contacts, Staging
from bridge.slot.feed import Feed
from bridge.slot.runtime import Runtime
from bridge.slot.view import View, read_view
from bridge.storage.entries import copy_of, reply_id, turn_of
from bridge.storage.journal import Journal
from bridge.storage.schema import AnyEntry, End, Event, InTree, Say, Text, Verdict
from bridge.storage.state import RAN, State
from bridge.tablet.projection import branches_of
from bridge.tablet.screen import Screen

logger = logging.getLogger(__name__)

F = TypeVar("F", Snapshot, Checkpoint, TurnStart, TurnEnd)
Reason = Literal["hello", "load", "branch", "recovered"]

SAVE_WORDS_S = 1.0
"""How long streamed words may stay unsaved."""

_TIMED = ("say", "event", "post", "turn")


class LogListener(Protocol):
    """The code that runs turns on a log."""

    def committed(self, entries: list[InTree], *, live: bool) -> None:
        """The entries are not `live` if they only close the turns that a save or a crash has cut."""

    def head_moved(self) -> None: ...

    def end_cut_turns(self, outcomes: Mapping[str, Verdict]) -> None: ...

    def start_due(self) -> None: ...

    def write_failed(self) -> None: ...

    def unreadable(self) -> None: ...


class SlotLog:
    def __init__(self, name: str, runtime: Runtime, journal: Journal, listener: LogListener) -> None:
        self.name = name
        self.runtime = runtime
        self.journal = journal
        self.locale = "en"
        """The language of the client that last connected or asked for a change."""
        self._locales: dict[str, str] = {}
        self.state = State()
        """A load or a retry replaces this object."""
        self.screen = Screen(runtime.config.tablet.bubble_cap, {})
        self.feed = Feed(journal)
        self.closed = False
        self.transient: dict[str, dict[str, Any]] = {}
        """By contact, the changes of `contact.set` that are not saved."""
        self.staged: Staging | None = None
        self._listener = listener
        self.requests_in_order = asyncio.Lock()
        """A request holds this outside `locked`, so that none can overtake it while it is `unlocked`."""
        self._lock = asyncio.Lock()
        self._background: set[asyncio.Task[Any]] = set()
        self._recovery: asyncio.Task[None] | None = None
        self.has_cut_turns = False
        """A failed write has cut turns. They are closed only when there is something new to write."""
        self._live = True
        self._autosave: asyncio.TimerHandle | None = None
        self._recording: list[InTree] | None = None
        self._announced: dict[str, Say | Event] = {}
        """The turns that clients have heard of and have not yet seen end."""
        journal.on_fault = self._on_fault

    @property
    def contacts(self) -> Contacts:
        return Contacts(self.runtime.config, self.state.contacts, self.transient, staged=self.staged)

    @property
    def provider(self) -> str:
        chosen, offered = self.journal.ledger.provider, self.runtime.choosable or self.runtime.providers.names
        return chosen if chosen and chosen in offered else self.runtime.config.provider

    @property
    def separate(self) -> bool:
        """Whether each provider sees only its own turns."""
        return (self.journal.ledger.on_switch or self.runtime.config.context.on_switch) == "separate"

    @property
    def checkpoint(self) -> str:
        return self._checkpoint_frame()["checkpoint"]

    def note_locale(self, request: str, locale: str) -> None:
        """Remembers the language of a request for as long as a turn that it starts is waiting or running."""
        still_open = {each.get("request") for each in (*self.state.turns.values(), *self.state.waiting)}
        self._locales = {key: value for key, value in self._locales.items() if key in still_open} | {request: locale}
        self.locale = locale

    def locale_of(self, contact: str) -> str:
        """Returns the language of the client that asked for this contact's running turn."""
        turn = self.state.turns.get(contact)
        return self._locales.get(turn["request"], self.locale) if turn else self.locale

    @contextlib.asynccontextmanager
    async def locked(self) -> AsyncIterator[None]:
        """Keeps out other requests, loads and background work. Call `begin_change` before a commit."""
        async with self._lock:
            await self._make_usable()
            yield

    @contextlib.asynccontextmanager
    async def unlocked(self) -> AsyncIterator[None]:
        """Lets results, facts and background work in while a request that has changed nothing yet waits for a hook."""
        self._lock.release()
        try:
            yield
        finally:
            await self._lock.acquire()
        await self._make_usable()
        self.begin_change()

    async def _make_usable(self) -> None:
        if self.closed:
            raise BridgeError("closing", "The slot is closing. Connect again.", retry=True)
        if self.journal.fault:
            await self._recover(self.journal.fault)

    def close_cut_turns(self) -> None:
        """Ends, without telling the clients again, the turns that a failed write has cut."""
        if self.has_cut_turns:
            self._end_cut_turns({})

    def begin_change(self) -> None:
        if self.has_cut_turns:
            self._end_cut_turns({})
            self._send_snapshot("recovered")

    @contextlib.asynccontextmanager
    async def transaction(self) -> AsyncIterator[None]:
        """Locks the log for a change, and ends once that change is on disk."""
        async with self.locked():
            self.begin_change()
            yield
        await self.journal.safe()

    async def recovered(self) -> None:
        """Waits, after a failed write, until the log has been read back."""
        if self.journal.fault:
            async with self.locked():
                pass

    def commit(self, *changes: AnyEntry) -> list[InTree]:
        """Appends entries and tells the clients. A `turn` or an `end` must come last."""
        entries, had_default = [], DEFAULT_CONTACT in self.state.threads
        for fields in changes:
            timed = fields["kind"] in _TIMED and self.state.game_time is not None
            entries.append(self.journal.add({"game_time": self.state.game_time, **fields} if timed else fields))
            self.state.apply(entries[-1])
        updates = self.screen.apply(entries)
        if self._recording is not None:
            self._recording += entries
        if self._live:
            joined = not had_default and DEFAULT_CONTACT in self.state.threads and not self.contacts.lists_default()
            if joined or any(entry["kind"] == "contact" or "listings" in entry for entry in entries):
                self.announce_contacts()
            self._announce(entries[-1], updates)
        self._listener.committed(entries, live=self._live)
        return entries

    def stream(self, group: str, text: str, styles: tuple[str, ...] = ()) -> None:
        """Shows words. The first of a stretch is saved at once, and the rest with the next entry or every second."""
        bubble = self.screen.bubbles[reply_id(group)]
        bubble.stream(text, styles)
        if not bubble.expects_more:
            self.commit(bubble.tail_entry(group) | {"more": True})
        self.feed.emit({"type": "bubble.delta", "bubble_id": bubble.id, "text": text})
        if self._autosave is None:
            self._autosave = asyncio.get_running_loop().call_later(SAVE_WORDS_S, self._autosave_words)

    def save_streamed_words(self, *, more: bool = False) -> None:
        """Without `more`, the checkpoint after it holds exactly these words."""
        for turn in self.state.turns.values():
            bubble = self.screen.bubbles.get(reply_id(turn["group"]))
            if bubble and (bubble.tail or (bubble.expects_more and not more)):
                self.commit(bubble.tail_entry(turn["group"]) | ({"more": True} if more else {}))

    def _autosave_words(self) -> None:
        self._autosave = None
        if not (self.closed or self.journal.fault):
            self.save_streamed_words(more=True)

    @contextlib.contextmanager
    def recording(self) -> Iterator[list[InTree]]:
        """Collects what running turns commit while the holder of the lock waits for the disk."""
        self._recording = []
        try:
            yield self._recording
        finally:
            self._recording = None

    def spawn(self, work: Coroutine[Any, Any, Any], *, awaited: bool = False) -> "asyncio.Task[Any]":
        """Starts work that outlives its turn, and that a load cancels. Its failure is logged unless it is `awaited`."""
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard if awaited else self._reap)
        return task

    def start_due(self) -> None:
        """Starts the turns, and delivers the messages, that background work has made due."""
        self._listener.start_due()

    def cancel_background(self) -> None:
        for task in self._background:
            task.cancel()

    async def view(self, checkpoint: str) -> View:
        cap = self.runtime.config.tablet.bubble_cap
        return await self.journal.read(partial(read_view, checkpoint=checkpoint, cap=cap))

    def show(self, view: View, reason: Reason) -> None:
        """Adopts the view of a new head, and sends every client a snapshot."""
        self.state = state = view.state
        live = [
            reply_id(turn["group"]) for turn in state.turns.values() if reason != "recovered" or "unanswered" in turn
        ]
        self.screen = Screen(self.runtime.config.tablet.bubble_cap, branches_of(state.families), view.shown, live)
        self._listener.head_moved()
        self.has_cut_turns = reason == "recovered" and bool(state.turns or state.waiting)
        if reason in ("hello", "load"):  # After a branch, the open turns are those that are still running.
            self._end_cut_turns(view.outcomes, view.words)
        self._send_snapshot(reason)

    def snapshot(self, reason: Reason) -> Snapshot:
        to_save = self._checkpoint_frame()
        snapshot = Snapshot(
            type="snapshot",
            epoch=self.feed.epoch,
            seq=self.feed.seq,
            checkpoint=to_save["checkpoint"],
            bubbles=self.screen.render(),
            turns=[] if self.has_cut_turns else frames.open_turns(self.state),
            contacts=self.contacts.listed(self.state.threads),
            reason=reason,
            play=self.journal.ledger.play,
        )
        return self._with_unread(snapshot | {"running": to_save["running"]} if "running" in to_save else snapshot)

    def announce_checkpoint(self) -> None:
        self.feed.emit(self._with_unread(self._checkpoint_frame()))

    def announce_providers(self) -> None:
        self.feed.emit(Providers(type="providers", provider=self.provider, providers=self.runtime.providers.infos()))

    def announce_contacts(self) -> None:
        self.feed.emit({"type": "contacts", "contacts": self.contacts.listed(self.state.threads)})

    def _checkpoint_frame(self) -> Checkpoint:
        if running := [call for call, found in self.state.calls.items() if found["stage"] in RAN]:
            return Checkpoint(type="checkpoint", checkpoint=self.journal.head + IN_FLIGHT, running=running)
        return Checkpoint(type="checkpoint", checkpoint=self.journal.head)

    def _with_unread(self, frame: F) -> F:
        if unread := self.screen.unread(self.journal.ledger.read):
            frame["unread"] = {contact: len(times) for contact, times in unread.items()}
        return frame

    def _end_cut_turns(self, outcomes: Mapping[str, Verdict], words: Iterable[Text] = ()) -> None:
        self.has_cut_turns = self._live = False
        try:
            for entry in words:
                self.commit(copy_of(entry) | {"origin": entry["id"]})
            self._listener.end_cut_turns(outcomes)
        finally:
            self._live = True

    def _send_snapshot(self, reason: Reason) -> None:
        self.feed.renew(partial(self.snapshot, reason))

    def _announce(self, last: InTree, updates: list[Sequenced]) -> None:
        if last["kind"] == "turn" and last["group"] == turn_of(last["group"]):
            updates.insert(0, self._with_unread(frames.turn_start(last, self.checkpoint)))
        elif last["kind"] == "end":
            updates.append(self._with_unread(frames.turn_end(last, self.checkpoint)))
            self.journal.when_safe(partial(self._forget_announced, turn_of(last["group"])))
        else:
            updates.append(self._with_unread(self._checkpoint_frame()))
            item = last["item"] if last["kind"] == "queued" else last
            if "request" in item and item["kind"] in ("say", "event"):
                self.journal.when_safe(partial(self._announced.__setitem__, item["group"], item))
        for frame in updates:
            self.feed.emit(frame)

    def _forget_announced(self, group: str) -> None:
        self._announced.pop(group, None)

    def _on_fault(self, fault: BridgeError) -> None:
        logger.error("%s: %s", fault.code, fault.message)
        self._listener.write_failed()
        self.cancel_background()
        if not self.closed:
            self._recovery = asyncio.create_task(self._recover_soon())

    async def _recover_soon(self) -> None:
        with contextlib.suppress(BridgeError):
            await self.recovered()

    async def _recover(self, fault: BridgeError) -> None:
        """Goes back to what the disk holds, since what is in memory ran ahead of it."""
        try:
            await self.journal.reread()
            view = await self.view(self.journal.head + IN_FLIGHT)
        except BridgeError as error:
            logger.error("%s: %s", error.code, error.message)
            self.journal.fault = error
            self._listener.unreadable()
            raise
        if self.closed:
            raise fault
        # The fault is cleared only now, so that nothing could write from the state that was lost.
        self.journal.fault = None
        self.state = view.state
        resumable = view.state.resumable()
        for opener in [self._announced.pop(group) for group in list(self._announced) if group not in resumable]:
            end = End(
                kind="end",
                contact=opener["contact"],
                group=opener["group"],
                request=opener["request"],
                status="error",
                error={"code": fault.code, "retry": fault.retry},
                text="",
                provider=self.provider,
                model=self.runtime.providers.get(self.provider).model,
                usage={},
                ms=0,
            )
            self.feed.interrupt(frames.turn_end(end, self.checkpoint))
        self.show(view, "recovered")

    def _reap(self, task: "asyncio.Task[Any]") -> None:
        self._background.discard(task)
        if not task.cancelled() and (error := task.exception()):
            logger.error("Background work of slot %r failed", self.name, exc_info=error)
