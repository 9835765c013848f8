"""The string that a game keeps in its save file. Every client of ours reads and writes the same."""

from collections.abc import Iterable, Mapping
from typing import Any

import orjson

from bridge.errors import BridgeError

_CARRIED = ("event", "post", "state.set", "contact.set", "schedule.cancel")

Frame = dict[str, Any]


def write_saved(checkpoint: str, unanswered: Iterable[Mapping[str, Any]]) -> str:
    """What the game has told the bridge travels with the checkpoint until it is answered, since the world has it."""
    unsent = [frame for frame in unanswered if frame["type"] in _CARRIED and not frame.get("transient")]
    saved = {"tablet": 1, "checkpoint": checkpoint, "unsent": unsent}
    return orjson.dumps(saved, default=str, option=orjson.OPT_NON_STR_KEYS).decode() if unsent else checkpoint


def read_saved(saved: str) -> tuple[str, list[Frame]]:
    """Returns the checkpoint, and the requests to make after loading it."""
    if not saved.startswith("{"):
        return saved, []
    try:
        found = orjson.loads(saved)
        return found["checkpoint"], [_again(frame) for frame in found.get("unsent", ()) if frame["type"] in _CARRIED]
    except (ValueError, KeyError, TypeError):
        raise BridgeError("bad_save", "This is not the whole of a string that `checkpoint` returned.") from None


def _again(frame: Frame) -> Frame:
    earlier = [each for each in (frame.get("id"), *(frame.get("saved_as") or ())) if each]
    return {**frame, "id": None, "play": None, "saved_as": earlier[:64]}
