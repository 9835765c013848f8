"""Chooses the facts that a request holds."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import orjson

from bridge.commands.registry import look_up_command
from bridge.prompt.notes import plain
from bridge.providers.tokens import count_text
from bridge.retrieval.collection import Collection, Document, spaced
from bridge.retrieval.query import Query, query_for

FIND_FACTS = look_up_command(
    "findFacts",
    "Look up facts about the game that are not among those shown.",
    "Words in the language of the facts' names.",
)

_WHOLE_CHARS = 400
"""A longer value is split into parts, which are chosen one by one."""
_CHANGED_SHARE = 3


@dataclass(frozen=True, slots=True)
class _Fact:
    name: str
    value: Any
    tokens: int
    document: Document
    changed: int
    """The number of the update that first saw this value."""


def fits(facts: Mapping[str, Any], budget: int) -> bool:
    text = orjson.dumps(facts).decode()
    return len(text) <= 8 * budget and count_text(text) <= budget


class FactChooser:
    """Serves one contact, and analyses only the facts that have changed since its last request."""

    def __init__(self) -> None:
        self._facts: dict[str, _Fact] = {}
        self._updates = 0
        self._documents: list[Document] = []
        self._index = Collection(())

    def update(self, facts: Mapping[str, Any]) -> None:
        self._updates += 1
        parts = (part for name, value in facts.items() for part in _parts(name, value))
        self._facts = {name: self._fact(name, value) for name, value in parts}
        if (documents := [fact.document for fact in self._facts.values()]) != self._documents:
            self._documents, self._index = documents, Collection(documents)

    def find(self, query: Query, budget: int) -> dict[str, Any]:
        return {fact.name: fact.value for fact in _fitting(self._matching(query, budget), budget)}

    def choose(self, wanted: Query, own: Iterable[str], budget: int) -> dict[str, Any]:
        """Up to a third goes to the contact's `own` facts and the latest changes, and the rest to the best matches."""
        facts = self._facts
        newest = sorted(facts.values(), key=lambda fact: -fact.changed)
        changed = (fact for fact in newest if fact.changed > newest[-1].changed)
        first = _fitting([*(facts[name] for name in own if name in facts), *changed], budget // _CHANGED_SHARE)
        chosen = {fact.name for fact in _fitting([*first, *self._matching(wanted, budget), *newest], budget)}
        return {name: fact.value for name, fact in facts.items() if name in chosen}

    def _matching(self, wanted: Query, budget: int) -> list[_Fact]:
        return [self._facts[found.group] for found in self._index.search(wanted, budget).passages]

    def _fact(self, name: str, value: Any) -> _Fact:
        if (known := self._facts.get(name)) and orjson.dumps(known.value) == orjson.dumps(value):
            return known
        tokens = count_text(orjson.dumps({name: value}).decode()[1:]) + 1
        # A number that has changed is left out, or a counter would have the index built again for each turn.
        words = "" if known and isinstance(value, int | float) else plain(value)
        return _Fact(name, value, tokens, Document(name, spaced(f"{name}: {words}")), self._updates)


def relevant(facts: Mapping[str, Any], about: str, budget: int) -> Mapping[str, Any]:
    """Chooses the facts for a request outside a turn."""
    if fits(facts, budget):
        return facts
    chooser = FactChooser()
    chooser.update(facts)
    return chooser.choose(query_for(spaced(about), whole=True), (), budget)


def _fitting(facts: Iterable[_Fact], budget: int) -> list[_Fact]:
    taken: dict[str, _Fact] = {}
    for fact in facts:
        if fact.tokens <= budget and fact.name not in taken:
            taken[fact.name] = fact
            budget -= fact.tokens
    return list(taken.values())


def _parts(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Names the parts of a large value with dots, as conditions do: `inventory.rope`."""
    if not isinstance(value, str | list | dict) or len(plain(value)) <= _WHOLE_CHARS:
        yield name, value
        return
    if isinstance(value, str):
        value = [value[start : start + _WHOLE_CHARS] for start in range(0, len(value), _WHOLE_CHARS)]
    for key, member in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _parts(f"{name}.{key}", member)
