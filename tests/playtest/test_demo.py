"""A scripted player plays the demo's mystery, with its groups and verdicts, and the play's scenario plays it again."""

import json
import re
import shutil
from pathlib import Path

import pytest
import tomlkit
from pydantic import TypeAdapter

import bridge
from bridge.features.story.playtest.records import Finding, Play
from bridge.features.story.playtest.scenarios import scenario


@pytest.mark.parametrize("is_decided", [True, False])
async def test_a_play_of_the_mystery_ends_and_replays(studio, is_decided):
    shutil.copytree(Path(bridge.__file__).parent / "station" / "mystery", studio.folder, dirs_exist_ok=True)
    keys = tomlkit.parse(studio.config.read_text("utf-8")).unwrap()
    studio.connect({key: value for key, value in keys.items() if key not in ("provider", "providers")}, {})

    def first_option(asked):
        return re.search(r"^- (.*)$", asked, re.MULTILINE)[1]

    def move(asked):
        answer = {"move": first_option(asked), "message": "It was you."}
        return {key: value for key, value in answer.items() if f'"{key}"' in asked}

    def verdict(messages):
        return json.dumps({first_option(messages[-1]["content"]): "yes"}) if is_decided else "I cannot say."

    studio.player = move
    studio.character = lambda messages: verdict(messages) if "Options:" in str(messages) else "Hm."
    assert await studio.run("--player", "kind", "--language", "zh-Hans", "--walk-steps", 50) == 0
    play = TypeAdapter(Play).validate_json((studio.folder / "playtest/plays/kind-zh-Hans-1.json").read_bytes())
    assert play.outcome == "ending" and play.spent["verdict"].tokens
    play.steps[-1]["expect"] = {"ending": play.detail}
    (path := studio.folder / "again.yaml").write_text(scenario(Finding("stalled", "Again"), play), "utf-8")
    assert await studio.run(path, command="test") == 0, studio.said
