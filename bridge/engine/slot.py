"""Puts the parts of one open slot together. Only request handlers hold a whole `Slot`; no part does."""

import contextlib
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Self, TypeVar

from bridge.commands.effects import Effects
from bridge.engine.catalog import CommandCatalog
from bridge.engine.command_run import CommandServices
from bridge.engine.dispatch import Dispatcher
from bridge.engine.feature import Feature
from bridge.engine.gateway import ModelGateway
from bridge.engine.middleware import Middleware
from bridge.engine.pack_runner import PackRunner
from bridge.engine.prefill import Prefill
from bridge.engine.reply import ReplyContext
from bridge.engine.requester import Requester
from bridge.engine.results import Results
from bridge.engine.scheduler import Scheduler
from bridge.engine.turn import Turn
from bridge.engine.windows import ContextWindows
from bridge.errors import BridgeError
from bridge.prompt.exchange import Exchange
from bridge.protocol import IN_FLIGHT
from bridge.providers.base import Provider
from bridge.providers.types import Prompt
from bridge.slot.clients import ClientRegistry
from bridge.slot.log import SlotLog
from bridge.slot.runtime import Runtime
from bridge.storage.journal import Journal
from bridge.storage.schema import InTree, Say, Verdict
from bridge.storage.state import OpenTurn

F = TypeVar("F", bound=Feature)

_BROKEN = 1011


class Slot:
    def __init__(
        self,
        name: str,
        runtime: Runtime,
        journal: Journal,
        features: Sequence[type[Feature]],
        middleware: Sequence[Middleware],
    ) -> None:
        self.name = name
        self.log = log = SlotLog(name, runtime, journal, self)
        self.clients = ClientRegistry(runtime)
        self.catalog = CommandCatalog(log, self.clients)
        self.windows = ContextWindows(log)
        self.models = ModelGateway(name, middleware)
        self.scheduler = Scheduler(log, self._make_turn, self._commit_due)
        self.results = Results(log, self.catalog, self.scheduler.settle_late)
        self.features = [feature(log, self.catalog, self.windows, self.models) for feature in features]
        self.catalog.built_in = [feature.commands for feature in self.features]
        self.catalog.sources = self.features
        self._middleware = middleware
        packs = PackRunner(log, self.results, self.scheduler.advance)
        self.prefill = Prefill(log, self._next_prompts)
        self._services = CommandServices(self.catalog, self.clients, packs, self.results, self.models, self.features)

    @classmethod
    async def open(
        cls, name: str, runtime: Runtime, features: Sequence[type[Feature]], middleware: Sequence[Middleware]
    ) -> Self:
        journal = await Journal.open(runtime.store, name, runtime.disk, runtime.opening)
        try:
            slot = cls(name, runtime, journal, features, middleware)
            slot.log.show(await slot.log.view(journal.head + IN_FLIGHT), "hello")
        except BaseException:
            await journal.close()
            raise
        with contextlib.suppress(BridgeError):  # On a full disk, the slot can still be read.
            await journal.safe()
        return slot

    async def close(self) -> None:
        self.log.closed = True
        self.log.close_cut_turns()
        self.scheduler.interrupt({})
        self.log.cancel_background()
        self.clients.close()
        await self.log.journal.close()

    def feature(self, kind: type[F]) -> F:
        return next(feature for feature in self.features if isinstance(feature, kind))

    def stop_work(self) -> None:
        """Ends all turns as cancelled, and cancels all background work."""
        self.log.close_cut_turns()
        self.scheduler.cancel_queue(None)
        self.log.cancel_background()

    def _commit_due(self) -> None:
        for feature in self.features:
            feature.commit_due()

    def _make_turn(self, opened: OpenTurn, effects: Effects) -> Turn:
        if event := opened.get("unanswered"):  # It may come from a save, and then starts again with today's provider.
            self.windows.newest[opened["contact"]] = Exchange(opened["group"], [event])
            opened = opened.copy()
            opened.pop("provider", None)
            opened.pop("model", None)
        make_reply = partial(self._make_reply, effects)
        wait_for_game, start_due = self.clients.wait_for_game, self.scheduler.advance
        return Turn(self.log, opened, make_reply, self.windows, self.features, wait_for_game, start_due)

    def _make_reply(self, effects: Effects, reply: ReplyContext) -> tuple[Dispatcher, Requester]:
        calls = Dispatcher(reply, self._services, effects)
        return calls, Requester(reply, calls, self.catalog, self.windows, self.models, self.features)

    async def _next_prompts(self, contact: str, provider: Provider) -> list[Prompt]:
        past = await self.windows.peek(contact, provider.name)
        said = Say(kind="say", contact=contact, group="", text="…")
        prompts = []
        for speaker in self.log.contacts[contact].members or [contact]:
            opened = OpenTurn(group="", contact=contact, request="", speaker=speaker)
            reply = ReplyContext(self.log, opened, Exchange("", [said]))
            prompts += await self._make_reply(Effects(), reply)[1].preview(provider, past)
        return prompts

    # These implement `LogListener`.

    def committed(self, entries: list[InTree], *, live: bool) -> None:
        for entry in entries:
            self.windows.apply(entry)
            self.prefill.committed(entry)
        if live:
            for feature in self.features:
                feature.committed(entries)
            for middleware in self._middleware:
                middleware.committed(self.log, entries)

    def head_moved(self) -> None:
        self.windows.clear()
        self.prefill.restart()
        for middleware in self._middleware:
            middleware.head_moved(self.log)

    def end_cut_turns(self, outcomes: Mapping[str, Verdict]) -> None:
        self.scheduler.interrupt(outcomes)

    def start_due(self) -> None:
        self.scheduler.advance()

    def write_failed(self) -> None:
        self.scheduler.abandon()
        for feature in self.features:
            feature.write_failed()

    def unreadable(self) -> None:
        for client in self.clients.all:
            if client.peer:
                client.peer.close(_BROKEN, "The save cannot be read.")
