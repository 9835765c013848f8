"""Reads a slot's memory tables, and writes changes to its log."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from bridge.features.tables import csv_file
from bridge.features.tables.apply import (
    ContactTables,
    Operation,
    Warn,
    apply,
    by_age,
    find_table,
    log_warning,
    owner_of,
    tables_of,
)
from bridge.features.tables.config import Config, Table
from bridge.features.tables.entries import Change, RowsChanged, Source, State, Tables
from bridge.protocol.outgoing import MemoryRow, MemoryTable
from bridge.slot.log import SlotLog
from bridge.storage.entries import extended


def settings(log: SlotLog) -> Config:
    return log.runtime.config.view(Config)


def saved(log: SlotLog) -> Tables:
    return log.state.of(State).tables


def current(log: SlotLog, contact: str) -> ContactTables:
    return tables_of(settings(log).tables, saved(log), contact)


def listing(declared: Mapping[str, Table], tables: Tables, contact: str, only: str | None) -> list[MemoryTable]:
    state, found = tables_of(declared, tables, contact), []
    for name in state.tables if only is None else [find_table(state, only)]:
        table, rows = state.tables[name], state.rows[name]
        listed = [
            MemoryRow(id=row, cells={key: rows[row].get(key, "") for key in table.columns}) for row in by_age(rows)
        ]
        columns = list(table.columns)
        found.append(
            MemoryTable(name=name, description=table.description, shared=table.shared, columns=columns, rows=listed)
        )
    return found


def read(log: SlotLog, contact: str) -> list[dict[str, Any]]:
    """Returns, for an editor, each table with its declaration and the `recent` batch that changed it."""
    declared, recent, found = settings(log).tables, saved(log).get("recent", {}), []
    for each in listing(declared, saved(log), contact, None):
        table = declared[each["name"]]
        last = recent.get(owner_of(table, contact), {}).get(each["name"])
        found.append({**each, "declared": table.model_dump(), "recent": last})
    return found


def entries(
    before: ContactTables, after: ContactTables, contact: str, changes: list[Change], source: Source
) -> list[RowsChanged]:
    owned = [change if after.tables[change["table"]].shared else change | {"owner": contact} for change in changes]
    # The id counter has no contact, so that a retry does not rewind it. Otherwise ids would clash when the player
    # steps back to the earlier version, beside newer rows.
    count = [RowsChanged(kind="rows", changes=[], issued=after.issued)] if after.issued > before.issued else []
    return [*count, extended(RowsChanged(kind="rows", changes=owned), source)]


async def edit(log: SlotLog, contact: str, operations: Sequence[Operation]) -> list[Change]:
    """Applies a designer's operations. `allow` does not restrict them, and a retry does not undo them."""
    return await _change(log, contact, "edit", lambda before: apply(before, operations, ruled=False))


async def import_csv(
    log: SlotLog, contact: str, table: str, text: str, name: str, *, replace: bool = False, warn: Warn = log_warning
) -> list[Change]:
    """Works like `edit`. With `replace`, the rows that the file lacks are deleted."""
    return await _change(
        log, contact, "import", lambda before: csv_file.read_csv(before, table, text, name, replace=replace, warn=warn)
    )


async def _change(
    log: SlotLog, contact: str, by: str, change: Callable[[ContactTables], tuple[ContactTables, list[Change]]]
) -> list[Change]:
    async with log.transaction():
        log.contacts.check(contact)
        after, changes = change(before := current(log, contact))
        if changes:
            log.commit(*entries(before, after, contact, changes, {"by": by}))
    return changes
