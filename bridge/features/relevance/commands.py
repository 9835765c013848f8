"""Chooses the commands that a request offers."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from bridge.commands.coerce import properties
from bridge.commands.registry import Registry, look_up_command
from bridge.commands.schemas import resolve
from bridge.commands.teaching import listing
from bridge.config.model import CommandFormat
from bridge.prompt.notes import clip
from bridge.protocol.shapes import CommandSpec
from bridge.providers.tokens import count_text
from bridge.retrieval.collection import Collection, Document, spaced
from bridge.retrieval.query import Query

FIND_COMMANDS = look_up_command(
    "findCommands", "Load commands that you need but do not have yet.", "Their names, or words for what they do."
)
MOST_COMMANDS = 128
"""DeepSeek and OpenAI refuse a request with more tools."""

_NEEDED = 5
_NEEDED_SHARE = 0.5
_DESCRIPTION_TOKENS = 60


@dataclass(frozen=True, slots=True)
class _Command:
    spec: CommandSpec
    """As it is offered, which is without its details if it is very large."""
    tokens: int


def tokens_of(spec: CommandSpec, format: CommandFormat) -> int:
    return count_text(listing(spec, format)) + 2


@functools.lru_cache(maxsize=64)
def total_tokens(registry: Registry, format: CommandFormat) -> int:
    return sum(tokens_of(spec, format) for spec in registry.specs)


class CommandChooser:
    """Serves one contact for as long as its commands and their budget stay the same."""

    def __init__(self, specs: Sequence[CommandSpec], format: CommandFormat, budget: int) -> None:
        self._commands = [_command(spec, format, budget) for spec in specs]
        self.index = Collection(map(_document, specs))
        self._places = {spec.name: place for place, spec in enumerate(specs)}
        self._names_tokens = min(count_text(", ".join(self._places)), budget // 5)
        self._room = budget - self._names_tokens - tokens_of(FIND_COMMANDS, format)
        self._chosen: list[int] = []
        self._offered: tuple[CommandSpec, ...] = ()

    def find(self, query: Query) -> list[str]:
        return [found.group for found in self.index.search(query).passages[:_NEEDED]]

    def choose(self, wanted: Query, loaded: Sequence[str], used: Iterable[str], most: int) -> Sequence[CommandSpec]:
        """`loaded` names what the model has asked for in this turn, and `used` what it has called lately.

        Commands stand at the start of a prompt, so any change loses the vendor's cache. The last choice therefore
        stays for as long as it holds the best matches.
        """
        found = self.index.search(wanted)
        ranked = self._among(each.group for each in found.passages)
        best = ranked[: sum(score >= _NEEDED_SHARE * found.scores[0] for score in found.scores[:_NEEDED])]
        needed = self._fitting([*self._among(loaded), *best], most)
        if not self._offered or not set(needed) <= set(self._chosen):
            recent = self._among(used)[:_NEEDED]
            self._chosen = self._fitting([*needed, *recent, *ranked, *self._chosen, *self._places.values()], most)
            others = ", ".join(name for name, place in self._places.items() if place not in self._chosen)
            listed = clip(others, self._names_tokens)
            listed = listed if listed == others else f"{listed.rpartition(', ')[0]} and more"
            description = f"{FIND_COMMANDS.description} These exist: {listed}"
            look_up = [FIND_COMMANDS.model_copy(update={"description": description})] if others else []
            self._offered = (*look_up, *(self._commands[place].spec for place in self._chosen))
        return self._offered

    def _among(self, names: Iterable[str]) -> list[int]:
        return [self._places[name] for name in names if name in self._places]

    def _fitting(self, places: list[int], most: int) -> list[int]:
        taken, left = list[int](), self._room
        for place in dict.fromkeys(places):
            if self._commands[place].tokens <= left and len(taken) < most - 1:
                taken.append(place)
                left -= self._commands[place].tokens
        return taken


def _document(spec: CommandSpec) -> Document:
    names, details = ", ".join([spec.name, *spec.aliases]), " ".join(_texts(spec.parameters))
    return Document(spec.name, spaced(f"{names}: {spec.description} {details}"))


def _command(spec: CommandSpec, format: CommandFormat, budget: int) -> _Command:
    if (tokens := tokens_of(spec, format)) > budget // 3:
        spec = _outline(spec)
        tokens = tokens_of(spec, format)
    return _Command(spec, tokens)


def _outline(spec: CommandSpec) -> CommandSpec:
    """Keeps the names and types of the arguments. A call is still checked against the whole schema."""
    root = spec.parameters
    types = {name: resolve(member, root).get("type") for name, member in properties(root, root).items()}
    members = {name: {"type": kind} if kind else {} for name, kind in types.items()}
    parameters = {"type": "object", "properties": members, "required": root.get("required", [])}
    return spec.model_copy(
        update={"description": clip(spec.description, _DESCRIPTION_TOKENS), "parameters": parameters}
    )


def _texts(schema: Any) -> Iterator[str]:
    """Yields a schema's names, descriptions and choices."""
    if isinstance(schema, dict):
        if isinstance(schema.get("properties"), dict):
            yield from schema["properties"]
        schema = [value for key, value in schema.items() if key != "type" or not isinstance(value, str)]
    if isinstance(schema, list):
        for value in schema:
            yield from _texts(value)
    elif isinstance(schema, str):
        yield schema
