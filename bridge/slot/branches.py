"""Moves one contact's conversation to another point, while everything else stays as it is now.

One `fork` entry says where the thread goes on from. Only what would be lost with the talk that it takes back is written
again: the thread's written lines, directions that no turn has used, and what the game did at the model's word.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import orjson

from bridge.slot.log import SlotLog
from bridge.slot.view import View, view_along
from bridge.storage import queries
from bridge.storage.entries import copy_of, new_id, pick
from bridge.storage.index import Index
from bridge.storage.paths import Path, Stretches, is_talk, taken_back_by
from bridge.storage.schema import AnyEntry, Did, Facts, Fork, InTree, Queued
from bridge.storage.state import MODEL_FIELDS, WRITES, Family


@dataclass(frozen=True, slots=True)
class Switch:
    contact: str
    to: str
    view: View
    """What the slot holds once the thread has been moved."""
    carried: Sequence[AnyEntry]


async def plan_switch(log: SlotLog, contact: str, to: str, end_turns: Callable[[str], None]) -> Switch:
    """Call it in a transaction, and `commit_switch` with no wait in between. Other threads' turns go on running."""
    while True:
        end_turns(contact)
        with log.recording() as meanwhile:
            cap = log.runtime.config.tablet.bubble_cap
            switch = await log.journal.read(partial(_plan, head=log.journal.head, contact=contact, to=to, cap=cap))
            log.save_streamed_words()
        if not any(entry.get("contact") == contact for entry in meanwhile):  # A waiting message may have come due.
            for entry in meanwhile:
                switch.view.add(entry)
            return switch


def commit_switch(log: SlotLog, switch: Switch, families: list[Family]) -> None:
    """The head moves once, after all entries are written, so a crash in between leaves the old version in play."""
    view = switch.view

    def append(fields: AnyEntry) -> None:
        placed = {"parent": view.head, "grand": view.head_parent, **fields, "detached": True}
        view.add(cast(InTree, log.journal.record(cast(AnyEntry, placed))))

    append(Fork(kind="fork", contact=switch.contact, to=switch.to, families=families, keeps_others=True))
    for entry in switch.carried:
        append(entry)
    if (now := log.state.game_time) not in (None, view.state.game_time):  # A copy has the time of its original.
        append(Facts(kind="facts", values={}, game_time=now))
    log.journal.move(view.head, view.head_parent, "branch")
    log.show(view, "branch")


def _plan(index: Index, head: str, contact: str, to: str, cap: int) -> Switch:
    here, there = index.path(head), index.stretches(to)
    shared = next((min(last, there[at]) for at, last in here.stretches.items() if at in there), 0)
    rewinds = [index.rewind(here.stretches, contact, shared), *here.rewinds]
    after = Path(here.stretches, rewinds, taken_back_by(rewinds))
    copies = list(_copies(index, there, contact, shared))
    leaving = queries.at_positions(index, after.taken_back - here.taken_back)
    coming = [*queries.at_positions(index, here.taken_back - after.taken_back), *copies]
    known = {entry.get("call", entry.get("group")) for entry in coming}
    carried = [*copies, *_carried(index, here, leaving, known)]
    return Switch(contact, index.id_at(shared), view_along(index, head, after, cap), carried)


def _carried(index: Index, path: Path, leaving: list[InTree], known: set[object]) -> Iterator[AnyEntry]:
    last_end = max((at for at, entry in enumerate(leaving) if entry["kind"] == "end"), default=-1)
    for at, entry in enumerate(leaving):
        if entry.get("call", entry.get("group")) in known:
            continue
        if entry["kind"] == "post":  # It came after the message, so it waits for the new reply.
            yield Queued(kind="queued", item=cast(Any, _copy(entry)))
        elif entry["kind"] == "event" and at > last_end:
            yield _copy(entry)
        elif entry["kind"] == "result" or entry["kind"] == "did":
            ran = queries.run_of(index, path, entry["call"])
            if ran and "by" not in ran and "late" not in ran:  # A late result has a `did` of its own, which stays.
                told = pick(ran, "contact", "speaker", "call", "name", "args", *MODEL_FIELDS)
                yield cast(Did, {"kind": "did", "group": new_id(), **told, "retold": True})


def _copies(index: Index, stretches: Stretches, contact: str, after: int) -> Iterator[InTree]:
    """Yields the talk of a version that lies on another branch of the tree, as in saves whose forks have no `to`.

    The copies lack what would change the world again.
    """
    for _, _, body in queries.forward(index, stretches, after):
        entry = orjson.loads(body)
        if entry.get("contact") == contact and is_talk(entry) and entry["kind"] != "stage":
            copy = {key: value for key, value in _copy(entry).items() if key not in (*WRITES, "ran_at", "part_of")}
            yield cast(InTree, copy | {"retold": True} if entry["kind"] == "did" else copy)


def _copy(entry: InTree) -> InTree:
    copy = copy_of(entry)
    copy["origin"] = entry.get("origin") or entry["id"]
    return copy
