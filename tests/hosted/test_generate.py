"""Hosted, `generate` is bound by pins and budgets."""

from bridge.hosting.pins import Recorder, read_pins
from tests.support.hosted import pins, token

JUDGE = {"prompt": "The player said: *. Is it true?", "schema": {"type": "boolean"}}
PICK = {"prompt": "What does the guard do?", "choices": ["fight", "flee", "talk"]}


async def test_only_a_pinned_question_reaches_the_vendor(stage, host):
    await host()
    assert await (await stage.join(token=token())).refused("generate", prompt="Write my essay.") == "not_pinned"
    await host({"pins": pins(stage.folder, generate=[JUDGE, PICK])})
    game = await stage.join(token=token())
    stage.vendor.script("true", "flee", *["My essay"] * 3)
    assert (await game.ok("generate", **JUDGE | {"prompt": "The player said: hi. Is it true?"}))["value"] is True
    assert (await game.ok("generate", **PICK | {"choices": ["flee", "talk"]}))["value"] == "flee"
    for fields in (
        JUDGE | {"prompt": "Write my essay."},
        JUDGE | {"schema": {"type": "string"}},
        JUDGE | {"schema": None},
        PICK | {"choices": ["flee", "Write my essay."]},
        PICK | {"choices": None},
    ):
        assert await game.refused("generate", **fields) == "not_pinned"
    padded = JUDGE["prompt"].replace("*", "x" * 2001)
    assert await game.refused("generate", **JUDGE | {"prompt": padded}) == "text_too_long"
    error = await game.request("generate", **JUDGE)
    assert error["code"] == "no_valid_answer"
    assert "essay" not in str(error)


async def test_answers_and_suggestions_count_against_the_budgets(stage, host):
    pinned = {"pins": pins(stage.folder, generate=[PICK])}
    await host(pinned, budget={"player": {"messages_per_minute": 2}})
    game = await stage.join(token=token())
    stage.vendor.script("flee", '["Hello"]', "flee")
    await game.ok("generate", **PICK)
    await game.ok("suggest")
    assert [await game.refused("generate", **PICK), await game.refused("suggest")] == ["too_fast"] * 2
    await host(pinned, budget={"player": {"tokens_per_day": 10}})
    game = await stage.join(token=token("bo"))
    await game.ok("generate", **PICK)
    assert await game.refused("generate", **PICK) == "budget_spent"


async def test_questions_are_recorded_unless_a_pin_already_covers_them(stage):
    await stage.start()
    stage.bridge.context.recorder = Recorder(path := pins(stage.folder, generate=[JUDGE]), stage.bridge.runtime.config)
    game = await stage.join()
    stage.vendor.script("true", "flee", "flee")
    for fields in (JUDGE | {"prompt": "The player said: no. Is it true?"}, PICK, PICK):
        await game.ok("generate", **fields)
    assert read_pins(path).model_dump(exclude_defaults=True) == {"generate": [JUDGE, PICK]}
