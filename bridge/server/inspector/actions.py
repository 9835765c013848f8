"""Handles the requests of the inspector's page."""

import asyncio
from collections import ChainMap
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import islice
from typing import Any, Literal

import orjson
from pydantic import BaseModel, Field

from bridge import installed
from bridge.api.slots import Slots
from bridge.commands.conditions import CLOCK
from bridge.commands.teaching import spell
from bridge.engine.player_text import check_length
from bridge.engine.slot import Slot
from bridge.errors import BridgeError
from bridge.protocol import DEFAULT_CONTACT
from bridge.protocol.shapes import Name
from bridge.server.inspector import capture, views
from bridge.server.inspector.recorder import Record, Recorder
from bridge.storage import queries
from bridge.storage.index import Index
from bridge.storage.schema import Facts

_PAGE = 30
_MOST_SLOTS = 500


class InspectorRequest(BaseModel):
    """A request from the inspector's page. Each `op` reads the fields that it needs. The format is not public."""

    id: int | None = None
    op: str = ""
    token: str | None = Field(default=None, repr=False)
    slot: str = Field(default="workbench", min_length=1, max_length=1024)
    contact: Name = DEFAULT_CONTACT
    speaker: Name | None = None
    """In a group, the member that a typed reply or a command is from."""
    target: str | None = None
    """The id of a turn, call, summary or row."""
    name: str = ""
    """The name of a command, table or fact."""
    text: str = ""
    said: str = ""
    values: dict[str, Any] = Field(default_factory=dict)
    turns: list[str] = Field(default_factory=list)
    verb: Literal["insert", "update", "delete"] = "update"
    yes: bool = False


async def answer(slots: Slots, recorder: Recorder, request: InspectorRequest) -> Any:
    """Answers one request. Recorded data comes from memory, since reading a slot's log could hold up its writes."""
    record = recorder.records.get((request.slot, request.target or ""))
    in_a_slot = ChainMap(_IN_A_SLOT, *installed.provided("inspector", "ACTIONS"))
    match request.op:
        case "overview":
            recent = [record.slot for record in reversed(recorder.records.values())]
            return {
                "slots": list(dict.fromkeys([*recent, *(slot.name for slot in slots.open)]))[:_MOST_SLOTS],
                "turns": [views.heading(r) for r in reversed(recorder.records.values()) if r.slot == request.slot],
                "problems": list(recorder.problems),
                "restart_for": recorder.restart_for,
                "epoch": slot.log.feed.epoch if (slot := slots.find(request.slot)) else None,
            }
        case "slots":
            return (await asyncio.to_thread(slots.runtime.store.slots))[:_MOST_SLOTS]
        case "points":
            return list(recorder.points)
        case op if op not in ("turn", "scenario", "ended", *in_a_slot):
            raise BridgeError("unknown_type", f"The inspector has no {op[:64]!r}.")
    async with slots.use(request.slot) as used:
        if request.op == "ended":
            return await recorder.wait_until(lambda: not _is_open(used, request.target))
        if request.op in in_a_slot:
            return await in_a_slot[request.op](used, request)
        if request.op == "turn":
            return await _turn(used, request, record)
        return await _scenario(used, request, recorder.seen(used.name, request.target or ""))


def _saved(index: Index, slot: str, turn: str) -> Record:
    return Record(slot, turn, list(capture.turn_entries(index, turn)))


async def _turn(slot: Slot, request: InspectorRequest, record: Record | None) -> Any:
    record = record or await slot.log.journal.read(partial(_saved, slot=slot.name, turn=request.target or ""))
    detail = views.detail(record)
    for about_turn in installed.provided("inspector", "about_turn") if record.entries else ():
        detail |= await about_turn(slot, record.entries[0])
    return detail


async def _earlier(slot: Slot, request: InspectorRequest) -> Any:
    def page(index: Index) -> list[views.Json]:
        openers = list(islice(capture.openers(index, request.target), _PAGE))
        return [views.heading(_saved(index, slot.name, opener["group"])) for opener in openers]

    turns = await slot.log.journal.read(page)
    return {"turns": turns, "more": len(turns) == _PAGE}


async def _places(slot: Slot, request: InspectorRequest) -> Any:
    """Returns, for each turn, whether it is on the current branch. A turn that was erased is left out."""
    head = slot.log.journal.head

    def find(index: Index) -> dict[str, bool]:
        path = index.path(head)
        known = (turn for turn in request.turns if queries.in_group(index, turn))
        # An event outlasts a retry, but the reply that made it a turn does not.
        shown = {turn: [entry["kind"] for entry in queries.grouped(index, path, [turn])] for turn in known}
        return {turn: bool({*kinds} - {"event", "result"}) for turn, kinds in shown.items()}

    return await slot.log.journal.read(find)


