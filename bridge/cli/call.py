"""`tablet-bridge call`"""

import argparse
import asyncio
import contextlib
import logging
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bridge.cli import options
from bridge.cli.terminal.lines import safe
from bridge.commands.coerce import same
from bridge.commands.values import dump
from bridge.config.load import load
from bridge.errors import BridgeError
from bridge.testing.bench import call_alone
from bridge.testing.played import Played
from bridge.testing.reading import read_scenarios, read_value
from bridge.testing.running import Project
from bridge.testing.scenario import World


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("arguments", nargs="*", metavar="k=v")
    options.add_config(parser)
    parser.add_argument("--state", action="append", default=[], metavar="k=v", help="such as inventory.key=1")
    parser.add_argument("--fact", action="append", default=[], metavar="k=v", help="such as quest.done=true")
    parser.add_argument("--contact", metavar="ID", help="the character who calls it")
    parser.add_argument("--scenario", type=Path, metavar="FILE", help="start in its world, with its mock game")
    parser.add_argument("--json", action="store_true", help="print the calls, state and facts as JSON")


def run(args: argparse.Namespace) -> int:
    """Runs one command in a temporary playthrough. Nothing is saved, and no running game is reached."""
    logging.basicConfig(format="%(message)s", level=logging.ERROR)
    project = Project(load(args.config))
    world = read_scenarios(args.scenario)[0].scenario if args.scenario else World()
    world.contact, world.story = args.contact or world.contact, False
    world.facts |= {key: read_value(text, "--fact") for key, text in _pairs(args.fact).items()}
    for path, text in _pairs(args.state).items():
        world.state = _with(world.state, path.split("."), read_value(text, "--state"))

    async def call() -> Played:
        async with project.open_playthrough(world) as playthrough:
            # The arguments stay text here. Binding gives each one its type, as it does for a model.
            return await call_alone(playthrough, args.name, _pairs(args.arguments))

    with contextlib.redirect_stdout(sys.stderr):  # A pack's prints must stay out of the result.
        played = asyncio.run(call())
    if args.json:
        print(dump({"calls": list(map(asdict, played.calls)), "state": played.state, "facts": played.facts}))
    else:
        first, *others = played.calls
        lines = [str(first), *(f"game   {other}" for other in others)]
        lines += [] if first.memory_text is None else [f"memory {dump(first.memory_text)}"]
        lines += _changes("state ", world.state, played.state)
        lines += _changes("fact  ", world.facts | world.hidden_facts, played.facts)
        print(*map(safe, lines), sep="\n")
    return int(played.calls[0].status != "ok")


def _pairs(words: list[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for word in words:
        key, equals, value = word.encode(errors="replace").decode().partition("=")
        if not (key and equals):
            raise BridgeError("bad_arguments", f'Write {word!r} as name=value, with quotes for spaces: name="a b".')
        if key in pairs:
            raise BridgeError("bad_arguments", f"{key} is given twice.")
        pairs[key] = value
    return pairs


def _with(values: Any, path: list[str], value: Any) -> Any:
    inner = values if isinstance(values, dict) else {}
    return inner | {path[0]: _with(inner.get(path[0]), path[1:], value)} if path else value


def _changes(label: str, before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    return [f"{label} {k} = {dump(after.get(k))}" for k in before | after if not same(before.get(k), after.get(k))]
