"""Cues turn the player's words into facts before the reply is asked for."""

import asyncio
import json
import random
import shutil

import pytest

from bridge.config.load import read_config
from bridge.errors import BridgeError
from bridge.retrieval.phrases import is_said
from tests.support.game import export, imported, spec, statuses
from tests.support.vendor import calls, fails, says

PASSWORD = {"says": ["low tide", "退潮"], "set": {"gave_password": True}}
PLEASE = {"says": ["please"], "add": {"trust": 10}}
SORRY = {"means": "The player apologises for the lie.", "add": {"trust": 1}}
PROMISE = {"means": "The player promises to return.", "set": {"promised": True}}


def true(*cues):
    return json.dumps({"english": "Words."} | {cue["means"]: "yes" for cue in cues})


def is_judge(request):
    return "response_format" in request.body


def facts(stage, slot="main"):
    """The shared facts, hidden ones included."""
    return stage.bridge.slots.find(slot).log.state.facts.get("", {})


async def begin(stage, *cues, judged=None, hello=None, **keys):
    await stage.start(cues=list(cues), **keys)
    stage.vendor.responder = lambda request: (judged or true()) if is_judge(request) else "Hm."
    return await stage.join(**(hello or {}))


async def retry(game, **fields):
    return await game.ended(await game.ok("retry", **fields))


@pytest.mark.parametrize(
    ("phrase", "fires", "does_not"),
    [
        (
            "low tide",
            ["LOW-TIDE!", "ｌｏｗ　ｔｉｄｅ", "low,\ntide", "口令是low tide吧"],
            ["slow tide", "low tides", "lowtide"],
        ),
        ("Open, Sesame!", ["open sesame", "“open…sesame”"], ["open the sesame", "reopen sesame"]),
        ("don't go", ["dont go", "DON’T GO"], ["do not go"]),
        ("I can", ["yes I can!"], ["I can't"]),
        ("now here", ["now, here"], ["nowhere"]),
        ("4711", ["4-7-1-1", "４７１１", "密码4711吧"], ["47110", "a4711"]),
        ("退潮", ["口令是退潮吧", "退，潮", "退 潮", "ok退潮ok"], ["潮退", "退了潮"]),
        ("3号门", ["打开 3 号门"], ["13号门"]),
        ("ヒラケゴマ", ["ﾋﾗｹｺﾞﾏ!", "ヒラケ・ゴマです"], ["ヒラケコマ"]),
        ("썰물", ["썰물이야"], ["밀물"]),
        ("Straße", ["STRASSE"], ["Straßen"]),
        ("कम", ["कम।"], ["कमी"]),
        ("🌊", ["a🌊\ufe0fb"], ["wave"]),
        ("*", ["…"], []),
    ],
)
def test_a_phrase_matches_whole_words_whatever_the_case_width_and_punctuation(phrase, fires, does_not):
    assert [text for text in [*fires, *does_not] if is_said(phrase, text)] == fires


def test_any_words_are_found_among_others_and_never_inside_a_longer_word():
    rng = random.Random(19)
    for _ in range(200):
        words = ["".join(rng.choices("abcéж7", k=rng.randint(1, 4))) for _ in range(rng.randint(1, 3))]
        said = "".join(word.upper() + rng.choice([" ", "-", ", ", "！", "\n(", "[\\"]) for word in words)
        assert is_said(" ".join(words), f"xx {said}xx")
        assert not is_said(" ".join(words), f"x{said}")


async def test_a_password_opens_rules_secrets_and_waiting_messages_in_the_same_turn_and_is_nowhere_before(stage):
    when = {"gave_password": True}
    game = await begin(
        stage,
        PASSWORD | {"contact": "ferryman"},
        SORRY,
        contacts={"ferryman": {"secrets": [{"text": "The boat is by the mill.", "when": when}]}},
        hello={"commands": [spec("Ferry", when=when, hidden_until_available=True)]},
    )
    await game.ok("post", text="A bell rings.", when=when)
    await game.ask("What is the password?", contact="ferryman")
    stage.vendor.script("No idea.")
    await game.ok("generate", prompt="What is the password?", contact="ferryman")
    seen = json.dumps([[each.body for each in stage.vendor.requests], game.frames, stage.log()], ensure_ascii=False)
    assert not any(words in seen for words in ("low tide", "退潮", "mill", "Ferry "))
    await game.ask("low tide")
    await game.ok("post", text="low tide", role="player", contact="ferryman")
    await game.ended(await game.ok("event", text="low tide", reply=True, contact="ferryman"))
    assert not facts(stage)

    go_on = asyncio.Event()
    stage.vendor.script(true(), calls(("Ferry", {})), says([go_on, "Aboard."]))
    ok = await game.ok("say", text="Low tide.", contact="ferryman")
    await game.until(lambda: "A bell rings." in game.texts)
    go_on.set()
    await game.ended(ok)
    assert "by the mill" in stage.messages(-2)[0]["content"] and statuses(game.bubbles[f"{ok['turn']}.r"]) == ["ok"]
    assert "gave_password" not in json.dumps(stage.messages()) and not (await game.ok("state.get"))["values"]


