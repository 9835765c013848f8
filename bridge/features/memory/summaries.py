"""Summarises what has left a context, between turns.

Nothing is queued. What is still to summarise is whatever lies between the summary's `through` and the context's first
group, so a failure, a load or a restart loses nothing.
"""

import asyncio
import logging
from dataclasses import dataclass
from functools import partial
from typing import cast

from bridge.engine.gateway import Completion, ModelGateway
from bridge.engine.player_text import check_length
from bridge.engine.windows import ContextWindows
from bridge.errors import BridgeError
from bridge.features.memory import entries
from bridge.features.memory.entries import Summary, subject
from bridge.features.memory.recall import scope_of
from bridge.features.memory.scope import ScopedIndex
from bridge.features.memory.shared_resources import settings
from bridge.features.memory.summary_prompt import is_refusal, summary_prompt, wording
from bridge.prompt.notes import without_reasoning
from bridge.providers.base import Provider
from bridge.slot.log import SlotLog
from bridge.storage.entries import pick
from bridge.storage.passages import Passage
from bridge.storage.schema import InTree
from bridge.storage.state import State

logger = logging.getLogger(__name__)

MOST_BACKLOG = 1000
"""The most passages to summarise. Of a longer backlog, such as an imported chat, the rest is left to recall."""
MOST_REQUESTS = 8
"""The most requests for summaries after one turn."""

_BACKLOG_PER_SUMMARY = 5
_MAX_SKIPPED_TURNS = 16
_SHARE_OF_CONTEXT = 6
_ABOUT = ("contact", "through", "only", "cleared")


@dataclass
class _Thread:
    """The progress of one contact's summary. It is reset by a load or a retry."""

    task: "asyncio.Task[None] | None" = None
    due: str | None = None
    """The provider of a turn that has ended since the work last looked."""
    settled: object = None
    groups: int = MOST_BACKLOG
    """The most groups in one request. Each refusal halves it, until the group that a filter objects to is alone."""
    failures: int = 0
    rest: int = 0
    """How many turns to skip after a failure."""


