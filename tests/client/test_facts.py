"""Facts that a game sets every frame, against the real server."""

import asyncio
import itertools
import json

import pytest

from bridge.client import Client, GameCommand, facts
from bridge.client.outbox import Outbox
from bridge.config.samples import station_config
from bridge.errors import BridgeError
from bridge.protocol.pushes import Ok
from bridge.server import Bridge
from tests.support.proxy import Proxy
from tests.support.vendor import Vendor, says


@pytest.fixture
async def vendor():
    async with Vendor() as vendor:
        yield vendor


@pytest.fixture
async def bridge(vendor, tmp_path):
    async with Bridge(vendor.config(), vendor.env, tmp_path, port=0) as bridge:
        yield bridge


@pytest.fixture
def sent(monkeypatch):
    """The values of each `state.set` that a client puts on its socket, and the type of each other request."""
    sent, take = [], Outbox.take

    async def watched(outbox):
        frame = json.loads(data := await take(outbox))
        sent.append(frame.get("values", frame["type"]))
        return data

    monkeypatch.setattr(Outbox, "take", watched)
    return sent


async def held(client):
    return (await client.request({"type": "state.get"})).values


async def test_facts_are_merged_and_go_ahead_of_a_message_and_of_a_result(bridge, vendor, sent):
    vendor.script("[CMD:Open()]", "Done.")
    door = GameCommand(name="Open", when={"x": 599}, handler=lambda: client.set_fact("open", True))
    async with Client(bridge.url, "s", commands=[door]) as client:
        for x in range(600):
            client.set_fact("x", x)
            client.set_fact("deck", 2)
        await client.ask("open it")
    assert sent == [{"x": 599, "deck": 2}, "say", {"open": True}, "command.result"]


async def test_a_value_that_the_bridge_holds_is_not_sent_again(bridge, sent):
    async with Client(bridge.url, "s") as client:
        await client.set_state({"lamp": 1, "bag": (bag := ["key"])})
        await client.set_state({"lamp": 1, "bag": bag})
        client.set_fact("lamp", 2)
        await client.set_state({"lamp": 1})
        bag.append("map")
        await client.set_state({"lamp": 1, "bag": bag})
        await client.set_state({"lamp": True})
        await client.set_state({"lamp": True}, hidden=True)
        assert await held(client) == {"bag": ["key", "map"]}
        client.set_fact("last", 1)
    assert sent == [{"lamp": 1, "bag": ["key"]}, {"bag": bag}, {"lamp": True}, {"lamp": True}, "state.get", {"last": 1}]


async def test_the_same_value_is_sent_again_when_something_else_may_have_changed_it(bridge):
    async with Proxy(bridge.url) as proxy, Client(proxy.url, "s") as client, Client(bridge.url, "s") as other:

        async def while_away():
            proxy.down()
            await client.until(lambda: not client.connected)
            await other.set_state({"lamp": "off"})
            proxy.up()
            await client.until(lambda: client.connected)

        await client.set_state({"lamp": "on"})
        for change in (
            lambda: client.load(""),
            lambda: other.load(""),
            lambda: other.set_state({"lamp": None}),
            lambda: client.request({"type": "state.set", "values": {"lamp": "off"}}),
            while_away,
        ):
            await change()
            assert await held(client) != {"lamp": "on"}
            await client.set_state({"lamp": "on"})
            assert await held(other) == {"lamp": "on"}


async def test_the_game_can_set_back_a_fact_that_a_pack_changed(tmp_path):
    async with Bridge(station_config(), {}, tmp_path, port=0) as bridge, Client(bridge.url, "s") as client:
        await client.ask("open door 1")
        before = await held(client)
        await client.set_state(before)
        await client.ask("open door 2")
        assert await held(client) != before
        await client.set_state(before)
        assert (await held(client)).items() >= before.items()


async def test_a_save_holds_the_unsent_facts_and_a_load_drops_them(bridge):
    async with Client(bridge.url, "s") as client:
        client.set_fact("x", 1)
        saved = await client.save()
        client.set_fact("x", 2)
        await client.load(saved)
        assert await held(client) == {"x": 1}


