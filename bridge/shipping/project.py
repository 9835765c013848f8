"""Finds the files that a config needs, and copies them beside the sidecar."""

import functools
import hashlib
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import tomlkit
from pydantic import BaseModel
from tomlkit.items import InlineTable

from bridge.config.load import FILE_NAME, read_config
from bridge.config.local import LOCAL
from bridge.config.text import read_text
from bridge.config.toml import key_in, table
from bridge.errors import BridgeError
from bridge.packs.loader import load_packs
from bridge.shipping.notices import LICENCE_NAME, NOTICES
from bridge.storage.held_files import replace_file, retry_if_held

RECORD = ".copied.json"
"""The hash of each file that was copied, so that a later run can tell its own copies from somebody's work."""


class Project:
    """A config and its files. Making one reads and checks everything, and writes nothing."""

    def __init__(self, path: Path, destination: Path) -> None:
        self.config = read_config(path)
        self.files: dict[Path, Path] = {}
        """The source of each file but the config, by its place beside the shipped config."""
        self._home, self._destination = path.parent.resolve(), destination
        self._in_place = path.resolve() == (destination / FILE_NAME).resolve()
        self._text = self._original = read_text(path, "bad_config")
        # Read somewhere else, the config shows which of its paths would still lead to this machine.
        with tempfile.TemporaryDirectory() as scratch:
            elsewhere = Path(scratch).resolve()
            (elsewhere / FILE_NAME).write_text(self._text, encoding="utf-8")
            named = zip(_paths(self.config), _paths(read_config(elsewhere / FILE_NAME)), strict=True)
            for (key, source), (_, moved) in named:
                if not source.exists():
                    raise BridgeError("bad_config", f"{path}: {key}: there is no {source}.")
                self._add(key, source, moved, elsewhere)
        for source in {file.resolve() for file in load_packs(self.config.commands).files} - {*self.files.values()}:
            self._add("a pack's file", source, source, self._home)

    def _add(self, key: str, source: Path, place: Path, root: Path) -> None:
        if place.is_relative_to(root):
            self.files |= {place.relative_to(root) / file.relative_to(source): file for file in self._walk(source)}
            return
        fault = f"{key}: {source} would not move with the game. Keep it under {self._home}, and give a relative path."
        if not self._in_place:
            raise BridgeError("bad_config", fault)
        print(f"warning: {fault}", file=sys.stderr)

    def _walk(self, source: Path) -> Iterator[Path]:
        """Leaves out hidden files, which may hold keys, and what tools leave about."""
        if source.is_file():
            yield source
        for parent, folders, names in os.walk(source, followlinks=True):
            folders[:] = [name for name in folders if self._ships(Path(parent, name))]
            yield from filter(self._ships, (Path(parent, name) for name in names))

    def _ships(self, path: Path) -> bool:
        return not (
            path.name.startswith((".", "~$", "__pycache__", "__MACOSX"))
            or path.suffix == ".meta"
            or path in (self._destination, self._home / FILE_NAME)
            or any((path / name).exists() for name in ("pyvenv.cfg", NOTICES))  # It is a venv or a built sidecar.
        )

    def add_model(self, source: Path) -> None:
        """Adds the local model and any licence beside it, and names it in the shipped config."""
        folder = source.parent.relative_to(self._home) if source.is_relative_to(self._home) else Path("models")
        licences = [path for path in source.parent.iterdir() if LICENCE_NAME.match(path.name) and path.is_file()]
        self.add_files({folder / path.name: path for path in [source, *filter(self._ships, licences)]})
        self.set_key(("providers", LOCAL), "model", (folder / source.name).as_posix())

    def add_files(self, files: dict[Path, Path]) -> None:
        """Adds a model's files, by their places beside the shipped config."""
        self.files |= files
        if not any(LICENCE_NAME.match(place.name) for place in files):
            source = next(iter(files.values()))
            print(f"warning: no LICENSE file is beside {source}. Ship the model's licence too.", file=sys.stderr)

    def set_key(self, tables: tuple[str, ...], key: str, value: str) -> None:
        """Changes the shipped config."""
        document = tomlkit.parse(self._text)
        outer = key_in(document, tables[0])
        holder = document.get(outer, {}) if tables[1:] else document
        if key_in(holder, tables[-1]) not in holder and not isinstance(holder, InlineTable):
            # tomlkit would put this header in the middle of dotted keys, and the later ones would fall under it.
            document = tomlkit.parse(f"{self._text.rstrip()}\n\n[{'.'.join((outer, *tables[1:]))}]\n")
        section = functools.reduce(table, tables[1:], table(document, tables[0]))
        section[key_in(section, key)] = value
        self._text = tomlkit.dumps(document)

    def check_destination(self) -> None:
        """Refuses to overwrite a file that an earlier run did not write, or that has been edited since."""
        copied = self._copied()
        sources: dict[Path, Path | bytes] = {} if self._in_place else {Path(FILE_NAME): self._text.encode()}
        for place, source in (sources | self.files).items():
            path = self._destination / place
            if path.exists() and path != source and _hash(path) not in (copied.get(place), _hash(source)):
                raise BridgeError("exists", f"Nothing was written, to keep your {path}. Move it away first.")

    def copy(self) -> None:
        """Also removes earlier copies that are no longer needed, since a pack left behind would still be loaded."""
        sources: dict[Path, Path | bytes] = {**self.files}
        if not self._in_place or self._text != self._original:
            sources[Path(FILE_NAME)] = self._text.encode()
        before, after = self._copied(), {}
        for place, source in sources.items():
            if (path := self._destination / place) != source:
                after[place] = _hash(source)
                if not path.exists() or _hash(path) != after[place]:
                    replace_file(path, source)
        if self._in_place:
            return
        for place in before.keys() - sources.keys():
            if (path := self._destination / place).is_file() and _hash(path) == before[place]:
                retry_if_held(path.unlink)
        record = {place.as_posix(): digest for place, digest in sorted(after.items())}
        replace_file(self._destination / RECORD, json.dumps(record, indent=1).encode())

    def _copied(self) -> dict[Path, str]:
        with suppress(OSError, ValueError, AttributeError):
            record = json.loads((self._destination / RECORD).read_bytes())
            return {Path(place): digest for place, digest in record.items()}
        return {}


def _paths(value: object, key: str = "") -> Iterator[tuple[str, Path]]:
    """Yields every path in a config with its key, so that a feature's files ship without being named here."""
    if isinstance(value, Path):
        yield key, value
    elif isinstance(value, BaseModel | dict):
        for name, item in dict(value).items():
            if name != "hosted":  # Its paths lead to private keys.
                yield from _paths(item, f"{key}.{name}".lstrip("."))
    elif isinstance(value, list):
        for item in value:
            yield from _paths(item, key)


def _hash(source: Path | bytes) -> str:
    if isinstance(source, bytes):
        return hashlib.sha256(source).hexdigest()
    with source.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
