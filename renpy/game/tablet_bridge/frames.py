"""Frames are plain dictionaries, with the fields that the bridge's `docs/frames.md` lists."""

from __future__ import annotations

import enum
import json
import logging
import os
from typing import Any

Frame = dict[str, Any]

logger = logging.getLogger("tablet_bridge")


def new_id() -> str:
    return os.urandom(12).hex()


def encode(value: object) -> str:
    """Returns JSON. A set becomes a list, an enum its name, and any other object its `str`."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=_plain)


def error(code: str, message: str) -> Frame:
    """Returns an error of the client's own, in the shape of the bridge's."""
    return {"type": "error", "code": code, "message": message, "retry": False}


def _plain(value: object) -> object:
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=str)
    return value.name if isinstance(value, enum.Enum) else str(value)
