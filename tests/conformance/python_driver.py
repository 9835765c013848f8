import asyncio
import contextlib

from bridge.client import Client, GameCommand
from bridge.errors import BridgeError
from tests.conformance.driver import Driver
from tests.support.game import DOOR


@contextlib.asynccontextmanager
async def start(request, url):
    own, free, tasks = {"done": 0, "opened": [], "answers": {}, "saves": {}}, asyncio.Event(), set()

    async def open_door(id):
        own["opened"].append(id)
        show()
        await free.wait()

    def show(_=None):
        bubbles = [
            each.model_dump(include={"id", "contact", "role", "text", "status"})
            | {"labels": [part.label for part in each.parts or () if part.type == "command"]}
            for each in client.bubbles
        ]
        driver.show(own | {"connected": client.connected, "bubbles": bubbles, "unread": client.unread})

    async def note(n, work):
        try:
            await work
            own["answers"][n] = "ok"
        except BridgeError as error:
            own["answers"][n] = error.code
        show()

    async def send(order):
        n = str(order["n"])
        match order["op"]:
            case "save":
                own["saves"][n] = client.checkpoint
            case "hold":
                free.clear() if order["on"] else free.set()
            case "fact":
                client.set_fact(order["name"], order["value"])
            case op:
                method = getattr(client, "mark_read" if op == "read" else op)
                first = order.get("saved", order.get("text", order.get("contact")))
                work = method(first, contact=order["contact"]) if op == "say" else method(first)
                tasks.add(asyncio.create_task(note(n, work)))
        await asyncio.sleep(0)
        own["done"] = order["n"]
        show()

    free.set()
    driver = Driver(send)
    async with Client(url, "main", commands=[GameCommand(**DOOR, handler=open_door)], locale="zh-CN") as client:
        client.subscribe(show)
        show()
        yield driver
    await asyncio.gather(*tasks)
