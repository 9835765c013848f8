"""Holds what the player has entered into the forms of one bubble, and checks it before it is sent."""

from __future__ import annotations

import math
from collections.abc import Iterator

from .frames import Frame
from .words import Words


class BadAnswer(Exception):
    """Its words are a sentence for the player."""


class Form:
    def __init__(self, bubble: Frame) -> None:
        self.bubble_id = bubble["id"]
        self.texts: dict[str, str] = {}
        """What the player has typed or picked, by key."""
        self.fields: list[Frame] = []
        self.update(bubble)

    def update(self, bubble: Frame) -> None:
        """Takes in the fields that have streamed in since."""
        parts = [part for part in bubble.get("parts") or () if part["type"] == "form" and part["status"] == "open"]
        self.fields = [field for part in parts for field in flatten(part["fields"]) if field["kind"] != "group"]
        for field in self.fields:
            self.texts.setdefault(field["key"], "" if field.get("value") is None else _written(field["value"]))

    def label(self, key: str) -> str:
        return next((field.get("label") or key for field in self.fields if field["key"] == key), key)

    def values(self, words: Words) -> Frame:
        """Returns the answers that are not blank. Raises `BadAnswer`."""
        values: Frame = {}
        for field in self.fields:
            if text := self.texts[field["key"]].strip():
                values[field["key"]] = _number(field, text, words) if field["kind"] == "number" else text
        if not values:
            raise BadAnswer(words("error.blank_form"))
        return values


def flatten(fields: list[Frame]) -> Iterator[Frame]:
    """Yields each field, with a group before its members."""
    for field in fields:
        yield field
        yield from flatten(field.get("fields") or [])


def _number(field: Frame, text: str, words: Words) -> float:
    label, least, most = field.get("label") or field["key"], field.get("min"), field.get("max")
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise BadAnswer(words("number.any", label=label))
    if field.get("integer") and not number.is_integer():
        raise BadAnswer(words("number.whole", label=label))
    if least is not None and number < least:
        raise BadAnswer(words("number.atLeast", label=label, min=_written(least)))
    if most is not None and number > most:
        raise BadAnswer(words("number.atMost", label=label, max=_written(most)))
    return int(number) if number.is_integer() else number


def _written(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
