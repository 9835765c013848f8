"""Tells the inspector why each cue fired in a turn or did not."""

from collections.abc import Mapping
from typing import Any, cast

from bridge.commands.values import dump
from bridge.engine.slot import Slot
from bridge.features.cues.config import Cue
from bridge.features.cues.entries import Cued
from bridge.features.cues.listening import cues_by_key, rules_for, why_deaf
from bridge.features.cues.queries import entries_of
from bridge.protocol.conditions import alternatives
from bridge.retrieval.phrases import is_said
from bridge.storage import queries
from bridge.storage.schema import Say
from bridge.storage.state import State


async def about_turn(slot: Slot, opener: Mapping[str, Any]) -> dict[str, Any]:
    """The log holds only what fired and what was asked. The rest follows from the facts then, and the config now."""
    if opener["kind"] != "say" or not (cues := cues_by_key(slot.log.runtime.config)):
        return {}
    said = cast(Say, opener)
    state, entries = await slot.log.journal.read(
        lambda index: (queries.state_at(index, said["id"]), entries_of(index, said["group"]))
    )
    rules, rows = rules_for(state, said["contact"], {}), []
    for key, cue in cues.items():
        facts = {name: dump(rules.fact(name)) for each in alternatives(cue.when) for name in each}
        rows.append(cue.model_dump(exclude_defaults=True) | {"facts": facts} | _verdict(key, cue, said, state, entries))
    changed = [[name, dump(each["was"][name]), dump(now)] for each in entries for name, now in each["now"].items()]
    return {"cues": rows, "cued_facts": changed}


def _verdict(key: str, cue: Cue, said: Say, state: State, entries: list[Cued]) -> dict[str, str]:
    for entry in entries:
        if key in entry["fired"]:
            return {"why": "fired"}
        if key in entry.get("asked", ()):
            why = "late" if key in entry.get("late", ()) else "not_meant"
            return {"why": "failed", "error": entry["error"]} if "error" in entry else {"why": why}
    unsaid = cue.says and not any(is_said(phrase, said["text"]) for phrase in cue.says)
    return {"why": why_deaf(key, cue, said, state) or ("not_said" if unsaid else "unchecked")}
