"""Shows memory tables in each request, and has them filled during the character's reply or after it."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any

from bridge.commands.binding import Bound
from bridge.commands.call import Call, Refusal
from bridge.engine.briefing import PromptContext
from bridge.engine.feature import Feature, Mode
from bridge.engine.reply import ReplyContext
from bridge.errors import BridgeError
from bridge.features.tables import prompt_text, store
from bridge.features.tables.apply import OperationError, apply
from bridge.features.tables.commands import normalise_call, operation_of, specs_for
from bridge.features.tables.entries import RowsChanged, Source
from bridge.features.tables.fill_job import UNREADABLE
from bridge.features.tables.filling import TableFiller
from bridge.packs.scope import Outcome
from bridge.prompt.notes import note, quoted
from bridge.prompt.sections import Place, Priority, Section
from bridge.protocol import requests
from bridge.protocol.outgoing import Ok, TablesChanged
from bridge.protocol.shapes import CommandSpec
from bridge.storage.kinds import is_kind
from bridge.storage.schema import AnyEntry, InTree

logger = logging.getLogger(__name__)

_MAX_FAILURES = 2
"""After this many failed turns, refused lines and invalid operations are left out, so that later lines are read."""
_BATCH_FAILED = "Not done, because another table call of this reply failed. Make them all again."


class Tables(Feature):
    def set_up(self) -> None:
        self.filler = TableFiller(self.log, self.catalog, self.models)
        self.fill_task: asyncio.Task[None] | None = None
        self._due: dict[str, None] = {}
        self._failures: Counter[str] = Counter()

    def handlers(self) -> Mapping[str, tuple[Mode, Callable[[Any], Awaitable[Ok]]]]:
        return {"tables.get": (Mode.READ, self._get)}

    def commands(self, contact: str) -> tuple[CommandSpec, ...]:
        config = store.settings(self.log)
        inline = config.tables and config.table_options.fill == "inline"
        return specs_for(store.current(self.log, contact).tables) if inline else ()

    def normalise(self, contact: str, call: Call) -> Call:
        own = self.commands(contact)
        spec = self.catalog.of(contact).find(call.name) if own else None
        return normalise_call(call, spec, store.current(self.log, contact).tables) if spec and spec in own else call

    async def run(self, turn: ReplyContext, calls: list[Bound | Refusal]) -> tuple[list[Outcome], Sequence[AnyEntry]]:
        operations = [operation_of(call) for call in calls if isinstance(call, Bound)]
        outcomes = [Outcome(False, error=_BATCH_FAILED) for _ in operations]
        before = store.current(self.log, turn.speaker)
        if len(operations) < len(calls):
            return outcomes, []
        try:
            after, changes = apply(before, operations)
        except OperationError as error:
            outcomes[error.at] = Outcome(False, error=f"{quoted(error.message)} No table was changed.")
            return outcomes, []
        source = Source(by="model", contact=turn.contact, first=turn.id, through=turn.id)
        made = store.entries(before, after, turn.speaker, changes, source) if changes else []
        # The outcomes have no value, so a tag needs no second request. The next request shows the new row ids.
        return [Outcome(True) for _ in operations], made

    async def sections(self, context: PromptContext) -> list[Section]:
        config, speaker = store.settings(self.log), context.speaker
        if not config.tables:
            return []
        tables = store.current(self.log, speaker).tables
        # The table commands are left out if the game's own commands use up the limit.
        keeps = any(self.catalog.of(speaker).find(spec.name) == spec for spec in self.commands(speaker))
        format = context.provider.call_format
        teaching = prompt_text.teaching(tables, format if keeps else None) if tables else ""
        # Tables that are filled after a turn are made from its thread, so in a group they are the group's.
        owner = context.thread if config.table_options.fill == "after" else speaker
        tokens = min(config.table_options.max_tokens, context.provider.config.max_context_tokens // 4)
        rows = note(quoted(prompt_text.show(store.current(self.log, owner), tokens, context.text)))
        return [
            Section("tables", teaching, Place.SYSTEM, chat_only=True),
            Section("table rules", prompt_text.for_pick(tables) if keeps and not format else "", Place.PICK),
            Section("rows", rows, Place.NOW, Priority.SITUATION, quotes_chat=bool(store.saved(self.log))),
        ]

    def committed(self, entries: list[InTree]) -> None:
        for entry in entries:
            if is_kind(entry, RowsChanged):
                for table, owner in dict.fromkeys((each["table"], each.get("owner")) for each in entry["changes"]):
                    frame = TablesChanged(type="tables.changed", table=table)
                    self.log.feed.emit(frame | {"contact": owner} if owner else frame)
            elif entry["kind"] == "end" and store.settings(self.log).table_options.fill == "after":
                self._fill_after(entry["contact"])

    async def _get(self, frame: requests.TablesGet) -> Ok:
        self.log.contacts.check(frame.contact)
        tables = store.listing(store.settings(self.log).tables, store.saved(self.log), frame.contact, frame.table)
        mask = partial(self.log.runtime.packs.hooks.filter_words, mask=True)
        for row in (row for table in tables for row in table["rows"]):
            row["cells"] = {column: mask(cell) for column, cell in row["cells"].items()}
        return {"tables": tables}

    def _fill_after(self, contact: str) -> None:
        if specs_for(store.current(self.log, contact).tables):
            self._due[contact] = None
            if self.fill_task is None or self.fill_task.done() or self.fill_task.cancelling():
                self.fill_task = self.log.spawn(self._fill())

    async def _fill(self) -> None:
        try:
            while self._due:
                del self._due[contact := next(iter(self._due))]
                await self._catch_up(contact)
        except asyncio.CancelledError:
            if self.fill_task is asyncio.current_task():
                self._due.clear()
            raise

    async def _catch_up(self, contact: str) -> None:
        """Fills the tables from the contact's unread lines. Any that fail are tried again after its next turn."""
        try:
            while await self.filler.step(contact, "fill", skip=self._failures[contact] >= _MAX_FAILURES):
                del self._failures[contact]
        except BridgeError as error:
            self._failures[contact] += error.code in UNREADABLE
            level = logging.DEBUG if error.code in ("head_moved", "no_model", "closing") else logging.WARNING
            logger.log(level, "The tables of slot %r wait for the next turn: %s", self.log.name, error.message)


FEATURE = Tables