class Summaries:
    def __init__(self, log: SlotLog, windows: ContextWindows, models: ModelGateway) -> None:
        self._log = log
        self._windows = windows
        self._models = models
        self._state: State | None = None
        self._threads: dict[str, _Thread] = {}

    def listed(self) -> list[Summary]:
        return self._log.state.of(entries.State).summaries

    def current(self, contact: str, provider: str) -> Summary | None:
        wanted = contact, provider if self._log.separate else None, bool(self._log.state.floor)
        return next((summary for summary in self.listed() if subject(summary) == wanted), None)

    def room(self, provider: Provider) -> int:
        most = settings(self._log.runtime).summary_tokens
        return min(most, provider.config.max_context_tokens // _SHARE_OF_CONTEXT)

    async def correct(self, summary_id: str, text: str) -> None:
        """Replaces a summary's text with a designer's correction. Later summaries build on it."""
        check_length(self._log.runtime, text)
        async with self._log.transaction():
            summary = next((each for each in self.listed() if each["id"] == summary_id), None)
            if summary is None:
                raise BridgeError("unknown_summary", "That summary is no longer the current one. Read it again.")
            self._log.commit(with_text(summary, text) | {"corrected": True})

    def working(self) -> "list[asyncio.Task[None]]":
        return [thread.task for thread in self._threads.values() if thread.task and not thread.task.done()]

    def committed(self, entry: InTree) -> None:
        log = self._log
        if self._state is not log.state:  # A load or a retry has moved the head.
            for task in self.working():
                task.cancel()
            self._state, self._threads = log.state, {}
        if (
            entry["kind"] != "end"
            or entry["status"] in ("cancelled", "error")
            or not log.runtime.config.context.summary
        ):
            return
        contact, provider = entry["contact"], entry["provider"]
        if not self._writer(provider) or not (contact in log.state.cuts or self._windows.overflow(contact, provider)):
            return
        thread = self._threads.setdefault(contact, _Thread())
        if thread.rest:
            thread.rest -= 1
            return
        thread.due = provider
        if thread.task is None or thread.task.done():
            thread.task = log.spawn(self._work(contact, thread, log.state))

    def _writer(self, provider: str) -> Provider | None:
        providers = self._log.runtime.providers
        name = settings(self._log.runtime).provider or provider
        # A scripted turn gets no summary, or a demo or a scenario would cost money.
        if {name, provider} <= set(providers.names) and not any(providers.get(n).scripted for n in (name, provider)):
            return providers.get(name)
        return None

    async def _work(self, contact: str, thread: _Thread, state: State) -> None:
        log = self._log
        try:
            while provider := thread.due:
                thread.due = None
                # The next turn would trim anyway. Trimming now lets the summary be written while the player types,
                # and breaks the vendor's cached prefix only once for both.
                async with log.locked():
                    idle = log.state is state and contact not in state.turns
                    if idle and (cut := self._windows.overflow(contact, provider)):
                        self._windows.trim(contact, provider, cut)
                for _ in range(MOST_REQUESTS):
                    if log.state is not state or not await self._extend(contact, provider, thread, state):
                        break
        except BridgeError as error:
            thread.rest, thread.failures = min(2**thread.failures - 1, _MAX_SKIPPED_TURNS), thread.failures + 1
            logger.warning("A summary in slot %r failed, and is tried again later: %s", log.name, error.message)

    def _can_wait(self, summary: str, backlog: list[Passage]) -> bool:
        """Returns whether the backlog is too small to be worth rewriting the whole summary. Recall covers it
        meanwhile.
        """
        runtime, backlog_chars = self._log.runtime, sum(len(passage.text) for passage in backlog)
        few = len(backlog) < settings(runtime).summary_every and backlog_chars < _BACKLOG_PER_SUMMARY * len(summary)
        return few and runtime.config.context.recall

    async def _extend(self, contact: str, provider: str, thread: _Thread, state: State) -> bool:
        """Adds the next part of the backlog to the summary. Returns whether there may be more to do."""
        log, writer = self._log, self._writer(provider)
        scope, old = scope_of(log, contact, provider), self.current(contact, provider)
        boundary = scope.first, scope.floor, scope.only
        if writer is None or scope.first is None or thread.settled == boundary:
            return False
        through = old["through"] if old else None
        backlog = await log.journal.read(lambda index: ScopedIndex(index, scope).since(through, MOST_BACKLOG))
        if not backlog or (old and self._can_wait(old["text"], backlog)):
            thread.settled, thread.groups = boundary, MOST_BACKLOG
            return False
        if not writer.ready:
            raise BridgeError("no_key", f"{writer.name}, which writes the summaries, has no key.")
        text, room = old["text"] if old else "", self.room(log.runtime.providers.get(provider))
        bound = writer.config.max_context_tokens
        task, cue = wording(settings(log.runtime).summary_prompt, log.runtime.config.reply_language, room)
        names = {each.speaker: log.contacts[each.speaker].name for each in backlog if each.speaker}
        write = partial(summary_prompt, text, backlog, thread.groups, task, cue, bound, names.get)
        prompt, groups = await asyncio.to_thread(write)

        async def read(answer: Completion) -> str:
            if not (new := without_reasoning(answer.whole_text())):
                raise BridgeError("empty_reply", f"{writer.name} answered with no text.")
            if is_refusal(new, text):
                raise BridgeError("filtered", f"{writer.name} refused to write the summary.")
            return new

        try:
            text = await self._models.ask(writer, prompt, read, "summary")
        except BridgeError as error:
            if error.code not in ("filtered", "context_too_long"):
                raise
            thread.groups = len(groups) // 2 or MOST_BACKLOG
            if len(groups) > 1:
                return True
            logger.warning("One turn of slot %r is left out of the summary: %s", log.name, error.message)
        summary = Summary(
            kind="summary", contact=contact, text=text, through=groups[-1], provider=writer.name, model=writer.model
        )
        if scope.only:
            summary["only"] = scope.only
        if scope.floor:
            summary["cleared"] = True
        async with log.locked():
            now = scope_of(log, contact, provider)
            same = log.state is state and (now.floor, now.only) == (scope.floor, scope.only)
            if same and self.current(contact, provider) is old:  # Otherwise it was corrected meanwhile.
                log.commit(summary)
        thread.failures = 0
        return True


def with_text(summary: Summary, text: str) -> Summary:
    """Returns a new entry that replaces the text of a summary."""
    return cast(Summary, {"kind": "summary", **pick(summary, *_ABOUT), "text": text})
