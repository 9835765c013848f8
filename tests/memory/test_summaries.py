"""The rolling summary, against a scripted model that summarises by copying."""

import asyncio
import itertools

import pytest

from bridge.errors import BridgeError
from bridge.features.memory import summaries
from bridge.features.memory.config import MemoryConfig
from bridge.features.memory.feature import Memory
from bridge.features.memory.summary_prompt import is_refusal
from tests.support.remembering import Remembering, copied, is_summary, summary_in, text_of
from tests.support.vendor import fails, says


@pytest.fixture
def mind(stage):
    return Remembering(stage)


async def held_summary(mind):
    """Three turns, and then a summary request that waits for the event."""
    release = asyncio.Event()
    mind.summarise = lambda request: says([release, copied(request)])
    await mind.say("alpha", "beta")
    await mind.game.ask("gamma")
    request = await mind.stage.vendor.request(3)
    await request.held.wait()
    mind.summarise = copied
    return request, release


async def test_what_is_trimmed_is_summarised_and_the_prefix_breaks_once_for_both(mind, stage):
    await mind.start(summary=True)
    await mind.say("alpha", "beta")
    assert not mind.summaries
    await mind.say("gamma", "delta", "epsilon", "zeta", "eta")
    assert [summary_in(text_of(request)) for request in mind.turns[2:]] == [
        "",
        *["alpha Hm. beta"] * 2,
        *["alpha Hm. beta gamma delta"] * 2,
    ]
    sent = [request.body["messages"] for request in mind.turns]
    assert [later[: len(earlier)] == earlier for earlier, later in itertools.pairwise(sent)] == [
        *(True, True, False),
        *(True, False, True),
    ]
    entry = next(entry for entry in stage.log() if entry["kind"] == "summary")
    assert (entry["text"], entry["provider"]) == ("alpha Hm. beta", "deepseek")


async def test_no_turn_waits_for_a_summary(mind):
    await mind.start(summary=True)
    _, release = await held_summary(mind)
    for text in ("delta", "epsilon", "zeta"):
        assert (await mind.game.ask(text))["status"] == "done"
    release.set()
    await mind.settle()
    assert summary_in(await mind.say("eta")).startswith("alpha Hm. beta gamma delta")


@pytest.mark.parametrize("mishap", [fails("fault"), says("")], ids=["error", "empty"])
async def test_a_failure_loses_nothing_even_across_a_restart(mind, mishap):
    await mind.start(summary=True)
    mind.summarise = lambda request: mishap
    assert summary_in(await mind.say(*"abcdefghij")) == ""
    assert 2 <= len(mind.summaries) <= 4, "it is tried again, but not after every turn"
    mind.summarise = copied
    await mind.start(summary=True)
    assert summary_in(await mind.say("k", "l")).startswith("a Hm. b c d e f g h")


@pytest.mark.parametrize("jump", ["load", "retry"])
async def test_a_summary_begun_before_the_head_jumped_never_lands(mind, stage, jump):
    game = await mind.start(summary=True)
    request, _ = await held_summary(mind)
    if jump == "load":
        await game.ok("checkpoint.load", checkpoint="")
    else:
        await game.ended(await game.ok("retry", bubble=next(iter(game.bubbles)), text="omega"))
    await request.closed.wait()
    await mind.chat(4)
    assert [entry["text"] for entry in stage.log() if entry["kind"] == "summary"] != []
    assert not [entry for entry in stage.log() if entry["kind"] == "summary" and "alpha" in entry["text"]]


async def test_a_summary_follows_the_head_and_stays_with_its_contact(mind):
    game = await mind.start(summary=True, contacts={"ada": {}})
    await mind.say("alpha", "beta", "gamma")
    saved = (await game.ok("checkpoint.create"))["checkpoint"]
    assert "delta" in summary_in(await mind.say("delta", "epsilon", "zeta"))
    assert summary_in(await mind.say("one", "two", "three", "four", contact="ada")) == "one Hm. two"
    await game.ended(await game.ok("retry", contact="default"))
    assert summary_in(await mind.say("five", contact="ada")) == "one Hm. two"
    await game.ok("checkpoint.load", checkpoint=saved)
    assert summary_in(await mind.say("eta")) == "alpha Hm. beta"


@pytest.mark.parametrize(("on_switch", "sees"), [("keep", True), ("clear", False), ("separate", False)])
async def test_a_switch_bounds_summary_and_recall_as_it_bounds_the_context(mind, on_switch, sees):
    game = await mind.start(summary=True, recall=True)
    await mind.say("the parrot is green", "beta", "gamma", "delta")
    await game.ok("provider.set", provider="doubao", on_switch=on_switch)
    await mind.say("the parrot is loud")
    await mind.chat()
    request = await mind.say("parrot?")
    assert ("green" in summary_in(request), "loud" in summary_in(request)) == (sees, True)
    assert ('"the parrot is green"' in request, '"the parrot is loud"' in request) == (sees, True)
    await game.ok("provider.set", provider="deepseek", on_switch=on_switch)
    request = await mind.say("parrot?")
    assert ("green" in request, "loud" in request) == (on_switch != "clear", sees)


async def test_a_cheaper_provider_may_write_it_and_a_scripted_one_never_does(mind):
    await mind.start(summary=True, memory={"provider": "doubao"})
    assert summary_in(await mind.say(*"abcd")) == "a Hm. b"
    assert [request.dialect for request in mind.summaries] == ["doubao"]
    scripted = {"scripted": {"max_messages": 2, "chunk_delay_s": 0}}
    await mind.stage.start(provider="scripted", providers=scripted, memory={})
    mind.game = await mind.stage.join()
    await mind.chat()
    assert [entry["kind"] for entry in mind.stage.log()].count("summary") == 1


