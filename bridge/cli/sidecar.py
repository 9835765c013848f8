"""`tablet-bridge sidecar`: everything that a game ships, for players who have no Python."""

import argparse
import asyncio
import importlib.util
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from bridge import installed
from bridge.cli.model import download_with_bar
from bridge.config.env import read_env
from bridge.config.load import FILE_NAME, read_config
from bridge.config.local import uses_built_in_local
from bridge.config.model import Config
from bridge.config.samples import sample_commands
from bridge.errors import BridgeError
from bridge.providers.local.models import configured_model

if TYPE_CHECKING:
    from bridge.shipping.project import Project

SYSTEMS = {"win32": "windows", "darwin": "macos", "linux": "linux"}
PROGRAM = "tablet-bridge.exe" if sys.platform == "win32" else "tablet-bridge"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        type=Path,
        help="a Godot, Ren'Py or Unity project, to build where its add-on looks; or any folder, to build into it",
    )
    parser.add_argument(
        "--config",
        type=Path,
        metavar="FILE",
        help="copy this config there, with its packs and lore (default: use the bridge.toml that is there)",
    )
    parser.add_argument("--with-model", action="store_true", help="also ship the local model, downloaded if need be")
    parser.add_argument(
        "--include",
        action="append",
        default=[],
        metavar="MODULE",
        help="also bundle this module; those that packs in the folder import are found without it",
    )
    parser.add_argument("--no-check", action="store_true", help="do not start the result and play a turn on it")


def run(args: argparse.Namespace) -> int:
    require("sidecar", "PyInstaller")
    from bridge.shipping import check, freeze

    project_folder = args.folder.expanduser().resolve()
    folder = _sidecar_folder(project_folder)
    target = folder / SYSTEMS.get(sys.platform, sys.platform)
    try:
        if target.exists() and any(target.iterdir()) and not (target / PROGRAM).is_file():
            raise BridgeError("bad_folder", f"{target} holds something other than a sidecar. Move it away first.")
        for name in args.include:
            if not freeze.is_installed(name):
                raise BridgeError("unknown_module", f"--include {name}: this Python has no such module.")
        project, runtimes = _prepare(args, folder)
        imported = freeze.imports_of(_packs(folder, project))
        modules = {*args.include, *runtimes, *filter(freeze.is_installed, imported)}
        folder.mkdir(parents=True, exist_ok=True)
        if (project_folder / "project.godot").is_file():
            (folder / ".gdignore").touch()  # Or else the editor would import its files.
        _say("Building the sidecar. This takes about a minute.")
        with tempfile.TemporaryDirectory(prefix="tablet-bridge-", ignore_cleanup_errors=True) as scratch:
            freeze.install(freeze.freeze(Path(scratch), modules), target)
        if project:
            project.copy()
    except OSError as error:
        raise BridgeError("bad_folder", f"Cannot write the sidecar to {target}: {error}") from None

    model = _shipped_model(folder, project)
    if not args.no_check:
        _say(f"Playing a turn on it, with {model.name if model else 'a scripted stand-in for the vendor'}.")
        reply = asyncio.run(check.play_turn(target / PROGRAM, folder, local=bool(model)))
        _say(f"  > {check.SAID}\n  {' '.join(reply.split())}")
    shipped = {folder / place for place in [Path(FILE_NAME), *project.files]} if project else set()
    sizes = {"Program": _size(target.rglob("*")), "Config, packs and lore": _size(shipped - {model})}
    if model:
        sizes["Model"] = _size([model])
    for part, size in sizes.items():
        _say(f"{part}: {size / 1e6:.1f} MB")
    print(f"{target / PROGRAM} ({sum(sizes.values()) / 1e6:.0f} MB in all)")
    return 0


def _sidecar_folder(project: Path) -> Path:
    if (project / "Assets").is_dir() and (project / "ProjectSettings").is_dir():
        return project / "Assets/StreamingAssets/TabletBridge"
    is_game = (project / "project.godot").is_file() or any(project.glob("game/**/*.rpy"))
    return project / "tablet_bridge" if is_game else project


def _prepare(args: argparse.Namespace, folder: Path) -> tuple["Project | None", list[str]]:
    """Finds every fault that can be found before the slow build. Also returns the modules that the config needs."""
    from bridge.shipping.project import Project

    path: Path = args.config.expanduser().absolute() if args.config else folder / FILE_NAME
    if path.is_dir():
        path /= FILE_NAME
    project = Project(path, folder) if args.config or path.exists() else None
    config = project.config if project else Config()
    if args.config and (config.hosted or config.storage.url):
        raise BridgeError("bad_config", f"{path} has [hosted] or storage.url, which players must not get.")
    if args.with_model and not uses_built_in_local(config):
        raise BridgeError("bad_config", f'--with-model needs provider = "local" or fallback = ["local"] in {path}.')
    if (folder / ".env").is_file():
        _say(f"warning: every player could read the keys in {folder / '.env'}. Move it away before you ship.")
    if not project:
        _say(f"warning: there is no {path}, so the sidecar has the default config. --config copies yours.")
        return None, []

    runtimes: list[str] = []
    if uses_built_in_local(config):
        runtimes += require("local", "xllamacpp", "psutil")
    for prepare in installed.provided("sidecar", "prepare"):
        runtimes += prepare(project)
    if args.with_model:
        asyncio.run(download_with_bar(model := configured_model(config), read_env(path.parent)))
        project.add_model(model.path)
    project.check_destination()
    return project, runtimes


def require(extra: str, *modules: str) -> tuple[str, ...]:
    """Returns the modules of an extra, which must be installed."""
    if getattr(sys, "frozen", False) or not all(map(importlib.util.find_spec, modules)):
        raise BridgeError("missing_extra", f'Building this sidecar needs: pip install ".[{extra}]"')
    return modules


def _shipped_model(folder: Path, project: "Project | None") -> Path | None:
    """Returns the model that the shipped config names, if it is in the folder."""
    if not (project and uses_built_in_local(project.config)):
        return None
    path = configured_model(read_config(folder / FILE_NAME)).path
    if path.is_relative_to(folder) and path.is_file():
        return path
    _say("warning: llama.cpp is in the sidecar, but the local model is not. --with-model adds it.")
    return None


def _packs(folder: Path, project: "Project | None") -> set[Path]:
    builds = [folder / system for system in SYSTEMS.values()]
    paths = [*sample_commands().rglob("*.py"), *folder.rglob("*.py"), *(project.files.values() if project else ())]
    return {
        path
        for path in paths
        if path.suffix.lower() == ".py"
        and not path.name.startswith(("test_", "conftest."))
        and not any(map(path.is_relative_to, builds))
    }


def _size(paths: Iterable[Path | None]) -> int:
    return sum(path.lstat().st_size for path in paths if path and not path.is_dir())


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
