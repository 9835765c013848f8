"""Tells a scenario which waiting messages have arrived, and adds to a saved turn the events that it set off."""

from typing import Any

from bridge.server.inspector.capture import SavedTurn, entries_after, turn_entries
from bridge.storage import queries
from bridge.testing.played import Played


async def observe(slot: object, contact: str, commits: list[list[dict[str, Any]]], played: Played) -> None:
    delivered = (entry for first, *others in commits if first["kind"] == "unscheduled" for entry in others)
    played.arrived = [entry.get("item", entry)["text"] for entry in delivered]


def capture(turn: SavedTurn) -> None:
    for call in turn.calls:  # It grows, since a reply to an event may set off another.
        for waiting in call.get("scheduled", ()):
            event = waiting["item"]
            if "request" in event and (not waiting["when"] or _came_at_once(turn, waiting["request"])):
                has_begun = queries.in_group(turn.index, event["group"])
                turn.add(turn_entries(turn.index, event["group"]) if has_begun else [event])


def _came_at_once(turn: SavedTurn, request: str) -> bool:
    """Returns whether the turns so far met its condition, and not something that the game did later."""
    running = {each.entries[-1].get("id") for each in turn.turns}
    for entry in entries_after(turn.index, turn.opener["id"]):
        if entry["kind"] == "unscheduled" and entry["request"] == request:
            return True
        running.discard(entry["id"])
        if not running:
            break
    return False
