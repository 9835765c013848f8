"""Gathers what a playtest must know of a project before it plays: its cast, commands, phrases and world."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from bridge.config.text import read_text
from bridge.errors import BridgeError
from bridge.features.story.book import Book, read_book
from bridge.features.story.markup import items
from bridge.features.story.playtest.records import Data
from bridge.slot.contacts import Contacts
from bridge.testing.reading import Yaml, from_data, read_value
from bridge.testing.running import Project
from bridge.testing.scenario import Scenario, World


@dataclass(frozen=True, slots=True)
class Survey:
    project: Project
    book: Book | None
    contacts: Contacts
    world: Data
    """As a scenario has it, with the stand-ins."""
    stand_ins: list[str]
    """The story's external functions that neither a pack nor the world has."""
    commands: list[str]
    """Those of the packs and the world."""
    has_packs: bool

    @property
    def cues(self) -> list[Any]:
        return list(getattr(self.project.config, "cues", ()))

    @property
    def cued(self) -> set[str]:
        """The facts that the player's words can change."""
        return {name.partition(".")[0] for cue in self.cues for name in (*cue.set, *cue.add)}

    @property
    def phrases(self) -> list[str]:
        """The `says` phrases of cues and exits, in every language."""
        found = [phrase for cue in self.cues for phrase in cue.says or ()]
        if self.book:
            found += [phrase for each in self.book.written for phrase in self.book.phrases(each.tags)]
        return list(dict.fromkeys(found))

    def secrets(self, contact: str) -> list[Data]:
        if (changed := self.contacts.changes(contact).get("secrets")) is not None:
            return list(changed)
        section = self.project.config.contacts.get(contact)
        return [{"text": each.text, "when": each.when} for each in getattr(section, "secrets", ())]

    def fingerprint(self) -> str:
        """Changes with the settings, the world, and any file that the settings name."""
        settings = self.project.config.model_dump(exclude={"playtest"})
        digest = hashlib.sha256(repr([settings, self.world]).encode())
        named = {*_paths(settings), *(self.book.files if self.book else ())}
        for path in sorted(each for root in named for each in (root, *root.rglob("*"))):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
        return digest.hexdigest()[:16]


async def survey(project: Project, world_file: Path | None) -> Survey:
    world, book = _read_world(world_file) if world_file else {}, read_book(project.config)
    book = book if world.get("story", True) else None
    async with project.open_playthrough(as_world(world | {"story": False})) as playthrough:
        registry, contacts = playthrough.slot.catalog.everything(), playthrough.slot.log.contacts
        contacts = Contacts(
            project.config, {each: changes for each in contacts.ids if (changes := contacts.changes(each))}
        )
    mocks = world.get("game", {})
    unknown = {name: _stand_in(book, name) for name in book.ink.externals if not registry.find(name)} if book else {}
    commands = [spec.name for spec in registry.specs]
    world |= {"game": mocks | unknown} if unknown else {}
    return Survey(project, book, contacts, world, list(unknown), commands, bool({*commands} - {*mocks}))


def as_world(world: Data) -> World:
    return from_data(world, "the world").read(World)


def _read_world(path: Path) -> Data:
    """A whole scenario will do. Its steps are left out."""
    text = read_text(path, "bad_scenario")
    if not isinstance(data := read_value(text, str(path)), dict):
        raise BridgeError("bad_scenario", f"{path}:1: a world has keys such as `game` and `facts`, as a scenario does.")
    Yaml(path, text, next(yaml.compose_all(text, yaml.BaseLoader))).read(Scenario if "steps" in data else World)
    return {key: value for key, value in data.items() if key not in ("name", "offline", "steps", "has_model")}


def _stand_in(book: Book, name: str) -> Data:
    parts = (each for each in book.ink.outline.parts.values() if isinstance(each, dict) and each.get("x()") == name)
    count = max(each.get("exArgs", 0) for each in parts)
    declared = re.search(rf"EXTERNAL\s+{re.escape(name)}\s*\((.*?)\)", "\n".join(book.source.texts.values()))
    names = items(declared[1]) if declared else []
    names = names if len(names) == count else [f"argument{at + 1}" for at in range(count)]
    return {"parameters": {"type": "object", "properties": {each: {} for each in names}}, "repeatable": True}


def _paths(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _paths(each)
