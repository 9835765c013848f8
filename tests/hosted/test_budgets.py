import asyncio

import pytest

from bridge.errors import BridgeError
from bridge.hosting.fairness import FairQueue
from bridge.providers.types import Message, Prompt
from bridge.storage.stores import open_meters, open_store
from tests.support.hosted import metrics, token
from tests.support.vendor import fails, says

NOON = 20_000 * 86400 + 12 * 3600.0


def used(end):
    return end["usage"]["prompt_tokens"] + end["usage"]["completion_tokens"]


async def spent(stage, account, meter="tokens"):
    """Stops the bridge, which settles what is open."""
    config = stage.bridge.runtime.config
    await stage.stop()
    store = open_store(config, stage.data)
    meters = open_meters(store, stage.data)
    history = meters.history(account)
    meters.close()
    store.close()
    return sum(amount for name, _, amount in history if name == meter)


@pytest.fixture(autouse=True)
def _answering(stage):
    stage.vendor.responder = lambda _: "Yes."


async def test_messages_are_limited_in_any_sixty_seconds_with_the_time_to_wait(stage):
    await stage.start(budget={"player": {"messages_per_minute": 2}})
    game, budgets = await stage.join(locale="zh"), stage.bridge.budgets
    budgets.clock = lambda: NOON + 50
    first = await game.ok("say", id="first", text="one")
    await game.ended(first)
    budgets.clock = lambda: NOON + 70
    await game.ask("two")
    for kind, fields in (("say", {"text": "three"}), ("retry", {}), ("event", {"text": "Boom.", "reply": True})):
        error = await game.request(kind, **fields)
        assert (error["code"], error["retry"], round(error["wait_s"])) == ("too_fast", True, 41)
    assert "太快" in error["message"]
    await game.ok("event", text="No reply, so no message.")
    assert await game.ok("say", id="first", text="one") == first
    await (await stage.join("another")).ask("mine")
    budgets.clock = lambda: NOON + 70 + error["wait_s"]
    await game.ask("three")
    assert await game.refused("say", text="four") == "too_fast"


async def test_a_day_of_tokens_outlasts_loads_deletion_and_restarts_and_ends_at_midnight(stage):
    await stage.start(budget={"player": {"tokens_per_day": 10}, "utc_offset_h": 8})
    stage.bridge.budgets.clock = lambda: NOON
    game = await stage.join()
    assert (await game.ask("one"))["status"] == "done"
    await game.ok("checkpoint.load", checkpoint="")
    await game.ok("slot.delete")
    await stage.start()
    stage.bridge.budgets.clock = lambda: NOON + 0.7
    game = await stage.join()
    error = await game.request("say", text="two")
    assert (error["code"], round(error["wait_s"])) == ("budget_spent", 4 * 3600 - 1)
    stage.bridge.budgets.clock = lambda: NOON + 0.7 + error["wait_s"]
    assert (await game.ask("two"))["status"] == "done"


async def test_money_is_counted_from_reported_usage_and_the_prices(stage):
    price = {"input": 1000, "output": 4000}
    await stage.start(budget={"total": {"money_per_day": 0.001}}, providers={"deepseek": {"price": price}})
    usage = (await (await stage.join("one")).ask("hi"))["usage"]
    assert await (await stage.join("two")).refused("say", text="hi") == "total_budget_spent"
    expected = (usage["prompt_tokens"] * 1000 + usage["completion_tokens"] * 4000) / 1e6
    assert await spent(stage, "", "money") == pytest.approx(expected)


async def test_a_money_budget_never_lets_a_provider_without_a_price_run_free(stage):
    with pytest.raises(BridgeError, match=r"providers\.deepseek\.price"):
        await stage.start(budget={"total": {"money_per_day": 1}})
    await stage.start(providers={"deepseek": {"price": {"input": 1, "output": 1}}})
    game = await stage.join()
    await game.ok("provider.set", provider="doubao")
    assert (await game.ask("hi"))["error"]["code"] == "bad_config" and not stage.vendor.requests


