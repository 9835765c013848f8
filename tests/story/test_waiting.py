"""Posts and events that wait for a condition."""

import asyncio
from functools import partial

import pytest

from bridge.server.inspector.capture import capture
from tests.support.vendor import calls, says

DAWN = {"hour": {">=": 6}}


async def texts(game):
    await game.ok("history.get")
    return game.texts


async def test_it_fires_once_survives_a_restart_and_rewinds_with_a_save(stage):
    game = await stage.join()
    await game.ok("post", text="Morning.", when=DAWN)
    await game.ok("post", text="Noon.", when={"game_time": {">=": 12}}, game_time=3)
    night = (await game.ok("state.set", values={"hour": 5}))["checkpoint"]
    await stage.start()
    game = await stage.join()
    assert await texts(game) == []
    due = (await game.ok("state.set", values={"hour": 6}))["checkpoint"]
    for hour in (2, 7):
        await game.ok("state.set", values={"hour": hour}, game_time=13)
    assert await texts(game) == ["Morning.", "Noon."] and game.last["game_time"] == 13
    after = game.checkpoint
    await game.ok("checkpoint.load", checkpoint=night)
    assert await texts(game) == []
    await game.ok("state.set", values={"hour": 8})
    assert await texts(game) == ["Morning."]
    assert await texts(await stage.join(checkpoint=due)) == ["Morning."]
    assert await texts(await stage.join(checkpoint=after)) == ["Morning.", "Noon."]


async def test_it_can_be_withdrawn_and_their_number_is_limited(stage):
    await stage.start(limits={"waiting_messages": 1})
    game = await stage.join()
    request = (await game.ok("event", text="Dawn.", reply=True, when=DAWN))["id"]
    assert await game.refused("post", text="Another.", when=DAWN) == "queue_full"
    assert [(await game.ok("schedule.cancel", request=request))["cancelled"] for _ in range(2)] == [True, False]
    await game.ok("state.set", values={"hour": 6})
    assert await texts(game) == [] and not stage.vendor.requests


async def test_retry_and_branch_steps_neither_repeat_nor_lose_one_that_a_pack_sent(stage):
    pack = stage.pack('''
        from bridge import Context, command

        @command
        def promise(ctx: Context):
            """Promise to write."""
            ctx.cancel_scheduled(ctx.post("Never mind."))
            ctx.post("At once.", contact="ada")
            ctx.post("Morning.", when={"hour": {">=": 6}})
            ctx.post("Noon.", when={"hour": 12})
    ''')
    await stage.start(commands=[pack], contacts={"ada": {}})
    game = await stage.join()
    stage.vendor.script(calls(("Promise", {})), says("One."), says("Two."))
    await game.ask("write")
    await game.ok("state.set", values={"hour": 6})
    await game.ended(await game.ok("retry"))
    for index in (0, 1, 0):
        mine = next(bubble for bubble in game.bubbles.values() if bubble["role"] == "player")
        await game.ok("branch.set", bubble=mine["id"], index=index)
    await game.ok("state.set", values={"hour": 12})
    assert sorted(await texts(game)) == ["At once.", "Morning.", "Noon.", "One.", "write"]


@pytest.mark.parametrize("moment", ["queued", "asked"])
@pytest.mark.parametrize("then", ["load", "restart"])
async def test_an_unprompted_message_that_a_quicksave_caught_arrives_afterwards(stage, moment, then):
    game = await stage.join()
    stage.vendor.script(says(["Half", asyncio.Event()] if moment == "queued" else [asyncio.Event()]), says("Help!"))
    if moment == "queued":
        await game.ok("say", text="hello")
        await game.frame("bubble.delta")
    event = await game.ok("event", text="The hull is breached.", reply=True)
    saved = (await game.ok("post", text="Hurry."))["checkpoint"]
    while not stage.vendor.requests:
        await game.ok("history.get")
    if then == "restart":
        await stage.start()
    game = await stage.join(checkpoint=saved if then == "load" else None)
    assert (await game.ended(event))["status"] == "done"
    assert (await texts(game))[2 * (moment == "queued") :] == ["Help!", "Hurry."]
    assert stage.prompt().count("The hull is breached.") == 1


async def test_an_event_that_ran_again_after_a_load_is_captured_as_its_latest_play(stage):
    game = await stage.join()
    stage.vendor.script("First.", says([asyncio.Event()]), "Third.")
    turn = (await game.ok("event", text="Dawn.", reply=True, when=DAWN))["turn"]
    saved = (await game.ok("state.set", values={"hour": 6}))["checkpoint"]
    await game.frame("turn.end")
    await game.ok("checkpoint.load", checkpoint=saved)
    await stage.vendor.request(1)
    await game.ok("checkpoint.load", checkpoint=game.checkpoint)
    await game.until(lambda: game.texts == ["Third."] and game.last["status"] == "done")
    scenario = await stage.bridge.slots.find("main").log.journal.read(
        partial(capture, turn=turn, config=stage.bridge.runtime.config)
    )
    assert "reply: Third.\n" in scenario


async def test_a_pack_cannot_pass_the_limit_on_waiting_messages_and_no_condition_is_huge(stage):
    pack = """
        from bridge import Context, command

        @command
        def write(count: int, ctx: Context):
            for _ in range(count):
                ctx.post("Later.", when={"hour": 6})
    """
    await stage.start(commands=[stage.pack(pack)], limits={"waiting_messages": 3})
    game = await stage.join()
    stage.vendor.script("[CMD:Write(2)][CMD:Write(2)][CMD:Write(1)]", "Hm.")
    await game.ask("write")
    assert [part["status"] for part in game.last["parts"] if part["type"] == "command"] == ["ok", "failed", "ok"]
    await game.ok("state.set", values={"hour": 6})
    assert await game.refused("post", text="x", when={"room": {"in": ["a" * 20] * 1000}}) == "bad_frame"
    assert game.texts.count("Later.") == 3
