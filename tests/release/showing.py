"""Asks a bridge, through the wire alone, for all that it shows of a frozen save."""

import json
import shutil
import tomllib
from pathlib import Path

from tests.support import postgres
from tests.support.game import DOOR, GIVE, parts, spec

SAVE = Path(__file__).resolve().parents[2] / "saves" / "v1-rich"
STORY = SAVE.with_name("v1-story")
COMMANDS = [DOOR, {**GIVE, "max_uses": 4}, spec("Order", {"name": {"type": "string"}, "count": {"type": "integer"}})]
# Only a model is shown these: the summaries, a draft, facts, a persona, a late result and an event.
PHRASES = [
    *(f"Summary number {number}." for number in range(1, 13)),
    *("Still missing: count", "flickering", "Ada fears the dark", "the reactor code", "You are Nova"),
    *("jammed halfway", "The hull groans"),
]


async def start(stage, save=SAVE, **keys):
    config = tomllib.loads((save / "bridge.toml").read_text("utf-8"))
    await stage.start(**config | {"commands": [save / "pack.py"]} | keys)


async def open_save(stage, save, storage="files"):
    """Starts a bridge on a frozen save: on its log, or on the release's PostgreSQL tables."""
    if storage == "files":
        stage.log_path().parent.mkdir(parents=True)
        shutil.copy(save / "log.jsonl", stage.log_path())
        await start(stage, save)
    else:
        postgres.sql(url := postgres.shared().fresh(), (save / "postgres.sql").read_text("utf-8"))
        await start(stage, save, storage={"url": url})


async def shown(stage, checkpoints):
    """What the slot opens with, and then what each checkpoint loads as."""
    game = await stage.join(commands=COMMANDS)
    welcome = game.frames[0]
    found = {"provider": welcome["provider"], "on opening": await _views(game)}
    # Later versions may send a model other words, so only the released summaries are looked for.
    stage.vendor.summary = "A new summary."
    for name, checkpoint in checkpoints.items():
        await game.ok("checkpoint.load", checkpoint=checkpoint)
        found[name] = await _views(game) | {"model is told": {}}
        for contact in found[name]["tables"]:
            await game.ok("checkpoint.load", checkpoint=checkpoint)
            stage.vendor.responder = lambda request: "Hm."
            await game.ask("Well?", contact=contact)
            sent = json.dumps(stage.messages(), ensure_ascii=False)
            found[name]["model is told"][contact] = [phrase for phrase in PHRASES if phrase in sent]
        # The uses that are left and the pack's state show only in what further calls do.
        stage.vendor.script("".join(f"[CMD:GiveItem(Coin{number})]" for number in range(4)) + "[CMD:Brew()]")
        await game.ask("Give me all that you can.")
        found[name]["further calls"] = [
            f"{part['name']} {part['status']} {part.get('value', '')}".strip() for part in parts(game.last, "command")
        ]
    return found


async def shown_of_story(stage, checkpoints):
    """The named saves, and what each checkpoint shows before and after its waiting messages come due."""
    game = await stage.join(commands=COMMANDS)
    found = {"saves": (await game.ok("save.list"))["saves"], "on opening": await _views(game)}
    for name, checkpoint in checkpoints.items():
        await game.ok("checkpoint.load", checkpoint=checkpoint)
        found[name] = await _views(game)
        await game.ok("state.set", values={"kettle": "hot", "hour": 6})
        await game.ok("post", text="The end.", role="notice")
        found[name]["then"] = [bubble["text"] for bubble in (await game.ok("history.get", limit=200))["bubbles"]]
    return found


def differences(released, today, path=""):
    """Today's frames may have more fields than the release's had."""
    if path.endswith("/ms") and released == 0:
        return []  # A queued turn is closed while the save opens, so its length is measured and not saved.
    if isinstance(released, dict) and isinstance(today, dict):
        return [found for key in released for found in differences(released[key], today.get(key), f"{path}/{key}")]
    if isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        return differences(dict(enumerate(released)), dict(enumerate(today)), path)
    return [] if released == today else [f"{path} was {released!r}, and is now {today!r}"]


def said(game, text):
    return next(bubble for bubble in game.bubbles.values() if bubble["text"] == text)


async def _views(game):
    snapshot = game.all("snapshot")[-1]
    if not any(contact["id"] == "default" for contact in snapshot["contacts"]):  # The release listed it, used or not.
        snapshot["contacts"].insert(0, {"id": "default", "name": "default", "visible": True})
    contacts = [contact["id"] for contact in snapshot["contacts"]]
    history = (await game.ok("history.get", limit=200))["bubbles"]
    return {
        "contacts": snapshot["contacts"],
        "turns": snapshot["turns"],
        "bubbles": snapshot["bubbles"],
        "history": [f"{bubble['contact']} {bubble['role']}: {bubble['text']}" for bubble in history],
        "search": [bubble["text"] for bubble in (await game.ok("history.get", query="门"))["bubbles"]],
        "facts": {contact: (await game.ok("state.get", contact=contact))["values"] for contact in contacts},
        "tables": {contact: (await game.ok("tables.get", contact=contact))["tables"] for contact in contacts},
    }
