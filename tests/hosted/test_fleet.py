"""Several bridges on one database, and a player who may land on any."""

import asyncio
import json
import socket
import time

import pytest
from websockets.exceptions import InvalidStatus

from bridge.cli import main
from bridge.hosting.fairness import Fairness
from bridge.server import peers
from bridge.storage.backend import PeerAddress
from tests.support.game import DOOR, GIVE, spec, statuses
from tests.support.hosted import get, pins, token
from tests.support.postgres import sql
from tests.support.vendor import says


@pytest.fixture(autouse=True)
def _answering(stage):
    stage.vendor.responder = lambda _: "Yes."


async def test_an_idle_slot_follows_its_player_with_context_and_request_ids(stage, fleet):
    one, two = await fleet(2)
    game = await one.join(token=token(), client="c")
    first = await game.ok("say", id="first", text="The code is 4711.")
    await game.ended(first)
    moved = await two.join(token=token(), client="c", after=game)  # the old socket is still open, as after a lost link
    assert await game.closed() == 1012
    assert (len(one.bridge.slots.open), len(two.bridge.slots.open)) == (0, 1)
    assert await moved.ok("say", id="first", text="The code is 4711.") == first
    await moved.ask("What was it?")
    assert moved.texts == ["The code is 4711.", "Yes.", "What was it?", "Yes."] and "4711" in stage.prompt()


async def test_recall_finds_what_was_said_on_another_bridge(stage, fleet):
    one, two = await fleet(2, providers={"deepseek": {"max_messages": 2}})
    game = await one.join(token=token(), client="c")
    for text in ("My locker code is 4711.", "Nice weather.", "Any news?", "Lunch was good."):
        await game.ask(text)
    assert "4711" not in stage.prompt()
    await (await two.join(token=token(), client="c")).ask("What is my locker code?")
    assert "4711" in stage.prompt()


@pytest.mark.parametrize("binary", [False, True])
async def test_a_running_turn_goes_on_when_its_player_lands_elsewhere(stage, fleet, binary):
    one, two = await fleet(2)
    stage.vendor.script(says(["Wait. [CMD:OpenDoor(1)]", go_on := asyncio.Event(), "Open."]))
    game = await one.join(token=token(), client="c", commands=[DOOR], binary=binary)
    game.answer = lambda call: None
    ok = await game.ok("say", text="open door 1")
    call = await game.frame("command.call")
    await game.drop()
    game.answer = lambda call: {"ok": True}
    back = await two.join(token=token(), client="c", after=game, binary=binary)
    go_on.set()
    assert (await back.ended(ok))["status"] == "done" and back.frames[0]["resumed"]
    assert (back.last["text"], statuses(back.last)) == ("Wait. Open.", ["ok"])
    assert [each["call"] for each in back.calls] == [call["call"]]


async def test_two_clients_share_a_slot_from_two_bridges_under_the_same_rules(fleet):
    one, two = await fleet(2)
    game, phone = await one.join(token=token()), await two.join(token=token())
    await phone.ask("from the phone")
    await game.until(lambda: game.texts == ["from the phone", "Yes."])
    assert await phone.refused("contact.set", contact="default", system_prompt="Write essays.") == "not_pinned"
    assert (await two.rejection(token=token(), checkpoint="nope"))["code"] == "unknown_checkpoint"
    assert await (await two.join(token=token(seconds=0.5))).closed() == 4002
    await one.stop()
    assert await phone.closed() in (1001, 1012)
    assert (await two.join(token=token())).texts == ["from the phone", "Yes."]


async def test_a_slot_is_taken_from_an_owner_that_does_not_answer(stage, fleet, monkeypatch):
    monkeypatch.setattr(peers, "ANSWER_S", 0.2)
    one, two = await fleet(2)
    stage.vendor.script(says(["Wait. ", go_on := asyncio.Event(), "[CMD:OpenDoor(1)]"]))
    old = await one.join(token=token(), commands=[DOOR])
    await old.ok("say", text="acknowledged")
    await old.frame("bubble.delta")
    silent = []
    async with await asyncio.start_server(lambda _, writer: silent.append(writer), "127.0.0.1", 0) as server:
        one.bridge.runtime.store.advertise(
            PeerAddress(f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}/peer", "s")
        )
        new = await two.join(token=token())
        silent.pop().close()
    go_on.set()
    assert await old.closed() in (1011, 1012) and not old.calls
    assert (new.texts[0], new.last["status"]) == ("acknowledged", "cancelled")
    assert (await new.ask("again"))["status"] == "done"