def _is_open(slot: Slot, turn: str | None) -> bool:
    state = slot.log.state
    return turn in [each["group"] for each in state.turns.values()] + [each["group"] for each in state.waiting]


async def _scenario(slot: Slot, request: InspectorRequest, seen: capture.Seen) -> Any:
    log, specs = slot.log, slot.clients.game_specs()
    return await log.journal.read(
        lambda index: capture.capture(index, request.target or "", log.runtime.config, specs, log.locale, seen)
    )


def _speaker(slot: Slot, request: InspectorRequest) -> str | None:
    members = slot.log.contacts[request.contact].members
    return request.speaker if request.speaker in members else next(iter(members), None)


async def _commands(slot: Slot, request: InspectorRequest) -> Any:
    clients, packs = slot.clients, slot.log.runtime.packs.commands
    speaker = _speaker(slot, request) or request.contact
    rules = slot.catalog.rule_context(speaker)
    return {
        "contacts": slot.log.contacts.listed(slot.log.state.threads),
        "members": slot.log.contacts[request.contact].members,
        "facts": _facts(slot, speaker),
        "commands": [
            spec.model_dump()
            | {"home": "game" if clients.owner(spec.name) else "pack" if spec.name in packs else "bridge"}
            | {"hidden": rules.hides(spec)}
            for spec in slot.catalog.of(speaker, locked=True).specs
        ],
    }


async def _reply(slot: Slot, request: InspectorRequest) -> Any:
    if not request.text.strip():
        raise BridgeError("empty_text", "The reply is empty.")
    check_length(slot.log.runtime, request.text)
    check_length(slot.log.runtime, request.said)
    async with slot.log.transaction():
        return slot.scheduler.add_typed_reply(
            request.contact, request.text, request.said.strip() or None, _speaker(slot, request)
        )


async def _run(slot: Slot, request: InspectorRequest) -> Any:
    """Runs a command as a tag in a typed reply, so that it takes the same path as a model's call."""
    return await _reply(slot, request.model_copy(update={"text": spell(request.name, request.values, "tag")}))


async def _confirm(slot: Slot, request: InspectorRequest) -> Any:
    async with slot.log.locked():
        return slot.scheduler.confirm(request.target or "", request.yes)


async def _stop(slot: Slot, request: InspectorRequest) -> None:
    async with slot.log.locked():
        slot.scheduler.stop(request.target or "")


def _facts(slot: Slot, contact: str) -> list[views.Json]:
    facts, hidden = slot.log.state.facts_for(contact)
    return [{"key": key, "value": value, "hidden": key in hidden} for key, value in facts.items()]


async def _memory(slot: Slot, request: InspectorRequest) -> Any:
    found = {
        "contacts": slot.log.contacts.listed(slot.log.state.threads),
        "contact": request.contact,
        "facts": _facts(slot, request.contact),
        "state": slot.log.state.pack,
        "game_time": slot.log.state.game_time,
    }
    for about_contact in installed.provided("inspector", "about_contact"):
        found |= about_contact(slot, request.contact)
    return found


async def _set_fact(slot: Slot, request: InspectorRequest) -> str:
    """Changes a fact where the contact now finds it; a new one is shared. Returns the value as it was read."""
    name, text = request.name.strip(), request.text.strip()
    if not name:
        raise BridgeError("bad_frame", "The fact needs a name.")
    try:
        value = orjson.loads(text.lower() if text.lower() in ("true", "false") else text or "null")
    except orjson.JSONDecodeError:
        value = text
    async with slot.log.transaction():
        state, contact = slot.log.state, _speaker(slot, request) or request.contact
        entry = Facts(kind="facts", values={name: value}, hidden=request.yes)
        if name == CLOCK and CLOCK not in state.facts_for(contact)[0] and type(value) in (str, int, float):
            entry = Facts(kind="facts", values={}, game_time=value)
        elif name in state.facts.get(contact, {}):
            entry["contact"] = contact
        slot.log.commit(entry)
        slot.scheduler.advance()
    return orjson.dumps(value).decode()


_IN_A_SLOT: dict[str, Callable[[Slot, InspectorRequest], Awaitable[Any]]] = {
    "earlier": _earlier,
    "places": _places,
    "commands": _commands,
    "reply": _reply,
    "run": _run,
    "confirm": _confirm,
    "stop": _stop,
    "memory": _memory,
    "fact": _set_fact,
}
