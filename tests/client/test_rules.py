"""The client's rules, against a server whose every frame the test writes, so that each race happens on cue."""

import asyncio
import json
import socket

import pytest
from pydantic import ValidationError
from websockets.asyncio.server import serve

from bridge.client import Client, GameCommand, Result
from bridge.errors import BridgeError


class Peer:
    """The server's end of one connection."""

    def __init__(self, websocket, hello):
        self.websocket, self.hello = websocket, hello

    async def send(self, kind, **fields):
        await self.websocket.send(json.dumps({"type": kind, **fields}))

    async def next(self):
        return json.loads(await self.websocket.recv())

    async def welcome(self, resumed=False):
        await self.send(
            "welcome", protocol=1, slot="s", epoch="e", resumed=resumed, provider="p", providers=[], contacts=[],
            bubble_cap=50,
        )  # fmt: skip

    async def snapshot(self, checkpoint="c0", reason="hello", bubbles=(), turns=(), epoch="e", play=None):
        await self.send(
            "snapshot", epoch=epoch, seq=1, checkpoint=checkpoint, bubbles=bubbles, turns=turns, contacts=[],
            reason=reason, play=play,
        )  # fmt: skip

    async def call(self, call, name="Give", checkpoint="c1"):
        await self.send("command.call", call=call, name=name, args={}, contact="default", checkpoint=checkpoint)

    def drop(self):
        self.websocket.transport.abort()


class Puppet:
    def __init__(self):
        self.arrivals = asyncio.Queue()

    async def handle(self, websocket):
        await self.arrivals.put(Peer(websocket, json.loads(await websocket.recv())))
        await websocket.wait_closed()

    async def admit(self, resumed=False, **snapshot):
        peer = await self.arrivals.get()
        await peer.welcome(resumed)
        if not resumed:
            await peer.snapshot(**snapshot)
        return peer


@pytest.fixture
async def puppet():
    puppet, clients = Puppet(), []

    async def join(**options):
        clients.append(Client(puppet.url, "s", **options))
        return await asyncio.gather(clients[-1].__aenter__(), puppet.admit())

    async with serve(puppet.handle, "127.0.0.1", 0, max_size=50_000) as server:
        puppet.url, puppet.join = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}/ws", join
        yield puppet
        for client in clients:
            await client.__aexit__()


def bubble(id, role, text, **more):
    return {"id": id, "contact": "default", "role": role, "text": text, "status": "done", "at": "", **more}


async def seen(client, peer):
    """Returns once the client has applied all that `peer` has sent."""
    frames = []
    client.subscribe(frames.append)
    await peer.send("ok", id="marker")
    await client.until(lambda: any(getattr(frame, "id", None) == "marker" for frame in frames))


async def code_of(task):
    with pytest.raises(BridgeError) as caught:
        await task
    return caught.value.code


async def test_unanswered_requests_are_sent_again_in_order_under_their_ids(puppet):
    client, peer = await puppet.join(checkpoint="old")
    tasks = [asyncio.create_task(client.say(text)) for text in "abc"]
    first = [await peer.next() for _ in tasks]
    await peer.send("ok", id=first[0]["id"])
    await peer.send("checkpoint", seq=7, checkpoint="c7")
    await seen(client, peer)
    peer.drop()
    again = await puppet.admit(resumed=True)
    assert [await again.next(), await again.next()] == first[1:]
    assert peer.hello["checkpoint"] == "old" and "checkpoint" not in again.hello
    assert again.hello["resume"] == {"epoch": "e", "seq": 7}
    assert again.hello["client"] == peer.hello["client"]
    for request in first[1:]:
        await again.send("ok", id=request["id"])
    await asyncio.gather(*tasks)


async def test_handlers_start_in_the_order_of_their_calls(puppet):
    order = []

    async def slow():
        order.append("async")

    commands = [GameCommand(name="A", handler=slow), GameCommand(name="B", handler=lambda: order.append("sync"))]
    _, peer = await puppet.join(commands=commands)
    await peer.call("1", "A")
    await peer.call("2", "B")
    await peer.next(), await peer.next()
    assert order == ["async", "sync"]


@pytest.mark.parametrize(
    ("handler", "expected"),
    [
        (lambda: Result(error="locked"), {"ok": False, "error": "locked"}),
        (lambda: Result({1}, memory_text="one"), {"ok": True, "value": [1], "memory_text": "one"}),
        (lambda: {}["a spoiler"], {"ok": False, "error": "Give failed in the game."}),
        (lambda: "half \ud83d", {"ok": True}),
        (None, {"ok": False, "error": "Give is not available here."}),
    ],
)
async def test_every_call_gets_a_result(puppet, handler, expected):
    _, peer = await puppet.join(commands=[GameCommand(name="Give", handler=handler)] if handler else [])
    await peer.call("k")
    result = await peer.next()
    assert result == {"type": "command.result", "id": result["id"], "call": "k", **expected}


async def test_an_answer_that_crosses_a_load_on_the_wire_is_not_used(puppet):
    client, peer = await puppet.join()
    await peer.snapshot(play="old")
    await seen(client, peer)
    asked = asyncio.create_task(client.generate("Who?"))
    request = await peer.next()
    load = asyncio.create_task(client.load(""))
    loading = await peer.next()
    await peer.send("ok", id=request["id"], value="Ada")
    await peer.send("ok", id=loading["id"])
    assert await code_of(asked) == "cancelled"
    await load


