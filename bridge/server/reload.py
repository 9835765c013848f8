"""Reloads packs, prompts and the story when their files change."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from watchfiles import awatch

from bridge import installed
from bridge.commands.registry import Registry
from bridge.config.load import read_config
from bridge.config.model import Config
from bridge.errors import BridgeError
from bridge.packs.invoke import Crash, invoke
from bridge.packs.loader import Packs, load_packs
from bridge.server.app import Bridge
from bridge.slot.contacts import Contacts

log = logging.getLogger(__name__)

SETTLE_MS = 200
"""How long the files must stay unchanged before a reload. An editor may empty a file and then fill it."""
LOAD_S = 30.0
_LIVE = ("system_prompt", "commands", "contacts", *chain(*installed.provided("config", "LIVE")))
"""The config keys that reload, besides `tablet.show`. The others need a restart."""


def watch(bridge: Bridge, config_path: Path | None) -> None:
    """Makes the bridge reload on edits. Call it before the bridge starts."""
    log.setLevel(logging.INFO)  # Each reload is logged.
    bridge.background_jobs.append(_Watcher(bridge, config_path).run)


@dataclass(frozen=True, slots=True)
class _Edit:
    written: Config
    """The config as it is in the file."""
    config: Config
    """The config that the bridge will run with."""
    packs: Packs
    of_features: list[Callable[[], None]]
    """Each puts to use the files that one feature has read."""


class _Watcher:
    def __init__(self, bridge: Bridge, config_path: Path | None) -> None:
        self._slots = bridge.slots
        self._runtime = runtime = bridge.runtime
        self._path = config_path
        # Edits are found by comparing file with file, since the caller may have overridden some of its keys.
        self._written = read_config(config_path) if config_path else runtime.config
        self._at_start = self._written
        self._sources = runtime.config.commands
        self._files = runtime.packs.files
        self._broken = False

    async def run(self) -> None:
        edit: _Edit | None = None
        stale = False
        while True:
            # Each change starts a new watch, since folders may have come or gone. The load happens under that watch, so
            # a file that is saved meanwhile is noticed. It is not recursive: a game's project may be huge.
            folders = self._folders()
            changes = awatch(
                *folders,
                watch_filter=None,
                recursive=False,
                debounce=SETTLE_MS,
                rust_timeout=SETTLE_MS,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            )
            async with aclosing(changes):
                async for batch in changes:
                    if any(self._matters(Path(path)) for _, path in batch):
                        break
                    if stale:
                        edit, stale = await self._attempt() or edit, False
                        if self._folders() - folders:
                            break
                        if edit and self._must_wait(edit):
                            log.info("A command has changed, so the reload waits for the running turn to end.")
                    if edit and not self._must_wait(edit):
                        self._apply(edit)
                        edit = None
            stale = True

    async def _attempt(self) -> _Edit | None:
        try:
            async with asyncio.timeout(LOAD_S):
                edit: _Edit = await invoke(self._load)
        except TimeoutError:
            cause = f"a pack in {', '.join(map(str, self._sources))} took more than {LOAD_S:g} s to load."
        except Crash as crash:
            cause = crash.__cause__.message if isinstance(crash.__cause__, BridgeError) else repr(crash.__cause__)
        else:
            self._broken, self._files = False, edit.packs.files
            return edit
        self._broken = True
        log.error("Not reloaded, so the last good version still runs: %s", cause)
        return None

    def _load(self) -> _Edit:
        config, old = self._runtime.config, self._written
        written = read_config(self._path) if self._path else old
        changes = {key: getattr(written, key) for key in _LIVE if getattr(written, key) != getattr(old, key)}
        if written.tablet.show != old.tablet.show:
            changes["tablet"] = config.tablet.model_copy(update={"show": written.tablet.show})
        config = config.model_copy(update=changes)
        self._sources = config.commands
        packs = load_packs(config.commands)
        Contacts(config, {}).check_commands(Registry(packs.specs))
        return _Edit(
            written, config, packs, [load(self._runtime, config) for load in installed.provided("reload", "load")]
        )

    def _must_wait(self, edit: _Edit) -> bool:
        """Returns whether the reload must wait, because a running turn was taught a command that it changes."""
        if not any(slot.scheduler.running for slot in self._slots.open):
            return False
        new, old = edit.packs.commands, self._runtime.packs.commands
        changed = any(name not in new or new[name].spec != command.spec for name, command in old.items())
        return changed or _allowed(edit.config) != _allowed(self._runtime.config)

    def _apply(self, edit: _Edit) -> None:
        runtime, old, new = self._runtime, self._at_start, edit.written
        listed = [(slot, slot.log.contacts.listed()) for slot in self._slots.open]
        runtime.config, runtime.packs, self._written = edit.config, edit.packs, new
        for use in edit.of_features:
            use()
        for slot, before in listed:
            if slot.log.contacts.listed() != before:
                slot.log.announce_contacts()
            slot.scheduler.advance()
        old = old.model_copy(update={"tablet": old.tablet.model_copy(update={"show": new.tablet.show})})
        fixed = [key for key, value in new if key not in _LIVE and value != getattr(old, key)]
        # The inspector shows `restart_for` until a later reload finds it empty.
        log.info(
            "Reloaded. Python commands: %s.", ", ".join(edit.packs.commands) or "none", extra={"restart_for": fixed}
        )
        if fixed:
            log.warning("%s: restart the bridge for the change to %s.", self._path, ", ".join(fixed))

    def _inputs(self) -> set[Path]:
        of_features = (path for files in installed.provided("reload", "files") for path in files(self._runtime))
        return {path.resolve() for path in (self._path, *self._sources, *self._files, *of_features) if path}

    def _pack_folders(self) -> set[Path]:
        """Returns the folders of the packs and their subfolders, where helpers and word lists are kept."""
        tops = {(source if source.is_dir() else source.parent).resolve() for source in self._sources}
        return tops | {path for top in tops for path in top.glob("[!.]*/") if path.name != "__pycache__"}

    def _folders(self) -> set[Path]:
        return {path for path in self._pack_folders() | {path.parent for path in self._inputs()} if path.is_dir()}

    def _matters(self, path: Path) -> bool:
        if path in self._inputs():
            return True
        if self._broken:  # The fix may be in a helper or a word list that no successful load has read.
            near = self._pack_folders()
            return path in near or (path.parent in near and path.suffix.lower() in (".py", ".txt", ".csv"))
        return path.suffix.lower() == ".py" and path.parent in self._inputs()


def _allowed(config: Config) -> dict[str, list[str]]:
    return {contact: section.commands for contact, section in config.contacts.items() if section.commands is not None}
