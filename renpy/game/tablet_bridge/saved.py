"""The string that stands for the chat in a save. The bridge's other clients read and write the same."""

from __future__ import annotations

import json
from collections.abc import Iterable

from .frames import Frame, encode

CARRIED = ("event", "post", "state.set", "contact.set", "schedule.cancel")
"""These requests are already true in the game, so they travel with the checkpoint until they are answered."""


def write_saved(checkpoint: str, unanswered: Iterable[Frame]) -> str:
    unsent = [frame for frame in unanswered if frame["type"] in CARRIED and not frame.get("transient")]
    return encode({"tablet": 1, "checkpoint": checkpoint, "unsent": unsent}) if unsent else checkpoint


def read_saved(saved: str) -> tuple[str, list[Frame]]:
    """Returns the checkpoint, and the requests to make after loading it."""
    if not saved.startswith("{"):
        return saved, []
    found = json.loads(saved)
    unsent = found.get("unsent", [])
    for frame in unsent:
        frame["saved_as"] = [frame.pop("id"), *frame.get("saved_as", ())][:64]
        frame.pop("play", None)
    return found["checkpoint"], unsent
