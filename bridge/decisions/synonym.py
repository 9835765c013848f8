"""Asks whether a picked word is another name for one of an argument's listed values.

A model that translates the player's message writes "emergency kit" where the list has `medkit`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from bridge.commands.coerce import branches, listed, properties
from bridge.commands.values import dump
from bridge.decisions.case import closed_object, few_shot
from bridge.prompt.answers import BadAnswer, json_in
from bridge.protocol.shapes import CommandSpec
from bridge.providers.types import Message, Prompt

_WORD_CHARS = 64
_TASK = (
    "Say which of the listed values is another name for the word, in JSON. "
    "If it is a different thing from all of them, answer null."
)
_DRINKS, _PLACES = ["tea", "ale", "milk"], ["cellar", "yard"]
_CASES = [("beer", _DRINKS, "ale"), ("wine", _DRINKS, None), ("attic", _PLACES, None), ("地下室", _PLACES, "cellar")]


def unlisted(spec: CommandSpec, args: Mapping[str, Any]) -> Iterator[tuple[str, list[str]]]:
    """Yields each argument whose word is not in its list, with that list. A number has no other name."""
    for name, member in properties(spec.parameters, spec.parameters).items():
        options = (value for each in branches(member, spec.parameters) for value in each.get("enum", ()))
        values, word = [value for value in options if isinstance(value, str)], args.get(name)
        is_word = isinstance(word, str) and 0 < len(word) <= _WORD_CHARS and not any(map(str.isnumeric, word))
        if values and is_word and not listed(word, values):
            yield name, values


def prompt(word: str, values: list[str], bound: int) -> Prompt:
    examples = [(_case(each, options), dump({"same": same})) for each, options, same in _CASES]
    asked = few_shot([Message("system", _TASK)], examples, [], [], _case(word, values), bound)
    return replace(asked, schema=closed_object(same={"enum": [*values, None]}))


def read(answer: str, values: list[str]) -> str | None:
    try:
        return same if (same := json_in(answer)["same"]) in values else None
    except (BadAnswer, LookupError, TypeError):
        return None


def _case(word: str, values: list[str]) -> str:
    return f"Word: {dump(word)}\nValues: {dump(values)}"
