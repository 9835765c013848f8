"""The package against a hosted bridge, by the steps that a studio takes."""

import asyncio

from bridge.hosting.pins import Recorder
from tests.support.hosted import ENV, SECRET


async def test_recorded_pins_let_the_game_in_and_a_token_that_expires_in_mid_command_costs_nothing(
    stage, runtime, core_tests
):
    async def play(secret):
        await asyncio.to_thread(runtime.test, core_tests, "OpenTheDoor", BRIDGE_URL=stage.bridge.url, SECRET=secret)

    stage.vendor.responder = lambda request: "Open. [CMD:OpenDoor(1)]"
    await stage.start()
    stage.bridge.context.recorder = Recorder(pins := stage.folder / "pins.json", stage.bridge.runtime.config)
    await play("")
    stage.env |= ENV
    await stage.start(hosted={"pins": pins})
    await play(SECRET)
    assert len(stage.vendor.requests) == 2