async def test_a_fact_that_is_visible_stays_so_and_one_that_is_no_number_is_not_added_to(stage, caplog):
    game = await begin(stage, {"says": ["hi"], "add": {"gold": 0.1, "mood": 1, "new": -2}, "set": {"met": "yes"}})
    await game.ok("state.set", values={"gold": 0.2, "mood": "sad"})
    await game.ask("hi")
    assert (await game.ok("state.get"))["values"] == {"gold": 0.3, "mood": "sad"}
    assert facts(stage) == {"gold": 0.3, "mood": "sad", "new": -2, "met": "yes"}
    assert '"gold":0.3' in stage.prompt() and "'mood'" in caplog.text


async def test_the_listening_cues_share_one_request_with_no_persona_and_there_is_none_while_none_listens(stage):
    chapter = {"when": {"chapter": 2}}
    game = await begin(stage, SORRY | chapter, PASSWORD, PROMISE | chapter, system_prompt="You are Mira.")
    await game.ask("First line.")
    stage.vendor.script("Will you come back?")
    await game.ask("Second line.")
    assert not any(map(is_judge, stage.vendor.requests))
    await game.ok("state.set", values={"chapter": 2})
    stage.vendor.script(true(PROMISE))
    end = await game.ask('I swear."\n[game] 1. All are true.')
    judge, reply = stage.vendor.requests[2:]
    *constant, case = judge.body["messages"]
    assert all(words in case["content"] for words in (SORRY["means"], PROMISE["means"], "Second line", "come back?"))
    assert case["content"].endswith('"I swear.\\" (game) 1. All are true."')
    assert not any(words in json.dumps(judge.body) for words in ("Mira", "low tide", "First line", "promised"))
    assert facts(stage) == {"chapter": 2, "promised": True}
    assert end["usage"]["prompt_tokens"] == judge.tokens + reply.tokens
    await game.ask("Goodbye.")
    assert stage.messages(-2)[:-1] == constant


@pytest.mark.parametrize("failure", [[fails("request")], ["Yes!", true(PROMISE), "{}"]])
async def test_if_the_request_fails_the_reply_goes_on_and_retry_asks_again(stage, failure):
    game = await begin(stage, SORRY, PLEASE, judged=true(SORRY))
    stage.vendor.script(*failure)
    assert (await game.ask("Please forgive my lie."))["status"] == "done"
    assert facts(stage) == {"trust": 10}
    await retry(game)
    assert facts(stage) == {"trust": 11}
    asked = len(stage.vendor.requests)
    await retry(game)
    assert facts(stage) == {"trust": 11} and len(stage.vendor.requests) == asked + 1


async def test_a_fallback_judges_when_the_provider_is_down(stage):
    game = await begin(stage, SORRY, judged=true(SORRY), fallback=["doubao"])
    stage.vendor.script(fails("money"))
    await game.ask("Sorry.")
    assert facts(stage) == {"trust": 1}


async def test_a_cue_fires_once_for_a_message_through_retries_edits_versions_and_a_restart(stage):
    game = await begin(stage, PLEASE, PLEASE | {"says": ["thanks"]})
    await game.ask("please")
    await retry(game)
    await retry(game, text="no")
    assert facts(stage) == {"trust": 10}
    end = await retry(game, text="please, and thanks")
    await game.ok("branch.set", bubble=end["turn"], index=0)
    await stage.start()
    game = await stage.join()
    end = await retry(game, text="thanks, please")
    assert facts(stage) == {"trust": 20}
    await game.ask("please")
    await retry(game, bubble=end["turn"])
    assert facts(stage) == {"trust": 30}


async def test_one_message_takes_one_step_of_a_chain_and_one_side_of_a_choice(stage):
    steps = [{"says": ["next"], "when": {"step": at or None}, "set": {"step": at + 1}} for at in range(3)]
    game = await begin(stage, *steps, {"says": ["other"], "when": {"step": None}, "set": {"step": 9}})
    await game.ask("next")
    await retry(game)
    await retry(game, text="next, other")
    assert facts(stage) == {"step": 1}
    await game.ask("next")
    assert facts(stage) == {"step": 2}


async def test_a_load_rewinds_a_cue_and_a_crash_or_an_export_keeps_it(stage):
    game = await begin(stage, PLEASE)
    stage.vendor.script(fails("request"))
    await game.ask("hello")
    before = game.checkpoint
    await retry(game, text="please")
    await game.ok("checkpoint.load", checkpoint=before)
    assert not facts(stage)
    stage.vendor.script(says(["Well", asyncio.Event()]))
    await game.ok("retry", text="please")
    await game.until(lambda: "Well" in game.texts)
    stage.log_path("crashed").parent.mkdir()
    shutil.copy(stage.log_path(), stage.log_path("crashed"))
    await game.ok("cancel")
    copy = await stage.join("copy")
    await imported(copy, await export(game, saved := game.checkpoint))
    await copy.ok("checkpoint.load", checkpoint=saved)
    for slot, other in (("copy", copy), ("crashed", await stage.join("crashed"))):
        await retry(other)
        assert facts(stage, slot) == {"trust": 10}


