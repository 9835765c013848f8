"""Tells the inspector where the story stands, and why a message took an exit or did not."""

from collections.abc import Mapping
from typing import Any

from bridge.commands.rules import RuleContext
from bridge.engine.slot import Slot
from bridge.features.story.book import Book
from bridge.features.story.entries import State, patched
from bridge.features.story.feature import Story
from bridge.features.story.ink import Choice
from bridge.features.story.markup import Exit, Fault, holds
from bridge.features.story.place import Place
from bridge.features.story.saved_turn import taken_choice
from bridge.features.story.scenario import ending_of
from bridge.retrieval.phrases import is_said
from bridge.server.inspector.capture import entries_after
from bridge.storage import queries
from bridge.storage.entries import message_of
from bridge.storage.index import Index


async def _story(slot: Slot, request: object) -> dict[str, Any] | None:
    narrator = slot.feature(Story).narrator
    if not (scene := await narrator.scene()):
        return None
    step, place = scene.step, scene.place
    try:
        exits = scene.exits() if scene.is_waiting else {}
    except Fault:  # The narrator has it.
        exits = {}
    return {
        "where": scene.book.source.where(step.text, step.knot),
        "line": step.text,
        "goal": place.goal,
        "verdict": place.verdict,
        "talk": place.talk,
        "heard": len(place.heard),
        "exits": [_shown(each) | {"open": at in exits} for at, each in enumerate(step.choices) if scene.is_waiting],
        "ending": None if narrator.fault else ending_of(scene),
        "fault": narrator.fault,
    }


ACTIONS = {"story": _story}


async def about_turn(slot: Slot, opener: Mapping[str, Any]) -> dict[str, Any]:
    if opener["kind"] != "say" or not (book := slot.feature(Story).narrator.book):
        return {}
    try:
        exits = await slot.log.journal.read(lambda index: _exits(index, book, opener))
    except Fault:
        return {}
    return {"exits": exits} if exits else {}


def _exits(index: Index, book: Book, said: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The log holds only where the story went. The rest follows from the facts then, and the story as it is now."""
    state = queries.state_at(index, said["id"])
    saved = state.of(State).place
    place = now = Place.read(saved)
    if not place.told:
        return []
    taken, is_heard = None, False
    for entry in entries_after(index, said["id"]):
        if entry["kind"] in ("say", "fork") or "chosen" in entry or not now.told:
            break
        if entry["kind"] == "facts" and not is_heard:  # A cue's, which come before the exits listen.
            state.apply(entry)  # type: ignore[arg-type]
        elif entry["kind"] == "moved":
            before, now = now, Place.read(saved := patched(saved, entry["changes"]))
            taken, is_heard = taken_choice(book, before, now), True
    rules = RuleContext(*state.facts_for(place.thread), {}, {}, 0, state.game_time)

    def why(choice: Choice) -> str:
        way = Exit.of(choice.tags)
        if taken and taken.then.frames == choice.then.frames:
            return "taken"
        if not holds(way.when, rules.fact):
            return "unmet"
        if not (way.listens or place.verdict):
            return "deaf"
        if not place.talks_in(said["contact"]):
            return "other_thread"
        if way.turns is not None and not (way.says or way.means):
            return "too_soon" if len({*place.heard, message_of(said)}) < way.turns else "passed_over"
        if place.verdict:
            return "not_picked"
        if way.says and not way.means and not any(is_said(phrase, said["text"]) for phrase in way.says):
            return "not_said"
        return "passed_over" if taken else "not_meant"

    return [_shown(choice) | {"why": why(choice)} for choice in book.ink.step(place.cursor, {}).choices]


def _shown(choice: Choice) -> dict[str, Any]:
    return {"text": choice.text, "tags": choice.tags}
