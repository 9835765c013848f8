"""The writer hands a thread to a scripted model, and takes it back."""

import json

from tests.ink.test_playing import begin, contacts, settled
from tests.support.game import parts
from tests.support.ink import choose, lines, offer, told
from tests.support.vendor import fails

COOK = """
    # lock
    mei: Ask Bo.
    bo: I took no tree. # goal: Admit nothing about the basil.
    * [Nice bread. # means: The player is kind. # button] bo: I saw a letter.
    * [Password # says: low tide, 退潮] bo: Come in.
    * [Tired # turns: 2] bo: Enough.
    - bo: Next.
    * [More # turns: 1] bo: Gone on.
    -> END
"""
CASE = """
    -> ask
    === ask
    bo: I saw Mei at ten.
    mei@crew: Who? # verdict: Whom does the player accuse?
    + [Bo] mei@crew: Not Bo.
    + [Mei # means: Mei, the pilot] -> why
    + [Nobody # otherwise] mei@crew: A name, please.
    - -> END
    = why
    # verdict: Why? # sees: all
    + [Love] mei@crew: Right.
    + [Money] mei@crew: Wrong.
    - -> END
"""


def is_question(request):
    return "response_format" in request.body


async def cook(stage, kind=False):
    verdict = json.dumps({"english": "", "The player is kind.": "yes" if kind else "no"})
    stage.vendor.responder = lambda request: verdict if is_question(request) else "Hm."
    game = await begin(stage, COOK)
    await game.until(lambda: offer(game))
    return game


def answers(*picks):
    return [json.dumps({"english": ""} | ({each: "yes"} if each else {})) for each in picks]


async def test_the_model_gets_the_goal_until_a_limit_of_turns_takes_the_thread_back(stage):
    game = await cook(stage)
    await settled(stage)
    assert offer(game)[1] == ["Nice bread."]
    assert await game.refused("say", contact="mei", text="Hi") == "thread_locked"
    await game.ask("Well?", contact="bo")
    assert "basil" in stage.prompt() and "basil" not in json.dumps([game.frames, stage.messages(-2)])
    await game.ended(await game.ok("retry", contact="bo"))
    await game.ended(await game.ok("retry", contact="bo", text="Well then?"))
    await settled(stage)
    assert offer(game)
    await game.ask("And?", contact="bo")
    await told(game, "Next.")
    assert lines(game)[-5:] == ["Hm.", "And?", "Hm.", "Enough.", "Next."]
    await game.ask("More?", contact="bo")
    assert "basil" not in stage.prompt()
    await told(game, "Gone on.")
    await game.until(lambda: contacts(game)["bo"].get("locked"))


async def test_a_meaning_takes_an_exit_and_written_lines_answer_in_place_of_the_model(stage):
    game = await cook(stage, kind=True)
    end = await game.ask("Lovely loaf", contact="bo")
    await told(game, "Next.")
    assert lines(game)[-3:] == ["Lovely loaf", "I saw a letter.", "Next."]
    assert [is_question(each) for each in stage.vendor.requests] == [True] and end["status"] == "done"
    assert parts(await told(game, "I took no tree."), "choices")[0]["status"] == "closed"
    assert await game.refused("retry", contact="bo") == "story_moved_on"


async def test_an_edit_can_say_the_phrase_and_that_asks_no_model(stage):
    game = await cook(stage)
    await game.ask("涨潮", contact="bo")
    asked = len(stage.vendor.requests)
    await game.ok("retry", contact="bo", text="是退潮！")
    await told(game, "Come in.")
    assert len(stage.vendor.requests) == asked


async def test_a_model_that_is_down_cannot_stall_the_story(stage):
    game = await cook(stage)
    stage.vendor.responder = lambda request: fails("money")
    for text in ("Hello?", "Anyone?"):
        assert (await game.ask(text, contact="bo"))["status"] == "error"
    await told(game, "Enough.")


async def test_two_verdicts_judge_one_message_outside_any_persona(stage):
    game = await begin(stage, CASE, keys={"system_prompt": "You are a parrot."})
    await told(game, "Who?")
    assert offer(game) is None
    stage.vendor.script(*answers("Mei, the pilot", "Love"))
    await game.ask("Mei, for love", contact="crew")
    await told(game, "Right.")
    who, why = (json.dumps(stage.messages(at)) for at in range(2))
    assert "parrot" not in who + why and "Mei, for love" in why
    assert ["I saw Mei at ten" in each for each in (who, why)] == [False, True]
    assert lines(game)[-2:] == ["Mei, for love", "Right."]


async def test_a_message_that_fits_no_choice_takes_the_otherwise(stage):
    game = await begin(stage, CASE)
    await told(game, "Who?")
    stage.vendor.script(*answers(None))
    await game.ask("Hello", contact="crew")
    await told(game, "A name, please.")


async def test_a_verdict_that_fails_becomes_buttons(stage):
    game = await begin(stage, CASE)
    await told(game, "Who?")
    stage.vendor.script(fails("money"))
    await game.ask("Mei", contact="crew")
    assert (await game.until(lambda: offer(game)))[1] == ["Bo", "Mei"]
    await choose(game, "Mei")
    await choose(game, "Love")
    await told(game, "Right.")
    assert [each["text"] for each in game.bubbles.values() if not each.get("story")] == ["Mei", ""]


async def test_with_no_model_a_verdict_is_buttons_and_the_story_knows(stage):
    stage.env.clear()
    game = await begin(stage, "VAR has_model = true\nmei: {has_model}" + CASE)
    await choose(game, "Mei")
    await choose(game, "Love")
    await told(game, "Right.")
    assert lines(game)[0] == "false"


async def test_a_verdict_that_the_story_comes_back_to_waits_for_a_new_message(stage):
    source = "mei: Who?\n- (ask) # verdict: Who?\n+ [Bo] mei: Yes.\n-> END\n+ [None # otherwise] -> ask"
    game = await begin(stage, source)
    await settled(stage)
    stage.vendor.script(*answers(None, "Bo"))
    await game.ask("Hm", contact="mei")
    await settled(stage)
    assert len(stage.vendor.requests) == 1
    await game.ask("Bo", contact="mei")
    await told(game, "Yes.")


async def test_a_message_that_closed_the_choices_cannot_be_edited(stage):
    game = await begin(stage, "mei: Well?\n* [x # says: yes] bo: Elsewhere.\n* [No]\n- -> END")
    await game.until(lambda: offer(game))
    await game.ask("yes", contact="mei")
    assert await game.refused("retry", contact="mei", text="no") == "story_moved_on"