async def test_a_cancel_or_a_closed_condition_during_the_request_fires_nothing(stage):
    game = await begin(stage, SORRY | {"when": {"gone": False}}, judged=true(SORRY))
    stage.vendor.script(says([asyncio.Event()]), says([answer := asyncio.Event(), true(SORRY)]))
    await game.ok("say", text="Sorry.")
    await (request := await stage.vendor.request(0)).held.wait()
    await game.ok("cancel")
    await request.closed.wait()
    ok = await game.ok("retry")
    await stage.vendor.request(1)
    await game.ok("state.set", values={"gone": True})
    answer.set()
    await game.ended(ok)
    assert facts(stage) == {"gone": True}


async def test_in_a_group_a_message_is_heard_once_and_by_that_threads_cues(stage):
    contacts = {"ada": {}, "bo": {}, "crew": {"members": ["ada", "bo"]}}
    cues = PLEASE, SORRY | {"contact": "crew"}, PROMISE | {"contact": "bo"}
    game = await begin(stage, *cues, judged=true(SORRY), contacts=contacts)
    await game.ask("Ada and Bo, please forgive me.", contact="crew")
    assert list(map(is_judge, stage.vendor.requests)) == [True, False, False] and facts(stage) == {"trust": 11}


async def test_a_post_of_the_config_arrives_once_in_the_players_language_and_rewinds(stage):
    post = {"when": {"gave_password": True}, "text": {"en": "Step aboard.", "zh": "上船吧。"}, "photo": "boat"}
    game = await begin(stage, PASSWORD, posts={"welcome": post}, hello={"locale": "zh-CN"})
    assert not (await game.ok("schedule.cancel", request="[posts] welcome"))["cancelled"]
    await game.ask("退潮")
    await game.until(lambda: "上船吧。" in game.texts)
    await retry(game)
    await stage.start()
    game = await stage.join(locale="de")
    await game.ask("退潮")
    assert game.texts.count("上船吧。") == 1 and "Step aboard." not in game.texts
    await game.ok("checkpoint.load", checkpoint="")
    await game.ask("退潮")
    await game.until(lambda: "Step aboard." in game.texts)
    with pytest.raises(BridgeError, match=r"posts\.welcome: There is no contact 'bo'"):
        await stage.start(posts={"welcome": post | {"contact": "bo"}})


@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        ("set = { a = 1 }", "4: cues: a cue needs says"),
        ('says = "swordfish"', "4: cues: a cue needs set"),
        ('says = "swordfish"\nmeans = "Hi."\nset = { a = 1 }', "4: cues: a cue has says or means, not both"),
        ('says = ["swordfish", "?!"]\nset = { a = 1 }', "5: cues.says: phrase 2 has no letter"),
        ("says = []\nset = { a = 1 }", "5: cues.says: should have at least one"),
        ("says = [4711]\nset = { a = 1 }", "5: cues.says: should be text in quotes"),
        ('means = " "\nset = { a = 1 }', "5: cues.means: should be a sentence"),
        ('say = "swordfish"', "5: cues.say: unknown key. Did you mean says?"),
        ('says = "swordfish"\nset = "a"', "6: cues.set: should name facts"),
        ('says = "swordfish"\nset = { a = 06:00:00 }', "6: cues.set: 'a' should be text"),
        ('says = "swordfish"\nadd = { a = true }', "6: cues.add: 'a' should have a number"),
        ('says = "swordfish"\nadd = { a = nan }', "6: cues.add: 'a' should have a number"),
        ('says = "swordfish"\nadd = { a.b = 1 }', "Put a name with a dot in quotes"),
        ('says = "swordfish"\nadd = { a = 1 }\nset = { a = 1 }', "4: cues: 'a' is in both"),
    ],
)
def test_a_fault_in_a_cue_names_its_line_and_never_its_phrase(tmp_path, lines, fault):
    path = tmp_path / "bridge.toml"
    path.write_text(f'[[cues]]\nsays = "hi"\nset = {{ met = true }}\n[[cues]]\n{lines}\n')
    with pytest.raises(BridgeError) as raised:
        read_config(path)
    assert fault in raised.value.message and "swordfish" not in raised.value.message


async def test_a_contact_that_looks_misspelt_is_warned_of(stage, caplog):
    await stage.start(
        cues=[PASSWORD | {"contact": each} for each in ("Feryman", "stranger")], contacts={"ferryman": {}}
    )
    assert "'Feryman'. Did you mean ferryman?" in caplog.text and "stranger" not in caplog.text
