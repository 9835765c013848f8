"""Fills tables outside a turn: after one, from a whole log, or again. It also merges duplicate rows.

A method that raises `BridgeError` has changed nothing since the last step that it finished.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from functools import partial

from bridge.engine.catalog import CommandCatalog
from bridge.engine.gateway import ModelGateway
from bridge.errors import BridgeError
from bridge.features.tables import fill_prompt, prompt_text, store
from bridge.features.tables.apply import ContactTables, Operation, Warn, apply, find_table, log_warning, undo
from bridge.features.tables.entries import Change, Rows, RowsChanged, Source
from bridge.features.tables.fill_job import UNREADABLE, FillJob, provider_of
from bridge.features.tables.merging import pages, plain_merges
from bridge.prompt.answers import BadAnswer
from bridge.slot.log import SlotLog
from bridge.storage.index import Index

logger = logging.getLogger(__name__)

BATCH_SIZE = 20
"""Most turns, events and posts in one request. More would ask for a longer answer than `max_reply_tokens` allows."""


@dataclass(frozen=True, slots=True)
class Progress:
    done: int
    total: int
    """The number of turns, events and posts since the start of the thread."""
    changes: list[Change]
    skipped: bool = False


class TableFiller:
    def __init__(self, log: SlotLog, catalog: CommandCatalog, models: ModelGateway) -> None:
        self._log = log
        self._job = partial(FillJob, log, catalog, models)
        self._lock = asyncio.Lock()
        """Every request that fills tables holds this lock. A turn never does."""

    def _places(self, contact: str) -> dict[str, str]:
        return dict(store.saved(self._log).get("read", {}).get(contact, {}))

    def _check(self, contact: str) -> None:
        self._log.contacts.check(contact)
        if not store.current(self._log, contact).tables:
            raise BridgeError("unknown_table", f"Contact {contact!r} has no tables. Declare one as [tables.NAME].")

    async def step(self, contact: str, reader: str, *, skip: bool) -> Progress | None:
        """Fills from the next batch of groups, if there is one. With `skip`, a group that cannot be read is skipped.

        After a turn, bad answers never cause that: the lines are sent again with the next turn's, and with `skip` only
        the operations that cannot be applied are left out.
        """
        async with self._lock:
            job = self._job(contact)
            job.lenient = skip and reader == "fill"
            provider_of(self._log)
            if reader == "fill" and reader not in self._places(contact):
                # Record the starting point before anything can fail. Older history is read only on request, as it
                # costs money.
                start = await self._log.journal.read(partial(job.thread.before_newest, count=BATCH_SIZE))
                await job.commit([], {"by": reader, "contact": contact, "through": start})
            places = [group for by, group in self._places(contact).items() if reader in ("fill", by)]
            after = await self._log.journal.read(
                lambda index: max((job.thread.place(index, at) for at in places), default=0)
            )
            groups = await self._log.journal.read(
                partial(job.thread.groups, after=after, limit=BATCH_SIZE, imported=reader == "batch")
            )
            while groups:
                try:
                    count, changes = await job.read(groups, {"by": reader})
                    return Progress(count, count, changes)
                except BridgeError as error:
                    is_bad_answer = reader == "fill" and error.code == "no_valid_answer"
                    if is_bad_answer or error.code not in UNREADABLE or (len(groups) == 1 and not skip):
                        raise
                    if len(groups) == 1:
                        logger.warning(
                            "The tables of slot %r pass over %s: %s", self._log.name, groups[0][0], error.message
                        )
                        await job.commit(
                            [], {"by": reader, "contact": contact, "through": groups[0][0], "skipped": True}
                        )
                        return Progress(1, 1, [], skipped=True)
                    groups = groups[: len(groups) // 2]
            return None

    async def fill(self, contact: str, *, again: bool = False, skip: bool = False) -> AsyncIterator[Progress]:
        """Fills from where the last such run stopped. Yields the progress at the start and after each step."""
        self._check(contact)
        provider_of(self._log)
        job = self._job(contact)
        if again:
            await job.commit([], {"by": "batch", "contact": contact, "through": ""})
        place, epoch = self._places(contact).get("batch"), self._log.feed.epoch

        def progress(index: Index) -> tuple[int, int]:
            total = job.thread.count(index, 0)
            return total - job.thread.count(index, job.thread.place(index, place)), total

        done, total = await self._log.journal.read(progress)
        yield Progress(done, total, [])
        while self._log.feed.epoch == epoch:
            if not (made := await self.step(contact, "batch", skip=skip)):
                return
            done += made.done
            yield replace(made, done=done, total=max(done, total))
        raise BridgeError("head_moved", "A load or a retry stopped the fill. Start it again.", retry=True)

    async def refill(self, contact: str, *, ask: bool = True, warn: Warn = log_warning) -> list[Change]:
        """Undoes the model's changes from the contact's last turn and, with `ask`, fills from that turn again."""
        self._check(contact)
        async with self._lock:
            job = self._job(contact)
            if contact in self._log.state.turns:
                raise BridgeError(
                    "turn_running", "That contact is still replying. Wait for the turn's end.", retry=True
                )
            start, made = await self._log.journal.read(job.thread.last_turn)
            groups = await self._log.journal.read(partial(job.thread.groups, after=start - 1, limit=10 * BATCH_SIZE))
            if not (start and groups):
                raise BridgeError("no_turn", f"Contact {contact!r} has had no turn to fill from.")
            job.to_undo = _not_yet_undone(made)
            state, undone = undo(store.current(self._log, contact), job.to_undo)
            if kept := _kept_rows(state, job.to_undo, undone):
                warn("These rows have been changed since that turn, and those changes stay: {0}.", ", ".join(kept))
            elif not (undone or ask):
                warn("There is nothing to roll back: no change from the last turn is left.")
            if ask:
                return (await job.read(groups, {"by": "refill"}, whole=True))[1]
            source = Source(by="refill", contact=contact, first=groups[0][0], through=groups[-1][0])
            return await job.commit([], source) if undone else []

    async def reorganise(self, contact: str, table: str | None = None, *, ask: bool = True) -> list[Change]:
        """Merges duplicate rows and, with `ask`, also the rows that a model judges to be about the same thing."""
        self._check(contact)
        changes = []
        async with self._lock:
            job = self._job(contact)
            provider = provider_of(self._log) if ask else None
            for name in list(job.tables().tables) if table is None else [find_table(job.tables(), table)]:
                declared = job.tables().tables[name]
                source = Source(by="reorganise") if declared.shared else Source(by="reorganise", contact=contact)
                changes += await job.commit(plain_merges(job.tables(), name), source)
                if provider is None:
                    continue
                state = ContactTables({name: declared.model_copy(update={"allow": ["update", "delete"]})}, {})
                system = fill_prompt.system_prompt(fill_prompt.REORGANISE, state)
                for page in pages(job.tables(), name, job.room(provider, system)):
                    question = "\n".join([f"{name}:", *(prompt_text.row_line(declared, *row) for row in page.items())])
                    check = partial(_check_page, job, name, page)
                    changes += await job.ask(provider, system, question, state, source, check)
        return changes


def _not_yet_undone(made: list[RowsChanged]) -> list[Change]:
    """Returns the changes that are still in force. A refill has already undone all those before it."""
    changes: list[Change] = []
    for entry in made:
        changes = entry["changes"][entry["undone"] :] if "undone" in entry else changes + entry["changes"]
    return changes


def _kept_rows(state: ContactTables, changes: list[Change], undone: list[Change]) -> list[str]:
    """Names the rows in which `undo` had to leave a change, or some of its cells, in place."""

    def cells(batch: list[Change]) -> Counter[tuple[str, str, str]]:
        return Counter((each["table"], each["row"], name) for each in batch for name in each["values"] or each["old"])

    left = cells(changes) - cells(undone)
    return list(dict.fromkeys(f"{table} {row}" for table, row, _ in left if row in state.rows.get(table, ())))


def _check_page(job: FillJob, name: str, page: Rows, operations: list[Operation]) -> None:
    """Refuses merges of rows that have changed since the model saw them, or that would delete all of them."""
    now = job.tables().rows[name]
    if any(now.get(row) != cells for row, cells in page.items()):
        raise BridgeError("rows_changed", f"{name} changed while the model read it. Reorganise it again.", retry=True)
    if not apply(replace(job.tables(), rows={name: page}), operations, ruled=False)[0].rows[name]:
        raise BadAnswer("That would delete every row. Of rows that are the same, keep the oldest.")