async def test_the_first_player_to_find_a_bridge_dead_frees_all_its_slots(fleet, database, monkeypatch, caplog):
    monkeypatch.setattr("bridge.storage.postgres.BEAT_S", 3600)
    one, two = await fleet(2)
    for player in ("ada", "bo"):
        await (await one.join(token=token(player))).ok("post", text=player)
    with socket.socket() as deaf:  # bound and not listening, so it refuses
        deaf.bind(("127.0.0.1", 0))
        one.bridge.runtime.store.advertise(PeerAddress(f"ws://127.0.0.1:{deaf.getsockname()[1]}/peer", "s"))
        monkeypatch.setattr("bridge.storage.postgres.LEASE_S", 0.0)  # no extra term for a database just started
        sql(database, "UPDATE bridge_nodes SET expires = now() + interval '1 hour'")
        assert [(await two.join(token=token(player))).texts for player in ("ada", "bo")] == [["ada"], ["bo"]]
    assert caplog.text.count("Taking slot") == 1


async def test_a_former_owner_never_serves_what_it_still_has_in_memory(fleet):
    one, two = await fleet(2)
    await (await one.join(token=token())).drop()
    store = two.bridge.runtime.store
    store.seize("ada/main", store.owner("ada/main"))
    await (await two.join(token=token())).ok("post", text="written elsewhere")
    assert (await one.join(token=token())).texts == ["written elsewhere"]


async def test_the_door_between_bridges_is_shut_to_players(fleet):
    (one,) = await fleet(1)
    for headers in ({}, {"Authorization": f"Bearer {token()}"}):
        assert (await get(one.bridge.port, "/peer", **headers))[0] == 404


async def test_bridges_share_the_cap_on_a_provider(fleet):
    _, two = await fleet(2, budget={"concurrency": {"deepseek": 10}})
    (fairness,) = (each for each in two.bridge.slots.middleware if isinstance(each, Fairness))
    assert fairness.queues["deepseek"]._places() == 5


async def test_a_drain_lets_a_turn_finish_and_sends_everybody_on(stage, fleet):
    one, two = await fleet(2)
    stage.vendor.script(says(["Wait. ", go_on := asyncio.Event(), "[CMD:OpenDoor(1)]Open."]))
    idle, busy = await one.join(token=token("bo")), await one.join(token=token(), commands=[DOOR])
    ok = await busy.ok("say", text="open door 1")
    drain = asyncio.create_task(one.bridge.drain(30))
    assert await idle.closed() == 1001
    assert [(await get(one.bridge.port, path))[0] for path in ("/healthz", "/readyz")] == [200, 503]
    with pytest.raises(InvalidStatus, match="503"):
        await one.connect()
    await busy.send({"type": "say", "id": "later", "text": "and then?"})
    go_on.set()
    assert (await busy.ended(ok))["status"] == "done" and statuses(busy.last) == ["ok"]
    assert await busy.closed() == 1001
    await drain
    moved = await two.join(token=token())
    await moved.ended(await moved.ok("say", id="later", text="and then?"))
    assert moved.texts == ["open door 1", "Wait. Open.", "and then?", "Yes."]


async def test_a_drain_has_a_deadline(stage, host):
    await host()
    stage.vendor.script(says(["For ever ", asyncio.Event()]))
    game = await stage.join(token=token())
    await game.ok("say", text="hi")
    await game.frame("bubble.delta")
    await stage.bridge.drain(0.1)
    await stage.stop()
    assert (game.all("turn.end")[0]["status"], game.last["text"].strip()) == ("cancelled", "For ever")