async def test_a_refused_fact_does_not_take_those_merged_with_it(bridge):
    async with Client(bridge.url, "s") as client:
        deep = json.loads("[" * 60 + "]" * 60)
        changes = [{"a": 1}, {"b": 2}, {"deep": deep, "with_it": 3}, {"c": 4}]
        answers = await asyncio.gather(*map(client.set_state, changes), return_exceptions=True)
        assert [isinstance(answer, BridgeError) for answer in answers] == [False, False, True, False]
        assert await held(client) == {"a": 1, "b": 2, "c": 4}


@pytest.mark.parametrize(("in_turn", "fewest", "most"), [(False, 110, 132), (True, 200, 252)])
async def test_a_minute_at_60_hz_stays_far_below_a_hosted_bridges_600_frames(monkeypatch, in_turn, fewest, most):
    now, frames = 0.0, []
    monkeypatch.setattr("time.monotonic", lambda: now)
    merger = facts.Facts(False, lambda frame, _: frames.append((now, frame["values"])))
    merger.follow(connected=True, in_turn=in_turn)
    for tick in range(3600):
        now = tick / 60
        merger.merge({"x": tick, "door": "open" if now >= 31 else "shut"}, None, False)
        for _ in range(2):  # A timer that is due runs in the second pass of the loop.
            await asyncio.sleep(0)
    merger.flush()
    monkeypatch.undo()
    assert fewest <= len(frames) <= most
    assert [int(at * 2) for at, values in frames if "door" in values] == [0, 62]


async def test_a_changing_fact_reaches_a_turn_that_another_client_started(bridge, vendor, sent, monkeypatch):
    monkeypatch.setattr(facts, "WATCHED_S", 3600)
    vendor.script(says(["Well", asyncio.Event()]))
    async with Client(bridge.url, "s") as game, Client(bridge.url, "s") as tablet:
        await game.set_state({"x": 0})
        game.set_fact("x", 1)
        setting = asyncio.create_task(game.set_state({"x": 2}))
        await tablet.say("hi")
        await setting
    assert sent == [{"x": 0}, "say", {"x": 2}]


@pytest.mark.parametrize(("unwatched", "longest_gap"), [(None, 0.55), (True, 2.05)])
async def test_a_fact_that_a_message_waits_for_is_seen_in_every_second(monkeypatch, unwatched, longest_gap):
    def send(frame, done):
        times.append(now)
        done(Ok(id="1", unwatched=unwatched))

    now, times = 0.0, []
    monkeypatch.setattr("time.monotonic", lambda: now)
    merger = facts.Facts(False, send)
    merger.follow(connected=True, in_turn=False)
    for tick in range(600):
        now = tick / 60
        merger.merge({"x": tick}, None, False)
        for _ in range(2):
            await asyncio.sleep(0)
    merger.flush()
    monkeypatch.undo()
    assert longest_gap - 0.1 < max(later - earlier for earlier, later in itertools.pairwise(times)) < longest_gap


async def test_the_bridge_says_which_changing_facts_no_message_waits_for(bridge):
    async with Client(bridge.url, "s") as game, Client(bridge.url, "s"):
        await game.post("Arrived.", when={"x": {">": 5}})
        answers = [await game.request({"type": "state.set", "values": {name: 1}, "changing": True}) for name in "xy"]
    assert [(answer.unwatched, answer.unneeded) for answer in answers] == [(None, None), (True, None)]


@pytest.mark.parametrize("need", ["a waiting message", "another client"])
async def test_a_changing_fact_is_held_until_something_could_need_it(bridge, sent, monkeypatch, need):
    async def change(*values):
        for value in values:
            game.set_fact("x", value)
        for _ in range(3):  # A timer that is due runs in the second pass of the loop.
            await asyncio.sleep(0)

    async with Client(bridge.url, "s") as game:
        await game.post("Far away.", when={"y": 1})
        await change(1, 2)
        await game.save()
        monkeypatch.setattr(facts, "STEADY_S", 30)
        game._facts._sent_at -= 31
        game._facts._free_at -= 31
        await change(3, 4)
        assert sent[-2:] == [{"x": 2}, "checkpoint.create"]
        if need == "another client":
            async with Client(bridge.url, "s"), asyncio.timeout(20):
                await game.set_state({"x": 4})
        else:
            await game.post("Arrived.", when={"x": {">": 5}})
            game._facts._sent_at -= 31
            await change(5, 6)
            async with asyncio.timeout(20):
                await game.until(lambda: game.bubbles)
