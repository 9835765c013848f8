"""A long save of the release opens whole and plays on, from a file and from the release's PostgreSQL tables."""

import json

import pytest
import yaml

from bridge.cli import main
from tests.release.showing import COMMANDS, SAVE, differences, open_save, said, shown
from tests.support.game import parts, statuses

RELEASE = yaml.safe_load((SAVE / "shown.yaml").read_text("utf-8"))
CHECKPOINTS = RELEASE["checkpoints"]


@pytest.fixture(params=["files", "postgres"])
async def opened(request, stage):
    await open_save(stage, SAVE, request.param)
    return stage


def thread(game, contact="default"):
    return [bubble["text"] for bubble in game.bubbles.values() if bubble["contact"] == contact]


async def test_every_checkpoint_shows_what_the_release_showed(opened, caplog):
    found = differences(RELEASE["shown"], await shown(opened, CHECKPOINTS))
    assert not found, "\n".join(found)
    assert not caplog.records


async def test_old_versions_can_be_stepped_to_and_retried_and_outlast_a_restart(opened):
    async def job():
        return (await game.ok("tables.get", table="people"))["tables"][0]["rows"][0]["cells"]["job"]

    game = await opened.join(commands=COMMANDS, checkpoint=CHECKPOINTS["versions"])
    await game.ok("branch.set", bubble=said(game, "how far?")["id"], index=0)
    assert thread(game)[-2:] == ["how far?", "Far."]
    await game.ok("branch.set", bubble=said(game, "where to?")["id"], index=1)
    assert (thread(game)[-2:], await job()) == (["what now?", "Ask Bo."], "chef")

    # The first version gave the map, so the retry must not give it again.
    opened.vendor.script("Your map. [CMD:GiveItem(Map)]")
    opened.vendor.responder = lambda request: ""
    await game.ended(await game.ok("retry", contact="default"))
    assert (statuses(game.last), game.calls, await job()) == (["ok"], [], "cook")
    assert said(game, "what now?")["branches"] == {"index": 3, "count": 4}

    await opened.start()
    before, game = game.bubbles, await opened.join()
    assert game.bubbles == before
    await game.ok("branch.set", bubble=said(game, "what now?")["id"], index=2)
    assert thread(game)[-4:] == ["where to?", "Go north.", "how far?", "Far."]


async def test_the_cut_turn_can_be_retried_and_the_open_form_answered(opened):
    game = await opened.join(commands=COMMANDS)
    opened.vendor.responder = lambda request: "Hm."
    opened.vendor.script("Again. [CMD:GiveItem(Rope)]")
    await game.ended(ok := await game.ok("retry", contact="default"))
    assert (statuses(game.bubbles[f"{ok['turn']}.r"]), game.calls) == (["unknown"], [])

    form = [bubble for bubble in game.bubbles.values() if parts(bubble, "form")][-1]
    ok = await game.ok("form.submit", bubble=form["id"], values={"count": 3})
    await game.until(lambda: statuses(game.last) == ["confirm"])
    await game.ok("confirm", call=game.last["parts"][0]["call"], allow=True)
    await game.ended(ok)
    assert [(call["name"], call["args"]) for call in game.calls] == [("Order", {"name": "小明", "count": 3})]


async def test_a_request_that_the_release_answered_is_not_done_again(opened):
    lines = map(json.loads, (SAVE / "log.jsonl").read_bytes().splitlines())
    ack = next(line["ack"] for line in lines if line.get("kind") == "say")
    game = await opened.join()
    assert (await game.ok("say", id=ack["id"], text="打开一号门"))["turn"] == ack["turn"]
    assert not game.all("turn.start")


def test_the_log_imports_and_verifies(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["saves", "import", str(SAVE / "log.jsonl"), "--data-dir", "data"]) == 0
    assert main(["saves", "verify", "--data-dir", "data"]) == 0
