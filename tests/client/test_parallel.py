"""The client against a real bridge on which each contact has its own queue."""

import asyncio
import random
import re

import pytest

from bridge.client import Client, GameCommand
from bridge.protocol.shapes import CommandPart
from bridge.server import Bridge
from tests.support.proxy import Proxy
from tests.support.vendor import Vendor, says

CONTACTS = ("ada", "nova", "kit")
NUMBER = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}


@pytest.fixture
async def vendor():
    async with Vendor() as vendor:
        yield vendor


@pytest.fixture
async def bridge(vendor, tmp_path):
    config = vendor.config(contacts={name: {"name": name} for name in CONTACTS})
    async with Bridge(config, vendor.env, tmp_path, port=0) as bridge:
        yield bridge


def calls(client):
    return [part for bubble in client.bubbles for part in bubble.parts or [] if isinstance(part, CommandPart)]


def shows(client, text):
    return client.until(lambda: any(bubble.text == text for bubble in client.bubbles))


async def test_each_ask_gets_its_own_reply_through_another_threads_retry_and_stop(bridge, vendor):
    go_on = asyncio.Event()
    vendor.script(says(["Ada 一", asyncio.Event()]), says(["Nova 二", go_on, "三"]), "Kit.", "Kit again.")
    async with Client(bridge.url, "s") as client:
        ada = asyncio.create_task(client.ask("one", contact="ada"))
        await shows(client, "Ada 一")
        nova = asyncio.create_task(client.ask("two", contact="nova"))
        await shows(client, "Nova 二")
        assert (await client.ask("three", contact="kit")).text == "Kit."
        await client.retry(contact="kit")
        await shows(client, "Kit again.")
        assert client.parallel and await client.cancel(contact="ada")
        go_on.set()
        replies = [(reply.status, reply.text) for reply in await asyncio.gather(ada, nova)]
    assert replies == [("cancelled", "Ada 一"), ("done", "Nova 二三")]


@pytest.mark.parametrize("seed", range(3))
async def test_a_save_at_any_instant_agrees_with_calls_that_finish_out_of_order(bridge, vendor, seed):
    def respond(request):
        asked = re.search(r"pay (\d+)$", request.body["messages"][-1]["content"])
        return f"[CMD:Pay({asked[1]})]" if asked else "Paid."

    vendor.responder = respond
    rng, gates, paid, saves = random.Random(seed), {}, [], set()

    def save(_=None):
        saves.add((client.checkpoint, frozenset(paid), frozenset(gates)))

    async def pay(n):
        gates[n] = asyncio.Event()
        started.put_nowait(n)
        await gates[n].wait()
        paid.append(n)
        del gates[n]
        asyncio.get_running_loop().call_soon(save)

    started = asyncio.Queue()
    command = GameCommand(name="Pay", parameters=NUMBER, handler=pay)
    async with Proxy(bridge.url) as proxy, Client(proxy.url, "s", commands=[command]) as client:
        stop = client.subscribe(save)
        asks = [asyncio.create_task(client.ask(f"pay {n}", contact=CONTACTS[n % 3])) for n in range(9)]
        for _ in range(3):
            for n in rng.sample([await started.get() for _ in CONTACTS], 3):
                gates[n].set()
                if rng.random() < 0.3:
                    proxy.cut()
                if rng.random() < 0.7:
                    await asks[n]
        await asyncio.gather(*asks)
        stop()
        assert sorted(paid) == list(range(9))
        for checkpoint, world, running in saves:
            await client.load(checkpoint)
            statuses = {part.args["n"]: part.status for part in calls(client)}
            ok, unknown = ({n for n in statuses if statuses[n] == status} for status in ("ok", "unknown"))
            assert ok <= world <= ok | unknown and running <= unknown