async def test_a_failed_load_fails_the_calls_that_it_skipped(puppet):
    runs = []
    client, peer = await puppet.join(commands=[GameCommand(name="Give", handler=lambda: runs.append(1))])
    load = asyncio.create_task(client.load("nowhere"))
    request = await peer.next()
    await peer.call("k")
    await peer.send("error", id=request["id"], code="unknown_checkpoint", message="", retry=False)
    assert await code_of(load) == "unknown_checkpoint"
    assert ((await peer.next())["ok"], runs, client.checkpoint) == (False, [], "c0")


async def test_ask_returns_when_a_snapshot_shows_the_turn_over(puppet):
    client, peer = await puppet.join()
    asked = asyncio.create_task(client.ask("hi"))
    request = await peer.next()
    peer.drop()
    bubbles = [bubble("1", "player", "hi"), bubble("2", "ai", "hello", ending="truncated")]
    again = await puppet.admit(bubbles=bubbles)
    assert await again.next() == request
    await again.send("ok", id=request["id"], turn="t")
    assert "resume" not in (await puppet.admit(bubbles=bubbles)).hello
    reply = await asked
    assert (reply.end, reply.status, reply.text) == (None, "truncated", "hello")


async def test_a_token_function_is_asked_at_each_connect(puppet):
    tokens = iter(["one", "two"])
    _, peer = await puppet.join(token=lambda: next(tokens))
    peer.drop()
    assert [peer.hello["token"], (await puppet.admit()).hello["token"]] == ["one", "two"]


async def test_a_token_function_that_fails_once_does_not_end_the_game(puppet):
    tokens = iter([1, 0, 2])
    _, peer = await puppet.join(token=lambda: str(2 // next(tokens)))
    await peer.websocket.close(4002)
    assert (await puppet.admit()).hello["token"] == "1"


async def test_what_a_stopping_bridge_turns_away_goes_to_the_next_one(puppet):
    client, peer = await puppet.join(commands=[GameCommand(name="Give", handler=lambda: None)])
    await peer.call("k")
    result = await peer.next()
    said = asyncio.create_task(client.say("hi"))
    say = await peer.next()
    await peer.send("error", id=result["id"], code="disk_full", message="", retry=True)
    await peer.send("error", id=say["id"], code="closing", message="", retry=True)
    await peer.websocket.close(1001)
    again = await puppet.admit()
    assert [await again.next(), await again.next()] == [result, say]
    await again.send("error", id=say["id"], code="too_fast", message="", retry=True, wait_s=2.5, detail="why")
    with pytest.raises(BridgeError, match="why") as caught:
        await said
    assert caught.value.wait_s == 2.5


async def test_a_refused_list_of_commands_stays_out_of_the_next_hello(puppet):
    client, peer = await puppet.join(commands=[GameCommand(name="Good", handler=print)])
    change = asyncio.create_task(client.set_commands([GameCommand(name="Bad", handler=print)]))
    await peer.send("error", id=(await peer.next())["id"], code="bad_command", message="", retry=False)
    assert await code_of(change) == "bad_command"
    peer.drop()
    assert (await puppet.admit()).hello["commands"] == [{"name": "Good"}]


async def test_a_replaced_client_stays_away(puppet):
    client, peer = await puppet.join()
    waiting = asyncio.create_task(client.until(lambda: False))
    await peer.websocket.close(4001)
    assert await code_of(waiting) == await code_of(client.say("hi")) == "replaced"


async def test_a_refused_hello_is_tried_again_only_if_it_says_so(puppet):
    client, peer = await puppet.join()
    said = asyncio.create_task(client.say("hi"))
    peer.drop()
    for code, retry in [("slot_locked", True), ("unauthorized", False)]:
        await (await puppet.arrivals.get()).send("error", id=None, code=code, message="", retry=retry)
    assert await code_of(said) == "unauthorized"


async def test_frames_and_parts_from_a_later_bridge_are_skipped(puppet):
    client, peer = await puppet.join()
    await peer.send("hologram", seq=2)
    await peer.send("bubble.add", seq=3, bubble=bubble("1", "ai", "", parts=[{"type": "smell"}], mood="new"))
    for seq, text in [(4, "a"), (5, "b")]:
        await peer.send("bubble.delta", seq=seq, bubble_id="1", text=text)
    await peer.send("bubble.update", seq=6, bubble=bubble("removed by the cap", "ai", "x"))
    await seen(client, peer)
    (shown,) = client.bubbles
    assert shown.text == shown.parts[1].text == "ab" and len(shown.parts) == 2


async def test_no_bridge_and_a_bad_address_are_clear_errors():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"ws://127.0.0.1:{unused.getsockname()[1]}/ws"
        assert await code_of(Client(url, "s").__aenter__()) == "unreachable"
    assert await code_of(Client("127.0.0.1", "s").__aenter__()) == "bad_url"


def test_a_misspelt_rule_is_refused():
    with pytest.raises(ValidationError, match="max_use"):
        GameCommand(name="Give", handler=print, max_use=1)


async def test_a_delta_keeps_the_spans_of_the_text_that_it_extends(puppet):
    client, peer = await puppet.join()
    part = {"type": "text", "text": "Run", "spans": [{"start": 0, "end": 3, "style": "bold"}]}
    await peer.snapshot(bubbles=[bubble("b", "ai", "Run", parts=[part])])
    await peer.send("bubble.delta", seq=2, bubble_id="b", text=" now.")
    await seen(client, peer)
    assert client.bubbles[0].parts[0].model_dump() == part | {"text": "Run now."}
