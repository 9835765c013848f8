"""Decides where the result of a call belongs: in its turn, in a later one, or outside the story."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Protocol, cast

import orjson

from bridge.engine.catalog import CommandCatalog
from bridge.engine.reply import Place, place_of
from bridge.errors import BridgeError
from bridge.packs.scope import Outcome
from bridge.protocol.shapes import CommandSpec
from bridge.slot.log import SlotLog
from bridge.slot.queue import enqueue
from bridge.storage import queries, schema
from bridge.storage.entries import extended, new_id, pick
from bridge.storage.schema import CallStage, Did, Entry, Result, Stage, Verdict
from bridge.storage.state import MODEL_FIELDS, WRITES


class WaitingCall(Protocol):
    spec: CommandSpec
    args: dict[str, Any]

    def conclude(self, verdict: Verdict) -> None: ...


class Results:
    def __init__(self, log: SlotLog, catalog: CommandCatalog, on_late: Callable[[str, Verdict], None]) -> None:
        self.waiting: dict[str, WaitingCall] = {}
        """The calls that have been sent, and whose turns still wait for them."""
        self.awaited: dict[str, asyncio.Future[Verdict]] = {}
        """The calls whose result a Python command waits for, however late it comes."""
        self._log = log
        self._catalog = catalog
        self._on_late = on_late

    async def take(self, call: str, outcome: Outcome, source: CallStage = "game", made: Sequence[str] = ()) -> None:
        """Call it with the log locked. `made` lists the calls that the game has carried out for a pack's command.

        Raises `result_too_large` after it has logged the result without its value.
        """
        most = self._log.runtime.config.limits.result_bytes
        size = len(orjson.dumps([outcome.value, outcome.error, outcome.memory_text]))
        too_large = size > most + len("[,null,null]")
        if too_large:
            note = f"(left out: more than {most} bytes)"
            outcome = replace(outcome, value=note if outcome.ok else None, error=note, memory_text=None)
        sent = self._log.journal.ledger.unanswered.get(call)
        if sent and sent["stage"] == source:
            await self._take_in_play(sent, outcome, made)
        else:
            await self._take_after_load(call, outcome, source)
        if too_large:
            raise BridgeError("result_too_large", f"The result has {size} bytes, and limits.result_bytes is {most}.")

    async def _take_in_play(self, sent: Stage, outcome: Outcome, made: Sequence[str]) -> None:
        call, name = sent["call"], sent["name"]
        run = self.waiting.get(call)
        args = run.args if run else _last_args(await self._about(call))
        verdict = await self._reviewed(sent, run.spec if run else None, args, outcome)
        if made and verdict["status"] == "failed":  # Part of it is done, so its use must stay spent.
            verdict["status"] = "unknown"
        elif made:
            verdict["last_call"] = made[-1]
        if outcome.final:
            verdict["final"] = True
        if (awaited := self.awaited.get(call)) and not awaited.done():
            awaited.set_result(verdict)
        if run := self.waiting.get(call):
            run.conclude(verdict)
        elif verdict["status"] != "unknown":
            self._on_late(call, verdict)
            self._log.begin_change()
            place = place_of(sent)
            self._log.commit(result_entry(place, call, name, verdict) | {"late": True})
            place["group"] = new_id()
            did = Did(kind="did", **place, call=call, name=name, args=args, status="ok")
            enqueue(self._log, extended(did, pick(verdict, *MODEL_FIELDS)))

    async def _take_after_load(self, call: str, outcome: Outcome, source: CallStage) -> None:
        """Records the result outside the tree, for a save that was made while the call ran."""
        known = await self._about(call)
        sent = next((entry for entry in known if entry["kind"] == "stage" and entry["stage"] == source), None)
        if sent is None:
            raise BridgeError("unknown_call", f"No call {call!r} was sent to a client of this slot.")
        if not any(entry.get("status") in ("ok", "failed") for entry in known):
            verdict = await self._reviewed(sent, None, _last_args(known), outcome)
            entry = schema.Outcome(kind="outcome", call=call, name=sent["name"], status=verdict["status"])
            self._log.journal.record(extended(entry, verdict))

    async def _about(self, call: str) -> list[Entry]:
        return await self._log.journal.read(partial(queries.about_call, call=call))

    async def _reviewed(self, sent: Stage, spec: CommandSpec | None, args: dict[str, Any], outcome: Outcome) -> Verdict:
        spec, hooks = spec or self._catalog.everything().find(sent["name"]), self._log.runtime.packs.hooks
        if hooks.has("after_command"):
            try:
                scope = self._catalog.scope(sent["contact"], sent.get("speaker"))
                outcome = await hooks.after_command(sent["name"], args, outcome, scope)
            except BridgeError as veto:
                # What the game did cannot be undone, so its status stands and only what it said is withheld.
                outcome = Outcome(outcome.ok and sent["stage"] == "game", error=veto.message)
        return verdict_of(outcome, no_memory=not spec or spec.no_memory)


def result_entry(place: Place, call: str, name: str, verdict: Verdict) -> Result:
    return extended(Result(kind="result", **place, call=call, name=name, status=verdict["status"]), verdict)


def verdict_of(outcome: Outcome, *, no_memory: bool) -> Verdict:
    said = {"value": outcome.value} if outcome.ok else {"error": outcome.error}
    fields = {"status": "ok" if outcome.ok else "failed", **said, "memory_text": outcome.memory_text}
    writes = {key: getattr(outcome, key) for key in WRITES}
    fields |= {key: value for key, value in {**writes, "no_memory": no_memory}.items() if value}
    return cast(Verdict, {key: value for key, value in fields.items() if value is not None})


def _last_args(about: list[Entry]) -> dict[str, Any]:
    return next((entry["args"] for entry in reversed(about) if "args" in entry), {})