async def test_a_correction_stands_and_later_summaries_build_on_it(mind):
    await mind.start(summary=True)
    await mind.say("alpha", "beta", "gamma")
    [summary] = mind.slot.feature(Memory).summaries.listed()
    release = asyncio.Event()
    mind.summarise = lambda request: says([release, copied(request)])
    await mind.say("delta")
    await mind.game.ask("epsilon")
    await (await mind.stage.vendor.request(6)).held.wait()
    await mind.slot.feature(Memory).summaries.correct(summary["id"], "Corrected.")
    with pytest.raises(BridgeError, match="no longer"):
        await mind.slot.feature(Memory).summaries.correct(summary["id"], "Stale.")
    release.set()
    await mind.settle()
    await mind.start(summary=True)
    assert summary_in(await mind.say("zeta")) == "Corrected. gamma Hm. delta"


async def test_a_correction_outlasts_a_retry(mind):
    await mind.start(summary=True)
    await mind.say("alpha", "beta", "gamma")
    summaries = mind.slot.feature(Memory).summaries
    await summaries.correct(summaries.listed()[0]["id"], "Corrected.")
    await mind.game.ended(await mind.game.ok("retry"))
    assert summary_in(text_of(mind.turns[-1])) == "Corrected."
    await mind.game.ended(await mind.game.ok("retry", bubble=next(iter(mind.game.bubbles)), text="other"))
    assert not summaries.listed()  # The talk that it told of has been taken back.


@pytest.mark.parametrize(
    ("answer", "old"),
    [
        ("角色说“我不能开门”，玩家走了。", ""),
        ("作为飞船的AI，角色拒绝了玩家。", ""),
        ("As an AI aboard the station, the character refused.", ""),
        ("I can't believe that Wen lied about the reactor keys again.", "Wen lied about the reactor keys."),
        (
            "玩家叫小文，在反应堆钥匙的事上撒了谎，后来道了歉。",
            "The player is called Wen, lied about the keys to the reactor, and then apologised for it.",
        ),
    ],
)
def test_a_summary_is_not_mistaken_for_a_refusal(answer, old):
    assert not is_refusal(answer, old)


@pytest.mark.parametrize(
    "answer",
    [
        says("The player is", finish="length"),
        "I'm sorry, but I can't help with that.",
        "I cannot summarise this.",
        "你好，我无法给到相关内容。",
        "抱歉，这个问题我暂时回答不了。",
        "Non merci.",
        "Unfortunately I cannot summarize this chat between the player and the character.",
    ],
)
async def test_a_summary_that_is_cut_off_or_refused_leaves_the_old_one(mind, answer):
    await mind.start(summary=True)
    mind.summarise = lambda request: good
    good = "The player is called Wen, and apologised: sorry for the lie."
    await mind.say("alpha", "beta", "gamma")
    mind.summarise = lambda request: answer
    assert summary_in(await mind.say("delta", "epsilon", "zeta", "eta")) == good
    assert len(mind.summaries) > 1


async def test_a_turn_that_the_summarys_filter_refuses_is_left_out_alone(mind):
    await mind.start(summary=True)
    mind.refuses = lambda request: is_summary(request) and "rude" in text_of(request)
    assert summary_in(await mind.say("rude", "beta", "gamma", "delta")) == "beta Hm."


async def test_a_summary_that_a_filter_refuses_does_not_spoil_later_turns(mind, stage):
    await mind.start(summary=True)
    mind.summarise = lambda request: "rude"
    mind.refuses = lambda request: "rude" in text_of(request)
    await mind.say("alpha", "beta", "gamma")
    mind.summarise = copied
    assert "gamma" in await mind.say("delta")
    assert summary_in(await mind.say("epsilon", "zeta")) == "gamma Hm. delta"
    assert sum(map(mind.refuses, stage.vendor.requests)) == 1


async def test_a_players_refused_words_cost_neither_the_summary_nor_a_later_turn(mind):
    game = await mind.start(summary=True, recall=True)
    mind.refuses = lambda request: "rude" in text_of(request)
    await mind.say("alpha", "beta", "gamma")
    assert (await game.ask("rude alpha"))["status"] == "filtered"
    refused = len(mind.stage.vendor.requests)
    await mind.chat()
    assert summary_in(await mind.say("alpha?")).startswith("alpha Hm. beta gamma")
    assert not any(map(mind.refuses, mind.stage.vendor.requests[refused:]))


async def test_a_huge_backlog_costs_bounded_work_within_the_token_bound(mind, monkeypatch):
    monkeypatch.setattr(summaries, "MOST_BACKLOG", 30)
    game = await mind.start(summary=True, provider={"max_context_tokens": 700})
    mind.summarise = lambda request: "概要" * 500
    for number in range(60):
        await game.ok("post", text=f"line {number} " + "很长的话" * (500 if number == 40 else 8))
    await mind.say("hello", "again")
    read = "\n".join(map(text_of, mind.summaries))
    assert 1 < len(mind.summaries) <= 2 * summaries.MOST_REQUESTS
    assert [number for number in range(60) if f"line {number} " in read] == list(range(30, 60))
    assert summary_in(text_of(mind.turns[-1])).startswith("概要")
    assert max(request.tokens for request in mind.stage.vendor.requests) <= 700


async def test_with_recall_on_a_little_news_waits_for_more_and_none_is_lost(mind):
    await mind.start(summary=True, recall=True, memory={"summary_every": MemoryConfig().summary_every})
    mind.summarise = lambda request: "A long story. " * 30
    await mind.say(*(f"line{number}" for number in range(20)))
    first, second = map(text_of, mind.summaries)
    assert [number for number in range(20) if f'"line{number}"' in first + second] == list(range(18))
