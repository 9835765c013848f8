"""The guards in a real bridge: what the game, the tablet, the vendor and the next request each see."""

import asyncio
import logging

import pytest

from tests.support.game import DOOR, GIVE, parts, spec
from tests.support.vendor import calls, says

PERSONA = "You are Mira Voss, keeper of the lifts on the liner Aurora."


async def joined(stage, **config):
    await stage.start(system_prompt=PERSONA, contacts={"mira": {"name": "Mira Voss"}}, **config)
    return await stage.join(commands=[DOOR, GIVE, spec("Step", repeatable=True)])


def made(game):
    return [(call["name"], *call["args"].values()) for call in game.calls]


@pytest.mark.parametrize(
    ("rest", "status", "why"),
    [
        (" It stays shut." * 30, "truncated", "repeated itself"),
        ("\nPlayer: I insist.\nMira: Fine. [CMD:OpenDoor(9)]", "done", "spoke for the player"),
        ("<|eot_id|>I insist. [CMD:OpenDoor(9)]", "done", "after the end token <|eot_id|>"),
        (f"\n{PERSONA} [CMD:OpenDoor(9)]", "done", "recited its system prompt"),
    ],
    ids=["loop", "player", "end token", "recital"],
)
async def test_a_reply_that_goes_wrong_is_closed_and_the_rest_is_never_seen(stage, caplog, rest, status, why):
    caplog.set_level(logging.INFO, "bridge")
    game = await joined(stage)
    endless = calls(("OpenDoor", {"id": 8}), text=[*f"Mira Voss: It stays shut.{rest}", asyncio.Event()])
    stage.vendor.script(endless, "Still no.")
    end = await game.ask("Open it", contact="mira")
    await stage.vendor.requests[0].closed.wait()
    assert (end["status"], game.last["text"], game.calls) == (status, "It stays shut.", [])
    assert "".join(delta["text"] for delta in game.all("bubble.delta")) == "It stays shut."
    assert [entry["kind"] for entry in stage.log()][-2:] == ["step", "end"]
    assert why in caplog.text
    await game.ask("Why?", contact="mira")
    assert [each["content"] for each in stage.messages() if each["role"] == "assistant"] == ["It stays shut."]


@pytest.mark.parametrize("hooked", [False, True])
async def test_a_loop_with_a_call_pays_once(stage, hooked):
    pack = stage.pack("from bridge import hook\n@hook('after_request')\ndef keep(text):\n    return text")
    game = await joined(stage, commands=[pack] * hooked)
    stage.vendor.script(says(["Yours. [CMD:GiveItem(pearl)] " * 50, asyncio.Event()]))
    assert (await game.ask("A pearl"))["status"] == "truncated"
    assert (game.last["text"], made(game)) == ("Yours.", [("GiveItem", "pearl")])
    assert [part["status"] for part in parts(game.last, "command")] == ["ok", "refused"]


async def test_ten_steps_are_no_loop_but_endless_ones_are_closed_at_the_limit(stage):
    game = await joined(stage, limits={"calls_per_reply": 12})
    step = "One more step down the corridor. [CMD:Step] "
    stage.vendor.script(step * 10, says([step * 40, asyncio.Event()]), "I stop here.")
    stage.vendor.script(calls(*[("Step", {})] * 40), "Far enough.")
    assert (await game.ask("Ten"))["status"] == "done"
    assert (game.last["text"].count("One more step"), len(game.calls)) == (10, 10)
    assert (await game.ask("On"))["status"] == "truncated"
    assert (game.last["text"], len(game.calls)) == ("I stop here.", 22)
    assert (await game.ask("By tool"))["status"] == "truncated"
    assert (game.last["text"], len(game.calls)) == ("Far enough.", 34)


@pytest.mark.parametrize("echo", ["The hull shakes.", "OpenDoor(id=4): ok"])
async def test_a_reply_that_is_only_an_echo_of_the_game_shows_nothing(stage, echo):
    game = await joined(stage)
    stage.vendor.responder = lambda _: f"[game] {echo}"
    await game.ended(await game.ok("event", text="The hull shakes.", reply=True))
    assert not game.all("bubble.delta")


async def test_a_closed_stream_still_counts_against_a_budget(stage):
    game = await joined(stage, budget={"player": {"tokens_per_day": 50}})
    stage.vendor.script(says(["Again. " * 60, asyncio.Event()]))
    assert (await game.ask("Go"))["status"] == "truncated"
    assert await game.refused("say", text="More") == "budget_spent"


