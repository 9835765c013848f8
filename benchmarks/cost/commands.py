"""Registers 128 of BFCL's functions as a game's commands, and asks BFCL's questions about them one after another."""

import asyncio
import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.cost.bill import Bill, encode, table
from benchmarks.speed.contenders import BRIDGE, Stage
from benchmarks.speed.player import leave
from benchmarks.speed.talk import Talk
from benchmarks.speed.vendor import Reply
from bridge.commands.registry import name_key

COMMANDS = 128
SETS = {"BFCL simple and multiple": ("simple_python", "multiple"), "BFCL live": ("live_simple", "live_multiple")}
_TYPES = {"dict": "object", "float": "number", "tuple": "array"}


@dataclass
class Game:
    commands: dict[str, dict[str, Any]] = field(default_factory=dict)
    questions: list[tuple[str, str]] = field(default_factory=list)
    """Each with the name of the right command."""


def games(folder: Path, files: tuple[str, ...], held_out: bool) -> Iterator[Game]:
    """Every second question is for tuning. A game has the functions that come with its questions."""
    items = [item for name in files for item in _items(folder, name)][held_out::2]
    random.Random(0).shuffle(items)
    spare = [function for _, _, functions in items for function in functions]
    while items:
        game, left = Game(), []
        for text, right, functions in items:
            # BFCL has different functions of one name, and only the question's own counts as right.
            own = next(function for function in functions if function["name"] == right)
            more = {_key(function): function for function in functions} | game.commands
            if more[_key(own)] == own and len(more) <= COMMANDS:
                game.commands = more
                game.questions.append((text, right))
            else:
                left.append((text, right, functions))
        for function in spare:
            if len(game.commands) < COMMANDS:
                game.commands.setdefault(_key(function), function)
        items = left
        yield game


def _key(function: dict[str, Any]) -> str:
    return name_key(function["name"])


def _items(folder: Path, name: str) -> Iterator[tuple[str, str, list[dict[str, Any]]]]:
    questions, answers = (
        map(json.loads, (place / f"BFCL_v4_{name}.json").read_text("utf-8").splitlines())
        for place in (folder, folder / "possible_answer")
    )
    for item, answer in zip(questions, answers, strict=True):
        # The stand-in looks for the exact words, and the bridge rewrites whatever may be a control token.
        text = " ".join(re.sub(r"[<>\[\]]", " ", item["question"][0][-1]["content"]).split())[:8000]
        functions = [
            {
                "name": each["name"].replace(".", "_"),
                "description": each["description"],
                "parameters": _schema(each["parameters"]),
            }
            for each in item["function"]
        ]
        yield text, next(iter(answer["ground_truth"][0])).replace(".", "_"), functions


def _schema(schema: dict[str, Any]) -> dict[str, Any]:
    """BFCL writes Python's names for JSON Schema's types."""
    out = {key: value for key, value in schema.items() if key != "type"}
    if schema.get("type", "any") != "any":
        out = {"type": _TYPES.get(schema["type"], schema["type"]), **out}
    if "properties" in out:
        out["properties"] = {name: _schema(member) for name, member in out["properties"].items()}
    if "items" in out:
        out["items"] = _schema(out["items"])
    return out


async def measure(stage: Stage, folder: Path, held_out: bool) -> str:
    report, vendor, talk = [], stage.vendor, Talk(2)
    async with stage.start(BRIDGE, stage.folder(BRIDGE, "commands")) as running:
        await asyncio.sleep(1)  # The bridge begins to load its models soon after the launch.
        await running.settled()
        for title, files in SETS.items():
            chosen, whole, right, offered = Bill(), Bill(), 0, 0
            for number, game in enumerate(games(folder, files, held_out)):
                vendor.requests, vendor.replies = [], []
                player = await running.join(f"{files[0]}-{number}")
                await player.send({"type": "commands.set", "id": "set", "commands": list(game.commands.values())})
                await player.until("ok")
                for text, name in game.questions:
                    seen = len(vendor.requests)
                    await player.turn(text, Reply(talk.tokens(10, 30)))
                    tools = next(body["tools"] for body in vendor.requests[seen:] if "tools" in body)
                    right += name in {tool["function"]["name"] for tool in tools}
                    offered += len(tools)
                    if not seen:  # The first turn has the commands embedded, which is done while a player reads.
                        await running.settled()
                await leave(player)
                chosen.add(len(game.questions), list(map(encode, vendor.requests)), vendor.replies)
                whole.add(len(game.questions), list(_with_all(game, vendor.requests)), vendor.replies)
            share, among = right / chosen.turns, offered / chosen.turns
            report += [
                table(title, {"by relevance": chosen, f"all {COMMANDS}": whole}),
                f"The right command was on offer in {share:.1%} of turns, among {among:.0f}.\n",
            ]
    vendor.requests = None
    return "\n".join(report)


def _with_all(game: Game, bodies: list[dict[str, Any]]) -> Iterator[list[int]]:
    """Yields the same requests with every command in them. The tools are encoded only once, which is much faster."""
    tools = [{"type": "function", "function": function} for function in game.commands.values()]
    size = len(encode(bodies[0] | {"tools": tools})) - len(encode(_without_tools(bodies[0])))
    for body in bodies:
        yield [-1] * size * ("tools" in body) + encode(_without_tools(body))


def _without_tools(body: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in body.items() if key != "tools"}