async def test_a_cancelled_stream_is_counted_and_a_refused_request_is_not(stage):
    await stage.start(budget={"player": {"tokens_per_day": 10**6}})
    stage.vendor.script(fails("key"), says(["A long essay. " * 50, asyncio.Event()]))
    await (await stage.join("refused")).ask("hi")
    game = await stage.join("cancelled")
    await game.ok("say", text="hi")
    await game.frame("bubble.delta")
    await game.ok("cancel")
    real = stage.vendor.requests[-1].tokens + 200
    assert real <= await spent(stage, "cancelled") < 3 * real
    await stage.start()
    assert await spent(stage, "refused") == 0


async def test_background_work_is_counted_and_stopped_too(stage):
    await stage.start(budget={"player": {"tokens_per_day": 3}})
    game = await stage.join()
    (slot,) = stage.bridge.slots.open
    work = (slot.log.runtime.providers.get("deepseek"), Prompt([Message("user", "Sum it up.")]), "summary")
    await slot.models.complete(*work)
    assert await game.refused("say", text="hi") == "budget_spent"
    with pytest.raises(BridgeError, match="used up"):
        await slot.models.complete(*work)
    assert len(stage.vendor.requests) == 1


@pytest.mark.parametrize("whose", ["player", "total"])
async def test_many_slots_on_two_bridges_pass_a_budget_by_one_turn_at_most(fleet, whose):
    bridges = await fleet(2, budget={whose: {"tokens_per_day": 150}}, fallback=["doubao"])
    games = [await bridges[n % 2].join(f"s{n}", token=token("ada" if whose == "player" else f"p{n}")) for n in range(8)]
    answers = await asyncio.gather(*(game.request("say", text="hi") for game in games))
    ends = [await game.ended(answer) for game, answer in zip(games, answers, strict=True) if answer["type"] == "ok"]
    done = [used(end) for end in ends if end["status"] == "done"]
    assert 150 <= sum(done) < 150 + max(done)
    assert len(bridges[0].vendor.requests) == len(done) < 8
    stopped = [end["error"] for end in ends if "error" in end] + [each for each in answers if each["type"] == "error"]
    assert {error["code"] for error in stopped} == {"budget_spent" if whose == "player" else "total_budget_spent"}
    assert all(error["wait_s"] > 0 for error in stopped)
    await bridges[1].stop()
    assert await spent(bridges[0], "ada" if whose == "player" else "") == sum(done)


async def test_a_hosted_player_has_a_budget_without_any_config(stage, host):
    await host()
    game = await stage.join(token=token())
    for _ in range(20):
        await game.ask("hi")
    assert await (await stage.join("another", token=token())).refused("say", text="hi") == "too_fast"


async def test_a_damaged_spending_file_stops_the_spending_and_names_itself(stage):
    stage.data.mkdir()
    (stage.data / "spending.sqlite").write_text("not a database" * 100)
    await stage.start(budget={"total": {"tokens_per_day": 100}})
    error = await (await stage.join()).request("say", text="hi")
    assert error["code"] == "storage_failed" and "spending.sqlite" in error["detail"]


async def test_players_take_turns_at_a_full_provider(stage, host):
    await host(budget={"concurrency": {"deepseek": 1}})
    stage.vendor.script(says([go_on := asyncio.Event(), "First."]))
    games = []
    for number, player in enumerate(["hog"] * 4 + ["ada", "bo"]):
        games.append(game := await stage.join(str(number), token=token(player)))
        await game.ok("say", text=player)
        await stage.vendor.request(0)
        while (await metrics(stage.bridge.port))['bridge_queue_depth{provider="deepseek"}'] < number:
            pass
    assert len(stage.vendor.requests) == 1
    go_on.set()
    for game in games:
        await game.frame("turn.end", status="done")
    assert [stage.prompt(number) for number in range(6)] == ["hog", "hog", "ada", "bo", "hog", "hog"]


