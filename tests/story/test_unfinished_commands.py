"""A Python command that is cut after the game has done its part never has that part done twice."""

import pytest

from tests.support.game import spec, statuses

COINS = spec("AddCoins", {"amount": {"type": "integer"}})
PACK = """
    from bridge import Context, Refuse, command

    @command
    async def pay_reward(ctx: Context) -> None:
        if ctx.state.get("paid"):
            raise Refuse("The reward has been paid.")
        await ctx.call("AddCoins", amount=50)
        await ctx.call("AddCoins", amount=5)
        ctx.state["paid"] = True

    @command
    async def tip(ctx: Context) -> None:
        await ctx.call("AddCoins", amount=50)

    @command
    async def wage(ctx: Context) -> None:
        ctx.state["days"] = ctx.state.get("days", 0) + 1
        await ctx.call("AddCoins", amount=50)

    @command
    async def buy(ctx: Context) -> None:
        ctx.state["bought"] = True
        if await ctx.call("AddCoins", amount=0) < 50:
            raise Refuse("Too poor.")
"""


@pytest.mark.parametrize("cut", ["crash", "save"])
@pytest.mark.parametrize(("command", "paid"), [("PayReward", [50, 5]), ("Tip", [50] * 4), ("Wage", [50] * 3)])
async def test_the_next_run_finishes_the_one_that_was_cut(stage, cut, command, paid):
    await stage.start(commands=[stage.pack(PACK)])
    first = await stage.join(commands=[COINS])
    first.answer = lambda call: None
    stage.vendor.script(f"Here. [CMD:{command}()]")
    await first.ok("say", text="pay")
    call, log = await first.frame("command.call"), stage.log_path().read_bytes()
    await stage.stop()
    if cut == "crash":
        stage.only_log(log)
    game = await stage.join(commands=[COINS], checkpoint=call["checkpoint"] + "~" if cut == "save" else None)
    stage.vendor.responder = lambda request: "No."
    for _ in range(3):
        stage.vendor.script(f"Here. [CMD:{command}()]")
        await game.ask("pay")
    assert [call["args"]["amount"] for call in first.calls + game.calls] == paid


async def test_a_call_that_failed_is_made_again_and_the_one_before_it_is_not(stage):
    await stage.start(commands=[stage.pack(PACK)])
    game = await stage.join(commands=[COINS])
    game.answer = lambda call: {"ok": len(game.calls) != 2}
    stage.vendor.responder = lambda request: "No."
    for _ in range(3):
        stage.vendor.script("Here. [CMD:PayReward()]")
        await game.ask("pay")
    assert [call["args"]["amount"] for call in game.calls] == [50, 5, 5]


@pytest.mark.parametrize("first", [10, None])
async def test_a_command_that_refused_or_broke_on_an_answer_asks_the_game_afresh(stage, first):
    await stage.start(commands=[stage.pack(PACK)])
    game = await stage.join(commands=[COINS])
    game.answer = lambda call: {"ok": True, "value": first if len(game.calls) == 1 else 100}
    stage.vendor.responder = lambda request: "Hm."
    for _ in range(2 if first else 3):
        stage.vendor.script("Let me see. [CMD:Buy()]")
        await game.ask("buy")
    assert len(game.calls) == 2 and statuses(game.last)[0] == "ok"
