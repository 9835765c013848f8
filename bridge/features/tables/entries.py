"""The log entry that changes memory tables, and the state that follows from it.

A change is `{table, row, owner?, values, old?}`. An insert has no `old`; a delete has `values: null`; an update has
only the cells that differ, on both sides, with "" for an empty one. `owner` is the contact, absent if it is shared.

A retry drops one contact's entries and keeps the rest, so a change may meet a row that is not as it was, or is gone.
"""

from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, final

from typing_extensions import TypedDict

from bridge.storage.kinds import Kind, Renames
from bridge.storage.schema import Node

Tables = dict[str, Any]
"""Holds `rows` and `recent` (the last changes) by owner and table, `read` by contact and reader, and `issued`."""

Cells = dict[str, str]
Rows = dict[str, Cells]
"""Rows by id, with the most recently changed one last."""

SHARED = ""
READERS = ("fill", "batch")
"""The kinds of fill that read a thread in order, and so record how far they have read."""


class Change(TypedDict):
    """A change to one row. An insert has no `old`, a delete has no `values`, and a shared table has no `owner`."""

    table: str
    row: str
    owner: NotRequired[str]
    values: Cells | None
    old: NotRequired[Cells]


class Source(TypedDict, total=False):
    """Who made a batch of changes, and from which groups. With `contact`, a retry of that contact takes it back.

    In a `refill`, the first `undone` changes take back earlier ones.
    """

    contact: str
    by: str
    first: str
    through: str
    provider: str
    skipped: bool
    undone: int


@final
class RowsChanged(Node, Source):
    """Changes to memory tables, made of the groups `first` to `through`. `issued` counts row ids."""

    kind: Literal["rows"]
    changes: list[Change]
    issued: NotRequired[int]


@dataclass
class State:
    tables: Tables = field(default_factory=dict)

    def apply(self, entry: RowsChanged) -> None:
        if entry["kind"] == "rows":
            self.tables = applied(self.tables, entry)


def _renamed(entry: RowsChanged, renames: Renames) -> Any:
    def present(change: dict[str, Any]) -> dict[str, Any]:
        table = renames.get("tables", {}).get(change["table"], change["table"])
        columns = renames.get(f"tables.{table}.columns", {})
        sides = (side for side in ("values", "old") if change.get(side))
        cells = {side: {columns.get(name, name): text for name, text in change[side].items()} for side in sides}
        return {**change, "table": table, **cells}

    return {**entry, "changes": [present(dict(change)) for change in entry["changes"]]}


KINDS = (Kind(RowsChanged, rename=_renamed),)


def rows_of(tables: Tables, owner: str, table: str) -> Rows:
    rows: Rows = tables.get("rows", {}).get(owner, {}).get(table, {})
    return rows


def change_rows(rows: Rows, change: Change) -> None:
    row = rows.pop(change["row"], None)
    if change["values"] is not None and (row is not None or "old" not in change):
        rows[change["row"]] = {name: text for name, text in {**(row or {}), **change["values"]}.items() if text}


def applied(tables: Tables, entry: RowsChanged) -> Tables:
    """Returns the tables after this entry, as a new dict, since another thread may be reading the old one."""
    given = tables
    touched: dict[tuple[str, str], list[Change]] = {}
    for change in entry["changes"]:
        touched.setdefault((change.get("owner", SHARED), change["table"]), []).append(change)
    for (owner, table), changes in touched.items():
        rows = dict(rows_of(tables, owner, table))
        for change in changes:
            # If a retry has undone the row that a merge keeps, the merge would delete the only copy that is left.
            if entry.get("by") == "reorganise" and not _still_applies(rows.get(change["row"]), change):
                return given
            change_rows(rows, change)
        tables = _put(tables, rows, "rows", owner, table)
        tables = _put(tables, {"by": entry.get("by"), "at": entry["at"], "changes": changes}, "recent", owner, table)
    if entry.get("by") in READERS and "through" in entry and "contact" in entry:
        tables = _put(tables, entry["through"], "read", entry["contact"], entry["by"])
    if entry.get("issued", 0) > tables.get("issued", 0):
        tables = _put(tables, entry["issued"], "issued")
    return tables


def _still_applies(row: Cells | None, change: Change) -> bool:
    if row is None or change["values"] is None:
        return row is not None and row == change.get("old")
    return all(row.get(name, "") == text for name, text in change.get("old", {}).items())


def _put(tree: dict[str, Any], value: Any, key: str, *deeper: str) -> dict[str, Any]:
    return {**tree, key: _put(tree.get(key, {}), value, *deeper) if deeper else value}
