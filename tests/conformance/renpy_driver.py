"""Plays the Ren'Py add-on's client in this process, polling it as the engine does. `tests/renpy` has the engine."""

import asyncio
import contextlib

from tests.conformance.driver import Driver
from tests.renpy.addon import module
from tests.support.game import DOOR


@contextlib.asynccontextmanager
async def start(request, url):
    own, running, holding = {"done": 0, "opened": [], "answers": {}, "saves": {}}, [], False

    def open_door(call):
        own["opened"].append(call["args"]["id"])
        running.append(call["call"])
        finish()

    def finish():
        while running and not holding:
            client.finish(running.pop(0), {"ok": True})

    def show():
        bubbles = [
            {key: each[key] for key in ("id", "contact", "role", "text", "status")}
            | {"labels": [part.get("label") for part in each.get("parts") or () if part["type"] == "command"]}
            for each in client.view.bubbles.values()
        ]
        driver.show(own | {"connected": client.connected, "bubbles": bubbles, "unread": client.view.unread})

    async def send(order):
        nonlocal holding
        n = str(order["n"])

        def note(answer):
            own["answers"][n] = answer.get("code", "ok")

        client.poll()
        match order["op"]:
            case "save":
                own["saves"][n] = client.saved
            case "load":
                client.load(order["saved"], note)
            case "hold":
                holding = order["on"]
                finish()
            case "fact":
                client.request({"type": "state.set", "values": {order["name"]: order["value"]}})
            case "read":
                client.request({"type": "thread.read", "contact": order["contact"]})
            case op:
                client.request({"type": op, "text": order["text"], "contact": order.get("contact", "default")}, note)
        own["done"] = order["n"]
        show()

    async def poll():
        while True:
            if client.poll():
                show()
            await asyncio.sleep(0.005)

    driver = Driver(send)
    client = module("client").Client(lambda: (url, None), "main", "zh-CN", [DOOR], open_door)
    polling = asyncio.create_task(poll())
    polling.add_done_callback(lambda task: task.cancelled() or driver.end(repr(task.exception())))
    try:
        yield driver
    finally:
        polling.cancel()
        client.close()
