"""Fills the tables for a scenario, reads them for its expectations, and writes those of a saved turn into one."""

import contextlib
import math
import re

from bridge.config.section import Section
from bridge.engine.slot import Slot
from bridge.features.tables import store
from bridge.features.tables.apply import ContactTables, Operation, OperationError, apply, by_age, tables_of
from bridge.features.tables.config import VERBS, Config
from bridge.features.tables.entries import RowsChanged, State
from bridge.server.inspector.capture import SavedTurn
from bridge.slot.log import SlotLog
from bridge.testing.played import Played
from bridge.testing.scenario import World

_VERB_OF = {f"{verb}Row": verb for verb in VERBS}


def go_offline(config: Section) -> None:
    if (options := config.view(Config).table_options).fill == "after":
        options.fill = "off"


async def set_up(log: SlotLog, world: World) -> None:
    rows = [(table, dict(cells)) for table, each in world.tables.items() for cells in each]
    # Ids only ever rise, so the rows that name theirs go first, in order.
    for number, at in sorted((_number(cells.pop("row", "")), at) for at, (_, cells) in enumerate(rows)):
        if number != math.inf:
            log.commit(RowsChanged(kind="rows", changes=[], issued=int(number) - 1))
        await store.edit(log, world.contact, [Operation("insert", rows[at][0], "", rows[at][1])])


async def observe(slot: Slot, contact: str, commits: object, played: Played) -> None:
    played.tables = {table["name"]: [row["cells"] for row in table["rows"]] for table in store.read(slot.log, contact)}


def capture(turn: SavedTurn) -> None:
    """A save keeps cells under the column names that they had then, and a scenario with an old name is refused."""
    state = _fitted(tables_of(turn.config.view(Config).tables, turn.state.of(State).tables, turn.opener["contact"]))
    turn.world["tables"] = {name: [{"row": row, **own[row]} for row in own] for name, own in state.rows.items() if own}
    for call in turn.calls:
        if call["name"] in _VERB_OF and call["status"] == "ok" and "stage" not in call:
            args = call["args"]
            operation = Operation(_VERB_OF[call["name"]], args["table"], args.get("row", ""), args.get("values", {}))
            try:
                state, _ = apply(state, [operation])
            except OperationError:
                turn.left_out[call["call"]] = "it no longer fits its table"


def _fitted(saved: ContactTables) -> ContactTables:
    """Leaves out the cells of unknown columns, and the rows that could not be inserted today."""
    fitted = ContactTables(saved.tables, {name: {} for name in saved.tables}, saved.issued)
    for name, table in saved.tables.items():
        for row in by_age(saved.rows[name]):
            cells = {column: text for column, text in saved.rows[name][row].items() if column in table.columns}
            with contextlib.suppress(OperationError):
                for change in apply(fitted, [Operation("insert", name, "", cells)], ruled=False)[1][:1]:
                    fitted.rows[name][row] = change["values"] or {}
    return fitted


def _number(row: str) -> float:
    return int(row[1:]) if re.fullmatch("r[0-9]{1,9}", row) else math.inf
