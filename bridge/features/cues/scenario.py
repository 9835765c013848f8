"""Tells a scenario of the `means` cues, and adds the cues of a saved turn to its scenario."""

from bridge.engine.slot import Slot
from bridge.features.cues.listening import cues_by_key
from bridge.features.cues.queries import entries_of
from bridge.server.inspector.capture import SavedTurn


def statements(slot: Slot) -> list[str]:
    return [cue.means for cue in cues_by_key(slot.log.runtime.config).values() if cue.means]


def capture(turn: SavedTurn) -> None:
    entries, cues = entries_of(turn.index, turn.opener["group"]), cues_by_key(turn.config)
    for judged in (each for each in entries if "asked" in each):
        turn.step["means"] = [cues[key].means for key in judged["fired"] if key in cues and cues[key].means]
    turn.facts |= {name: value for each in entries for name, value in each["now"].items()}
