"""Stories for tests. They are compiled by inkjs, as a writer's `.ink` file is."""

import os
import shutil
import subprocess
import textwrap

import pytest

from tests.support.game import parts

CAST = {"mei": {"name": "Mei"}, "bo": {"name": "Bo"}, "crew": {"name": "Crew", "members": ["mei", "bo"]}}


def need_compiler():
    if not (found := shutil.which("inkjs-compiler")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("inkjs is missing: npm install --global inkjs")
    return found


def export(folder, source, name="story"):
    """Writes `NAME.ink` and what Inky would export for it. Returns the path of the export."""
    (folder / f"{name}.ink").write_text(textwrap.dedent(source).lstrip("\n"), encoding="utf-8")
    subprocess.run(
        [need_compiler(), "-o", f"{name}.ink.json", f"./{name}.ink"], cwd=folder, check=True, capture_output=True
    )
    return folder / f"{name}.ink.json"


def story_keys(folder, source, pace=0):
    """The keys of bridge.toml for this story."""
    return {"story": {"ink": export(folder, source), "pace": pace}, "contacts": CAST}


def offer(game):
    """The bubble with open choices, and their texts."""
    for bubble in game.bubbles.values():
        for part in parts(bubble, "choices"):
            if part["status"] == "open":
                return bubble["id"], [option["text"] for option in part["options"]]
    return None


async def choose(game, text):
    bubble, options = await game.until(lambda: (found := offer(game)) and text in found[1] and found)
    return await game.ok("choose", bubble=bubble, index=options.index(text))


async def told(game, text):
    return await game.until(lambda: next((each for each in game.bubbles.values() if each["text"] == text), None))


def lines(game):
    return [text for text in game.texts if text]