async def test_a_wait_for_a_place_ends_with_a_code_and_frees_nothing(stage):
    await stage.start(budget={"concurrency": {"DeepSeek": 1}, "queue_wait_s": 0.05})
    stage.vendor.script(says([asyncio.Event()]))
    first, second = await stage.join("first"), await stage.join("second")
    await first.ok("say", text="hi")
    await stage.vendor.request(0)
    assert [(await second.ask("hi"))["error"]["code"] for _ in range(2)] == ["rate_limited"] * 2
    await first.ok("cancel")
    assert (await second.ask("hi"))["status"] == "done"


@pytest.mark.parametrize("cancel_first", [True, False])
async def test_a_place_is_not_lost_to_a_waiter_who_leaves_as_it_comes_free(cancel_first):
    queue = FairQueue(lambda: 1)
    await queue.enter("a")
    leaver, stayer = (asyncio.create_task(queue.enter(lane)) for lane in "bc")
    await asyncio.sleep(0)
    for step in (leaver.cancel, queue.leave) if cancel_first else (queue.leave, leaver.cancel):
        step()
    await stayer
    assert (queue.running, queue.waiting) == (1, 0)


async def test_a_player_who_waits_for_their_own_budget_holds_no_place_at_the_provider(stage, host):
    await host(budget={"concurrency": {"deepseek": 2}, "queue_wait_s": 2, "player": {"tokens_per_day": 500}})
    stage.vendor.script(says(["For ever ", go_on := asyncio.Event()]))
    first, second = [await stage.join(slot, token=token("ada")) for slot in "ab"]
    other = await stage.join(token=token("bo"))
    await first.ok("say", text="one")
    await first.frame("bubble.delta")
    await second.ok("say", text="two")
    await second.frame("turn.start")
    await second.ok("history.get")
    end = await other.ask("mine")
    go_on.set()
    assert end["status"] == "done", end


async def test_a_request_that_is_cancelled_in_the_queue_costs_nothing(stage, host):
    await host(budget={"concurrency": {"deepseek": 1}})
    stage.vendor.script(says([asyncio.Event()]))
    first, second = await stage.join(token=token("ada")), await stage.join(token=token("bo"))
    await first.ok("say", text="hi")
    await stage.vendor.request(0)
    await second.ok("say", text="hi")
    while not (await metrics(stage.bridge.port))['bridge_queue_depth{provider="deepseek"}']:
        pass
    await second.ok("cancel")
    assert await spent(stage, "bo") == 0


PARALLEL = {"contacts": {name: {} for name in "abcdef"}}


async def test_parallel_threads_pass_a_budget_by_one_turn_at_most(stage, host):
    await host(budget={"player": {"tokens_per_day": 150}}, **PARALLEL)
    game = await stage.join(token=token())
    answers = await asyncio.gather(*(game.request("say", contact=contact, text="hi") for contact in "abcdef"))
    ends = [await game.ended(answer) for answer in answers if answer["type"] == "ok"]
    done = [used(end) for end in ends if end["status"] == "done"]
    assert 150 <= sum(done) < 150 + max(done) and len(done) < 6
    assert await spent(stage, "ada") == sum(done)


async def test_a_players_parallel_threads_share_one_turn_at_a_full_provider(stage, host):
    await host(budget={"concurrency": {"deepseek": 1}}, **PARALLEL)
    stage.vendor.script(says([go_on := asyncio.Event(), "First."]))
    hog, other = await stage.join(token=token("hog")), await stage.join(token=token())
    turns = []
    for number, (game, contact) in enumerate([*((hog, each) for each in "abcd"), (other, "a")]):
        turns.append((game, await game.ok("say", contact=contact, text="hog" if game is hog else "ada")))
        await stage.vendor.request(0)
        while (await metrics(stage.bridge.port))['bridge_queue_depth{provider="deepseek"}'] < number:
            pass
    go_on.set()
    assert {(await game.ended(ok))["status"] for game, ok in turns} == {"done"}
    assert [stage.prompt(number) for number in range(5)] == ["hog", "hog", "ada", "hog", "hog"]