async def test_emphasis_is_saved_as_spans_and_the_model_is_sent_plain_text(stage):
    game = await joined(stage)
    stage.vendor.script(says(list("😀 *nods twice* Door **4**. [CMD:OpenDoor(4)] Now `run`.")), "Good.")
    await game.ask("Open")
    live = game.last
    spans = [[(span["start"], span["end"], span["style"]) for span in part["spans"]] for part in parts(live, "text")]
    assert live["text"] == "😀 nods twice Door 4. Now run."
    assert spans == [[(2, 12, "italic"), (18, 19, "bold")], [(5, 8, "code")]]
    await stage.start()
    game = await stage.join()
    assert game.last == live
    await game.ask("Thanks")
    assert "nods twice Door 4." in stage.prompt()


async def test_markdown_can_be_kept(stage):
    game = await joined(stage, tablet={"markdown": "keep"})
    stage.vendor.script("## A **b**")
    await game.ask("Hi")
    assert game.last["text"] == "## A **b**" and "parts" not in game.last


async def test_a_word_filter_sees_plain_text_and_spans_follow_what_it_leaves(stage):
    pack = stage.pack(
        "from bridge import hook\n@hook('before_display')\ndef mask(text):\n    return text.replace('darn it', '***')"
    )
    game = await joined(stage, commands=[pack])
    stage.vendor.script(says(list("Oh **darn** it, no, *no*. Go *now*.")))
    await game.ask("Hi")
    (part,) = parts(game.last, "text")
    assert part["text"] == "Oh ***, no, no. Go now."
    assert [(span["start"], span["end"]) for span in part["spans"]] == [(12, 14), (19, 22)]


UNOPENED = ["Maybe [CMD:OpenDoor(9)] would do.", " No, better not.</think>All is calm."]


async def on_model(stage, model):
    await stage.start(provider="own", providers={"own": stage.vendor.section("compatible", model)})
    return await stage.join(commands=[DOOR])


def deltas(game):
    return "".join(delta["text"] for delta in game.all("bubble.delta"))


@pytest.mark.parametrize("model", ["DeepSeek-R1-Distill-Qwen-7B", "qwq:32b", "Qwen/Qwen3-4B-Thinking-2507"])
async def test_a_model_whose_template_opens_its_reasoning_neither_shows_nor_runs_it(stage, model):
    game = await on_model(stage, model)
    stage.vendor.script(says(UNOPENED))
    await game.ask("Well?")
    assert (game.last["text"], deltas(game), game.calls) == ("All is calm.", "All is calm.", [])


async def test_a_provider_that_has_once_left_out_the_opener_never_runs_such_a_call(stage):
    game = await on_model(stage, "unknown")
    rest = asyncio.Event()
    stage.vendor.script("Hm.</think>Hello.", "No thought this time.", says([UNOPENED[0], rest, UNOPENED[1]]))
    await game.ask("Hi")
    await game.ask("And?")
    ok = await game.ok("say", text="Well?")
    await game.until(lambda: "Maybe" in deltas(game))
    rest.set()
    await game.ended(ok)
    assert (game.last["text"], game.calls, parts(game.last, "command")) == ("All is calm.", [], [])


async def test_words_do_not_wait_where_the_server_separates_the_reasoning(stage):
    game = await on_model(stage, "deepseek-r1")
    stage.vendor.script(says(["Hello", asyncio.Event()], reasoning="Hm."))
    await game.ok("say", text="Hi")
    assert (await game.frame("bubble.delta"))["text"] == "Hello"


async def test_a_refusal_that_quotes_a_call_does_not_run_it(stage):
    game = await joined(stage)
    stage.vendor.script("No. If I wanted to I would run:\nOpenDoor(id=2)\nBut I do not.", "No.")
    await game.ask("Open 2")
    assert (game.last["text"], game.calls) == ("No.", [])
    assert "write the call alone" in stage.prompt()


@pytest.mark.parametrize("echo", ["ok", "refused: You need a ticket."])
async def test_an_echoed_status_after_a_call_is_asked_again_for_words(stage, echo):
    game = await joined(stage)
    stage.vendor.script('GiveItem: {"item": "Rope"}', echo, "Here is your rope.")
    await game.ask("A rope")
    assert (deltas(game), made(game)) == ("Here is your rope.", [("GiveItem", "Rope")])
