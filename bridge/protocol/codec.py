"""Turns a WebSocket message into a checked frame, or says what is wrong with it."""

import difflib
import json
import math
import re
from collections.abc import Mapping
from typing import Any

import msgpack
import orjson
from pydantic import ValidationError

from bridge.errors import BridgeError
from bridge.protocol.requests import CLIENT_FRAMES
from bridge.protocol.shapes import Shape

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")
_WHOLE_NUMBERS = frozenset(
    {"protocol", "seq", "limit", "index", "count", "max_uses", "max_per_turn", "max_frame_bytes"}
)


class BadFrame(BridgeError):
    def __init__(self, code: str, message: str, frame: Any = None) -> None:
        super().__init__(code, message)
        request = frame.get("id") if isinstance(frame, dict) else None
        readable = isinstance(request, str) and len(request) <= 128 and not _SURROGATE.search(request)
        self.request: str | None = request if readable else None


def encode(frame: Mapping[str, Any], binary: bool) -> bytes:
    return msgpack.packb(frame) if binary else orjson.dumps(frame)


def is_msgpack(message: str | bytes) -> bool:
    """Some engines can send only binary messages, so one that starts as a JSON object does is JSON."""
    return isinstance(message, bytes) and not _JSON_START.match(message)


def decode(message: str | bytes, max_bytes: int, nesting: int) -> Shape:
    """Decodes a message of JSON or MessagePack. Raises `BadFrame`."""
    size = len(message if isinstance(message, bytes) else message.encode(errors="replace"))
    if isinstance(message, bytes) and not is_msgpack(message):
        message = message.rstrip(b"\0").decode(errors="surrogateescape")  # Such an engine may add the NUL of C.
    if size > max_bytes:
        message_text = f"The frame has {size} bytes, and limits.frame_bytes is {max_bytes}."
        raise BadFrame("frame_too_large", message_text, {"id": _leading_id(message)})
    frame = _unpack(message) if isinstance(message, bytes) else _parse(message)
    if not isinstance(frame, dict):
        raise BadFrame("bad_frame", "A frame should be an object with a `type`.")
    _check_values(frame, nesting)
    kind = frame.get("type")
    if not isinstance(kind, str):
        raise BadFrame("bad_frame", "The frame has no `type`.", frame)
    if kind not in CLIENT_FRAMES:
        near = difflib.get_close_matches(kind[:40], CLIENT_FRAMES, n=1)
        hint = f" Did you mean {near[0]!r}?" if near else ""
        raise BadFrame("unknown_type", f"There is no frame type {kind[:40]!r}.{hint}", frame)
    try:
        return CLIENT_FRAMES[kind].model_validate(_normalised(frame))
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = ".".join(map(str, (kind, *first["loc"])))[:200]
        code = "bad_command" if first["loc"][:1] == ("commands",) and kind != "contact.set" else "bad_frame"
        raise BadFrame(code, f"{place}: {first['msg']}.", frame) from None


def _normalised(frame: dict[str, Any]) -> dict[str, Any]:
    """Drops null fields and turns whole floats into integers.

    Most serializers write an unset field as null, and some engines have no number but a float.
    """
    kept = {key: value for key, value in frame.items() if value is not None}
    for key in _WHOLE_NUMBERS.intersection(kept):
        if type(kept[key]) is float and kept[key].is_integer() and abs(kept[key]) < 1 << 53:
            kept[key] = int(kept[key])
    if isinstance(kept.get("resume"), dict):
        kept["resume"] = _normalised(kept["resume"])
    if isinstance(kept.get("commands"), list):
        kept["commands"] = [_normalised(spec) if isinstance(spec, dict) else spec for spec in kept["commands"]]
    return kept


def _parse(message: str) -> Any:
    message = message.removeprefix("\ufeff")
    try:
        return orjson.loads(message)
    except orjson.JSONDecodeError as error:
        fault = f"{error.msg} at character {error.pos}"
    try:
        # This reader takes half a surrogate pair and NaN, so that the error can name the field and the request.
        return json.loads(message)
    except RecursionError:
        raise BadFrame("too_deep", "The frame is nested too deeply.", {"id": _leading_id(message)}) from None
    except ValueError:
        raise BadFrame("bad_frame", f"The frame is not JSON: {fault}.", {"id": _leading_id(message)}) from None


def _unpack(message: bytes) -> Any:
    try:
        return msgpack.unpackb(message, unicode_errors="surrogateescape")
    except msgpack.StackError:
        raise BadFrame("too_deep", "The frame is nested too deeply.", {"id": _leading_id(message)}) from None
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        fault = f"The binary frame is neither JSON nor MessagePack ({type(error).__name__})."
        raise BadFrame("bad_frame", fault, {"id": _leading_id(message)}) from None


def _leading_id(message: str | bytes) -> str | None:
    """Returns the id of a frame that is not worth parsing, if it stands near the start."""
    if isinstance(message, str):
        found = re.match(r'\s*\{(?:\s*"\w+"\s*:\s*"[^"\\]*"\s*,)*?\s*"id"\s*:\s*"([^"\\]*)"', message[:512])
        return found[1] if found else None
    start = message.find(b"\xa2id", 0, 512)
    unpacker = msgpack.Unpacker()
    unpacker.feed(message[start + 3 : start + 520] if start >= 0 else b"")
    try:
        found_id = unpacker.unpack()
    except (ValueError, TypeError, msgpack.UnpackException):
        return None
    return found_id if isinstance(found_id, str) else None


def _check_values(frame: dict[str, Any], nesting: int) -> None:
    """Refuses whatever could not be saved as JSON, or sent on in either encoding."""
    for key, top in frame.items():
        place = _SURROGATE.sub("?", str(key))[:40]
        level: list[Any] = [key, top]
        for _ in range(nesting):
            deeper: list[Any] = []
            nested = False
            for value in level:
                if type(value) is dict:
                    if not all(type(name) is str for name in value):
                        raise BadFrame("bad_frame", f"{place}: the keys of an object should be text.", frame)
                    deeper += (*value, *value.values())
                elif type(value) is list:
                    deeper += value
                elif fault := _fault(value):
                    raise BadFrame("bad_frame", f"{place}: {fault}.", frame)
                nested = nested or type(value) in (dict, list)
            if not nested:
                break
            level = deeper
        else:
            raise BadFrame("too_deep", f"{place}: nested more than {nesting} deep (limits.nesting).", frame)


def _fault(value: Any) -> str | None:
    if type(value) is str:
        broken = not value.isascii() and _SURROGATE.search(value)
        return "holds half a surrogate pair or bad UTF-8; cut text between whole characters" if broken else None
    if type(value) is float:
        return None if math.isfinite(value) else "holds NaN or infinity, which JSON cannot save"
    if type(value) is int:
        return None if -(1 << 63) <= value < 1 << 64 else "holds a whole number of more than 64 bits"
    return None if value is None or type(value) is bool else "holds binary data, which JSON cannot save"
