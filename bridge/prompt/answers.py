"""Reads a model's reply as a value that fits a JSON Schema, or says what is wrong with it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import orjson

from bridge.commands.coerce import Mismatch, branches, coerce
from bridge.commands.schemas import Schema, first_error, schema_fault
from bridge.commands.values import Parser, Unreadable, read_value, whole
from bridge.errors import BridgeError
from bridge.prompt.notes import shorten, without_reasoning

KEY = "answer"
"""Vendors' JSON modes write objects only, so any other value is asked for under this key."""

_DEFINITIONS = ("$defs", "definitions")
_OPENER = re.compile(r'[{｛]|\[(?=\s*[{｛"])')
_FENCE = re.compile(r"\A```\w*|```\Z")


class BadAnswer(Exception):
    """Its text tells the model what is wrong."""


@dataclass(frozen=True, slots=True)
class AnswerSchema:
    wanted: Schema
    """What the game is promised."""
    asked: Schema
    """What the model is asked for. It always describes an object."""

    @classmethod
    def of(cls, wanted: Schema) -> "AnswerSchema":
        """Raises `bad_frame` for a schema that cannot be used."""
        asked = wanted if wanted.get("type") == "object" else _wrapped(wanted)
        if fault := schema_fault(asked):
            fault = fault.replace(f"properties.{KEY}.", "") if asked is not wanted else fault
            raise BridgeError("bad_frame", f"generate.schema: {fault}.")
        return cls(wanted, asked)

    def read(self, reply: str) -> Any:
        *others, value = _values_in(reply)
        schema = self.wanted
        holds_list = isinstance(value, dict) and any(isinstance(each, list) for each in value.values())
        holds_list |= any(branch.get("type") == "array" for branch in branches(schema, schema))
        if holds_list and any(each != value for each in others):
            raise BadAnswer("It is in several pieces. Write one list that holds every item.")
        if self.asked is not schema and isinstance(value, dict) and KEY in value:
            value = value[KEY]
        try:
            # At depth 1, an object that declares no properties may have any.
            value = orjson.loads(orjson.dumps(coerce(value, schema, schema, depth=1)))
        except Mismatch as error:
            raise BadAnswer(f"It {error}".replace("has no argument", "must not have the key", 1)) from None
        if fault := first_error(value, schema):
            place = ".".join(map(str, fault.absolute_path))
            raise BadAnswer(f"{f'At {place}, ' if place else ''}{shorten(fault.message, 300)}.")
        return value

    def listed_words(self) -> set[str]:
        """Returns the texts of every `enum` and `const` and the keys, which the designer wrote."""

        def words(node: Any, listed: bool) -> Iterator[str]:
            if isinstance(node, dict | list):
                for key, each in node.items() if isinstance(node, dict) else enumerate(node):
                    yield str(key)
                    yield from words(each, listed or key in ("enum", "const"))
            elif listed and isinstance(node, str):
                yield node

        return set(words(self.wanted, False))


def json_in(reply: str) -> Any:
    """Returns the last value in a reply, since prose or drafts may lead."""
    return _values_in(reply)[-1]


def _values_in(reply: str) -> list[Any]:
    text = _FENCE.sub("", whole(without_reasoning(reply))).strip()
    parser, values = Parser(text), []
    try:
        if not _OPENER.search(text) or text[0] in '["':
            try:
                return [read_value(text.rstrip(".。"))]
            except Unreadable:
                if not _OPENER.search(text):
                    raise
        while opener := _OPENER.search(text, parser.pos):
            parser.pos = opener.start()
            values.append(parser.value(0, in_json=True))
    except Unreadable as error:
        raise BadAnswer(f"It is not JSON: {error}.") from None
    return values


def _wrapped(schema: Schema) -> Schema:
    inner = {key: value for key, value in _moved(schema).items() if key not in ("$schema", "$id")}
    shared = {key: inner.pop(key) for key in _DEFINITIONS if key in inner}
    return {"type": "object", "properties": {KEY: inner}, "required": [KEY], "additionalProperties": False, **shared}


def _moved(node: Any) -> Any:
    """Returns a copy whose references still hold once the schema lies under `KEY`."""
    if isinstance(node, list):
        return [_moved(item) for item in node]
    if not isinstance(node, dict):
        return node
    copy, target = {key: _moved(value) for key, value in node.items()}, node.get("$ref")
    if isinstance(target, str) and target.startswith("#") and not target[2:].startswith(_DEFINITIONS):
        copy["$ref"] = f"#/properties/{KEY}{target[1:]}"
    return copy
