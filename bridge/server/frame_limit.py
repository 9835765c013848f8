"""Keeps frames within the `max_frame_bytes` of a client whose socket cannot take larger ones."""

from collections import Counter
from collections.abc import Callable
from typing import Any, cast

from bridge.errors import BridgeError
from bridge.protocol.outgoing import Bubble, Error, Frame, Part

Size = Callable[[Any], int]

_SHOWN = frozenset({"text", "label", "title", "header", "caption", "summary", "args", "value", "values"})
"""The fields whose texts may be cut."""


def within(frame: Frame, most: int, size: Size) -> list[Frame]:
    """Returns what to send in place of a frame. Raises `frame_too_large` if there is no such thing."""
    if size(frame) <= most:
        return [frame]
    smaller: Any = dict(frame)
    if frame["type"] == "bubble.delta" and (half := len(frame["text"]) // 2):
        halves = (frame["text"][:half], frame["text"][half:])
        return [each for text in halves for each in within(frame | {"text": text}, most, size)]
    if "turns" in frame:
        smaller["turns"] = _cut(smaller["turns"], most // 4, size)
    if frame["type"] == "bubble.add" or frame["type"] == "bubble.update":
        smaller["bubble"] = _shortened(frame["bubble"], most - size({**frame, "bubble": {}}), size)
    elif "bubbles" in frame:
        smaller |= {"bubbles": [], "more": True} if frame["type"] == "ok" else {"bubbles": []}
        room = most - size(smaller) - 8  # A long list has a longer header in MessagePack.
        smaller["bubbles"] = _newest(cast(Any, frame)["bubbles"], room, size, by_thread=frame["type"] == "snapshot")
    smaller.pop("words", None)
    if size(smaller) <= most:
        return [smaller]
    error = f"This {frame['type']} has {size(frame)} bytes, and hello.max_frame_bytes is {most}."
    if frame["type"] == "ok" or frame["type"] == "error":
        return [
            Error(type="error", id=frame["id"], code=smaller.get("code", "frame_too_large"), message=error, retry=False)
        ]
    raise BridgeError("frame_too_large", error)


def _newest(bubbles: list[Bubble], room: int, size: Size, *, by_thread: bool) -> list[Bubble]:
    """With `by_thread`, what awaits an answer comes first, and each thread keeps one bubble before any keeps two."""
    ages, seen = {}, Counter[str]()
    for at in reversed(range(len(bubbles))):
        thread = bubbles[at]["contact"] if by_thread else ""
        ages[at], seen[thread] = seen[thread], seen[thread] + 1
    kept, share = {}, room // len(seen or " ")
    asking = {at for at in ages if by_thread and _questions(bubbles[at])}
    for at in sorted(ages, key=lambda at: (at not in asking, ages[at])):
        bubble = bubbles[at] if ages[at] and at not in asking else _shortened(bubbles[at], share - 1, size)
        if (room := room - size(bubble) - 1) < 0:
            break
        kept[at] = bubble
    return [kept[at] for at in sorted(kept)]


def _shortened(bubble: Bubble, room: int, size: Size) -> Bubble:
    if size(bubble) <= room:
        return bubble
    short: Bubble = _cut(bubble | {"shortened": True}, room, size)
    if size(short) <= room or "parts" not in bubble:
        return short
    bare: Any = {key: value for key, value in bubble.items() if key != "parts"}
    if questions := _questions(bubble):  # The turn would otherwise wait for ever.
        bare["parts"] = [{"type": "text", "text": bubble["text"]}, *questions]
    return cast(Bubble, _cut(bare | {"shortened": True}, room, size))


def _questions(bubble: Bubble) -> list[Part]:
    return [part for part in bubble.get("parts", ()) if part.get("status") in ("confirm", "open")]


def _cut(value: Any, room: int, size: Size) -> Any:
    """Cuts the longest texts in a value, ever shorter, until it fits or they are down to a few words."""
    chars = room
    while size(value) > room and chars > 32:
        value = _clipped(value, chars := chars * 3 // 4)
    return value


def _clipped(value: Any, chars: int, shown: bool = False) -> Any:
    if isinstance(value, dict):
        return {key: _clipped(value[key], chars, shown or key in _SHOWN) for key in value if key != "spans"}
    if isinstance(value, list):
        return [_clipped(each, chars, shown) for each in value]
    return f"{value[:chars]}…" if shown and isinstance(value, str) and len(value) > chars + 1 else value
