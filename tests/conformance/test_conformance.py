"""What every client must do, against the recorded exchanges and a live bridge. The vendor is scripted."""

import asyncio
import json

import pytest
from websockets.asyncio.server import serve

from scripts.exchanges import FOLDER
from tests.support.game import statuses
from tests.support.vendor import calls, says

game = pytest.mark.game
OPEN = calls(("OpenDoor", {"id": 1}))


def settled(*texts):
    return lambda view: (
        [(each["text"], each["status"] == "streaming") for each in view["bubbles"]] == [(text, False) for text in texts]
    )


def of_type(kind):
    return lambda frame: frame["type"] == kind


async def say(client, text, contact="default"):
    return await client.do("say", text=text, contact=contact)


async def call_statuses(stage):
    return statuses((await stage.join()).last)


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.jsonl")))
async def test_a_recorded_exchange_replays_to_what_it_expects(name, kind, launch):
    lines = list(map(json.loads, (FOLDER / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()))
    sockets, results = asyncio.Queue(), []
    is_game = getattr(kind, "IS_GAME", True)
    left_out = ("ok", "error") if is_game else ("ok", "error", "command.call")

    async def handle(socket):
        await socket.recv()
        await sockets.put(socket)
        async for request in (json.loads(message) async for message in socket):
            results.extend([request["call"]] if request["type"] == "command.result" else [])
            await socket.send(json.dumps({"type": "ok", "id": request["id"]}))

    async def feed():
        socket = await sockets.get()
        while lines and "expect" not in lines[0]:
            if "dropped" in (line := lines.pop(0)):
                await (await socket.ping())  # A client may drop the frames that come together with a close.
                await socket.close(1001)
                socket = await sockets.get()
            elif "server" in line and line["server"]["type"] not in left_out:
                await socket.send(json.dumps(line["server"]))
        await sockets.put(socket)

    doors = {line["server"]["call"] for line in lines if line.get("server", {}).get("type") == "command.call"}
    async with serve(handle, "127.0.0.1", 0) as server:
        feeding = asyncio.create_task(feed())
        async with launch(f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}/ws") as client:
            await feeding
            while lines and (expected := lines.pop(0)["expect"]):
                shown = [[each[key] for key in ("id", "role", "text", "status")] for each in expected["bubbles"]]
                await client.until(
                    lambda view, shown=shown: (
                        [[each[key] for key in ("id", "role", "text", "status")] for each in view["bubbles"]] == shown
                    )
                )
                await client.ok("say", text="Its answer comes after all those frames.", contact="default")
                assert expected["checkpoint"] in await client.save()
                await feed()
            if is_game:
                assert len(client.view["opened"]) == len(doors) and set(results) == doors


async def test_chinese_streams_across_a_cut_and_the_message_is_said_once(stage, relay, client):
    rest = asyncio.Event()
    stage.vendor.script(says(["你好，", rest, "旅人 🚪[b]"]))
    lost = relay.cut_at(relay.answers("say"))
    asked = await say(client, "在吗？")
    await lost
    relay.up.set()
    assert await client.answer(asked) == "ok"
    await client.until(lambda view: client.texts == ["在吗？", "你好，"])
    relay.cut()
    rest.set()
    relay.up.set()
    await client.until(settled("在吗？", "你好，旅人 🚪[b]"))


async def test_what_is_said_while_the_bridge_restarts_arrives_in_order(stage, relay, client):
    stage.vendor.responder = lambda request: "Heard."
    relay.cut()
    await stage.stop()
    await say(client, "one")
    await say(client, "two")
    await stage.start()
    relay.up.set()
    await client.until(settled("one", "Heard.", "two", "Heard."))


async def test_a_request_that_is_too_large_fails_alone(stage, client):
    stage.vendor.responder = lambda request: "Heard."
    asked = [await say(client, text) for text in ("门" * 200_000, "门" * 6000, "small")]
    assert [await client.answer(n) for n in asked] == ["frame_too_large", "frame_too_large", "ok"]


async def test_a_save_in_mid_reply_loads_with_the_words_that_were_shown(stage, client):
    stage.vendor.script(says(["Wait", asyncio.Event()]))
    await say(client, "hi")
    await client.until(lambda view: client.texts == ["hi", "Wait"])
    saved = await client.save()
    await client.ok("load", saved="")
    await client.until(settled())
    await client.ok("load", saved=saved)
    await client.until(settled("hi", "Wait"))


async def test_a_load_whose_answer_is_lost_is_made_once_and_what_follows_it_counts(stage, relay, client):
    stage.vendor.responder = lambda request: "Heard."
    await say(client, "old")
    await client.until(settled("old", "Heard."))
    lost = relay.cut_at(relay.answers("checkpoint.load"))
    loading = await client.do("load", saved="")
    await say(client, "new")
    await lost
    relay.up.set()
    assert await client.answer(loading) == "ok"
    await client.until(settled("new", "Heard."))


async def test_after_a_load_that_fails_the_play_goes_on(stage, relay, client):
    stage.vendor.responder = lambda request: "Heard."
    relay.cut()
    loading = await client.do("load", saved="0123456789abcdef")
    await say(client, "one")
    relay.up.set()
    assert await client.answer(loading) == "unknown_checkpoint"
    await say(client, "two")
    await client.until(settled("one", "Heard.", "two", "Heard."))


async def test_words_from_before_another_clients_load_stay_out_of_the_new_play(stage, relay, client):
    relay.cut()
    asked = await say(client, "stale")
    other = await stage.join()
    await other.ok("checkpoint.load", checkpoint="")
    relay.up.set()
    assert await client.answer(asked) == "abandoned" and not other.bubbles


async def test_the_bridge_keeps_what_is_unread_across_a_restart(stage, relay, client):
    other = await stage.join()
    for text in ("one", "two"):
        await other.ok("post", text=text, contact="ada")
    await client.until(lambda view: view["unread"] == {"ada": 2})
    await client.do("read", contact="ada")
    await other.until(lambda: "unread" not in other.all("checkpoint")[-1])
    await other.ok("post", text="three", contact="ada")
    await client.until(lambda view: "three" in client.texts)
    relay.cut()
    await other.ok("post", text="four", contact="ada")
    await stage.start()
    relay.up.set()
    await client.until(lambda view: "four" in client.texts and view["unread"] == {"ada": 2})


@game
@pytest.mark.parametrize("at", ["command.call", "command.result", "ok"])
async def test_a_door_opens_once_wherever_the_link_is_cut(stage, relay, client, at):
    stage.vendor.script(OPEN, "It is open.")
    lost = relay.cut_at(relay.answers("command.result") if at == "ok" else of_type(at))
    await say(client, "open")
    await lost
    relay.up.set()
    await client.until(settled("open", "It is open."))
    assert client.view["opened"] == [1] and client.view["bubbles"][-1]["labels"] == ["Open Door · 1"]


@game
async def test_a_result_outlives_a_restart_of_the_bridge(stage, relay, client):
    stage.vendor.script(OPEN, "Yes.")
    lost = relay.cut_at(of_type("command.result"))
    await say(client, "open")
    await lost
    await stage.start()
    relay.up.set()
    await client.ok("say", text="Is it open?", contact="default")
    await client.until(lambda view: client.texts[-1] == "Yes.")
    assert client.view["opened"] == [1] and "Late result" in stage.prompt()


@game
async def test_a_save_knows_a_running_call_from_one_whose_result_is_on_its_way(stage, relay, client):
    stage.vendor.script(OPEN, "It is open.")
    await client.do("hold", on=True)
    await say(client, "open")
    await client.until(lambda view: view["opened"])
    running = await client.save()
    lost = relay.cut_at(of_type("command.result"))
    await client.do("hold", on=False)
    await lost
    finished = await client.save()
    relay.up.set()
    await client.until(settled("open", "It is open."))
    for saved, status in ((running, "unknown"), (finished, "ok")):
        await client.ok("load", saved=saved)
        assert await call_statuses(stage) == [status]
    assert client.view["opened"] == [1]


@game
async def test_a_call_of_the_play_that_was_left_does_not_run(stage, relay, client):
    stage.vendor.script(OPEN)
    stage.vendor.responder = lambda request: "Hm."
    lost = relay.cut_at(of_type("command.call"))
    await say(client, "open")
    await lost
    loading = await client.do("load", saved="")
    relay.up.set()
    assert await client.answer(loading) == "ok"
    await say(client, "hi")
    await client.until(settled("hi", "Hm."))
    assert client.view["opened"] == []


@game
async def test_a_call_of_the_loaded_play_runs_even_if_the_loads_answer_was_lost(stage, relay, client):
    stage.vendor.script(OPEN, "It is open.")
    lost = relay.cut_at(relay.answers("checkpoint.load"))
    await client.do("load", saved="")
    await lost
    other = await stage.join()
    await other.ok("say", text="open")
    relay.up.set()
    await client.until(settled("open", "It is open."))
    assert client.view["opened"] == [1]


@game
@pytest.mark.parametrize("lose", ["request", "answer"])
async def test_a_save_holds_what_the_game_had_sent_exactly_once(stage, relay, client, lose):
    lost = relay.cut_at(of_type("post") if lose == "request" else relay.answers("post"))
    posted = await client.do("post", text="A letter.")
    await lost
    if lose == "answer":  # The bridge sent the letter's bubble and checkpoint first.
        await client.until(settled("A letter."))
    await client.do("event", text="A bell rang.")
    await client.do("fact", name="key", value="brass")
    saved = await client.save()
    relay.up.set()
    assert await client.answer(posted) == "ok"
    await client.ok("load", saved=saved)
    stage.vendor.script("Yes.")
    await say(client, "Heard it?")
    await client.until(settled("A letter.", "Heard it?", "Yes."))
    assert stage.prompt().count("A bell rang.") == 1 and "brass" in stage.prompt()