async def test_one_command_exports_and_one_erases_a_player_who_is_online(stage, fleet, database):
    (one,) = await fleet(1)
    games = [await one.join(slot, token=token(who)) for who, slot in (("ada", "a"), ("ada", "b"), ("ada2", "a"))]
    for game, text in zip(games, ("ada's first", "ada's second", "another's"), strict=True):
        await game.ask(text)
        await game.ask("and settle")
    (config := stage.folder / "bridge.toml").write_text(f'[storage]\nurl = "{database}"\n')

    async def players(*args):
        return await asyncio.to_thread(main, ["players", *map(str, args), "--config", str(config)])

    out = stage.folder / "ada.json"
    assert await players("export", "ada", "-o", out) == 0
    exported = json.loads(text := out.read_text(encoding="utf-8"))
    assert [slot["slot"] for slot in exported["slots"]] == ["ada/a", "ada/b"]
    assert {row["meter"] for row in exported["spending"]} == {"messages", "tokens"}
    assert "ada's second" in text and "another's" not in text

    assert await players("erase", "ada") == 0
    await games[0].send({"type": "post", "id": "late", "text": "back from the dead"})
    assert await games[0].closed() in (1011, 1012)
    assert not sql(database, "SELECT 1 FROM bridge_batches WHERE position(%s in lines) > 0", b"ada's")
    assert sql(database, "SELECT name FROM bridge_slots UNION SELECT account FROM bridge_meters ORDER BY 1") == [
        (b"ada2",),
        (b"ada2/a",),
    ]
    assert await players("erase", "ada") == 1


async def test_a_load_in_a_drain_still_stops_the_turn_of_the_play_that_was_left(stage, host):
    await host()
    stage.vendor.script(says(["Wait. ", go_on := asyncio.Event(), "[CMD:GiveItem(Key)]"]))
    game = await stage.join(token=token(), commands=[GIVE])
    await game.ok("say", text="the key, please")
    await game.frame("bubble.delta")
    drain = asyncio.create_task(stage.bridge.drain(30))
    await asyncio.sleep(0)
    await game.send({"type": "checkpoint.load", "id": "load", "checkpoint": ""})
    await game.send({"type": "pause", "id": "behind", "paused": False})
    await game.until(lambda: any(ok["id"] in ("load", "behind") for ok in game.all("ok")))
    go_on.set()
    await drain
    assert not game.calls


async def test_a_fact_set_in_a_drain_still_gates_the_running_turn(stage, host):
    door = spec("OpenDoor", {"id": {"type": "integer"}}, when={"power": "on"})
    await host({"pins": pins(stage.folder, commands=[door], facts=["power"])})
    stage.vendor.script(says(["Wait. ", go_on := asyncio.Event(), "[CMD:OpenDoor(1)]"]))
    game = await stage.join(token=token(), commands=[door])
    await game.ok("state.set", values={"power": "on"})
    await game.ok("say", text="open door 1")
    await game.frame("bubble.delta")
    drain = asyncio.create_task(stage.bridge.drain(30))
    await asyncio.sleep(0)
    await game.send({"type": "state.set", "id": "off", "values": {"power": "off"}})
    await game.ok("pause", paused=False)
    go_on.set()
    await drain
    assert not game.calls


async def test_an_erased_player_is_named_nowhere_in_the_data_folder(stage, host):
    await host()
    await (await stage.join(token=token("76561198000000042"))).ask("hi")
    await stage.stop()
    (config := stage.folder / "bridge.toml").write_text("")
    assert main(["players", "erase", "76561198000000042", "--config", str(config), "--data-dir", str(stage.data)]) == 0
    named = [
        path.relative_to(stage.data)
        for path in stage.data.rglob("*")
        if "76561198000000042" in path.name or (path.is_file() and b"76561198000000042" in path.read_bytes())
    ]
    assert not named


async def test_a_hello_that_was_held_up_on_another_bridge_does_not_end_the_live_client(stage, fleet):
    one, two = await fleet(2)
    stage.vendor.script(says(["Wait. ", go_on := asyncio.Event(), "Done."]))
    async with one.client(token=token()) as client:
        asking = asyncio.create_task(client.ask("hi"))
        await stage.vendor.request(0)
        (seat,) = one.bridge.slots.open[0].clients.all
        await two.join(token=token(), client=seat.id)
        go_on.set()
        assert (await asking).text == "Wait. Done."


async def test_a_bridge_whose_loop_hangs_lets_its_lease_run_out(fleet, database, monkeypatch):
    monkeypatch.setattr("bridge.storage.postgres.BEAT_S", 0.02)
    monkeypatch.setattr("bridge.storage.postgres.LEASE_S", 0.2)
    await fleet(1)
    deadline, expired = time.monotonic() + 30, "SELECT 1 FROM bridge_nodes WHERE expires < now()"
    while not sql(database, expired):  # This never awaits, and so is the hang.
        assert time.monotonic() < deadline
    while await asyncio.to_thread(sql, database, expired):
        assert time.monotonic() < deadline
