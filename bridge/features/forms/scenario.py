"""Tells a scenario which form is open."""

from bridge.engine.slot import Slot
from bridge.features.forms.answers import questions_in
from bridge.features.forms.entries import State
from bridge.testing.played import Played


async def observe(slot: Slot, contact: str, commits: object, played: Played) -> None:
    if form := slot.log.state.of(State).open.get(contact):
        played.asks = [each["key"] for each in questions_in(form["fields"])]
