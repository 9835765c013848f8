"""A save of the release with a group, waiting messages and named saves opens whole and plays on."""

import pytest
import yaml

from tests.release.showing import COMMANDS, STORY, differences, open_save, said, shown_of_story

RELEASE = yaml.safe_load((STORY / "shown.yaml").read_text("utf-8"))
CHECKPOINTS = RELEASE["checkpoints"]


@pytest.fixture(params=["files", "postgres"])
async def opened(request, stage):
    await open_save(stage, STORY, request.param)
    stage.vendor.responder = lambda request: "Hm."
    return stage


async def test_every_checkpoint_shows_what_the_release_showed(opened, caplog):
    found = differences(RELEASE["shown"], await shown_of_story(opened, CHECKPOINTS))
    assert not found, "\n".join(found)
    assert not caplog.records


async def test_a_commands_waiting_message_comes_once_in_an_old_version(opened):
    game = await opened.join(commands=COMMANDS, checkpoint=CHECKPOINTS["edited"])
    await game.ok("branch.set", bubble=said(game, "tea")["id"], index=0)
    await game.ok("state.set", values={"kettle": "hot"})
    await game.ok("post", text="The end.")
    assert game.texts.count("Cup 1 is ready.") == 1


@pytest.mark.parametrize(
    ("fields", "item"),
    [({"contact": "bo"}, "Map"), ({"contact": "ada"}, "Ruby"), ({"contact": "ada", "text": "a gem, please"}, "Gem")],
)
async def test_what_an_old_version_gave_is_not_given_again(opened, fields, item):
    game = await opened.join(commands=COMMANDS)
    opened.vendor.script(f"Here. [CMD:GiveItem({item})]")
    await game.ended(await game.ok("retry", **fields))
    assert not game.calls
