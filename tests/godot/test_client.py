"""The client in the real engine, beyond what tests/conformance asks of every client. The vendor is scripted."""

import asyncio
import json

import pytest

from scripts import tablet_words
from tests.support.hosted import ENV, token
from tests.support.vendor import calls, says

START = "game.add_child(kept.tablet)"


def schema_of(stage, name):
    return next(tool["function"] for tool in stage.vendor.requests[0].body["tools"] if tool["function"]["name"] == name)


def test_the_add_ons_words_are_current():
    for target in tablet_words.TARGETS:
        assert target.read_text("utf-8") == tablet_words.render(), "run python scripts/tablet_words.py"


async def test_typed_methods_become_schemas_and_get_their_own_types_back(bare, stage):
    members = """
        enum Side { PORT = 4, STAR_BOARD }
        var own := {"wrap": true}
        func aim(side: Side, at: Vector2, power: float, tags: Array[String], sides: Array[Side], n := 2, more := own):
            kept.got = [side, var_to_str(at), var_to_str(power), tags.is_typed(), sides, n, more]
            return {"hit": Vector3(1, 2, NAN), 7: PackedStringArray(["a\\u000bb"])}
    """
    async with bare() as game:
        rules = '{"arguments": {"power": "How hard.", "n": {"maximum": 3}}}'
        await game.run(f'kept.tablet.add_command("Aim", "Aim.", aim, {rules})\n{START}', members)
        given = {"side": "star_board", "at": {"x": 1, "y": 2.5}, "power": 3, "tags": ["a"], "sides": ["port"]}
        stage.vendor.script(calls(("Aim", given)), "Hit.")
        assert await game.get('(await kept.tablet.ask("fire")).text') == "Hit."
        assert await game.get("kept.got") == [5, "Vector2(1, 2.5)", "3.0", True, [4], 2, {"wrap": True}]
    parameters = schema_of(stage, "Aim")["parameters"]
    assert parameters["required"] == list(given)
    assert parameters["properties"]["side"]["enum"] == ["port", "star_board"]
    assert parameters["properties"]["power"] == {"type": "number", "description": "How hard."}
    assert '"z":null' in stage.prompt().replace(" ", "") and "a b" in stage.prompt()


async def test_a_command_that_cannot_work_is_not_added_and_the_error_says_why(bare):
    async with bare() as game:
        added = await game.run(
            """
            return [
                kept.tablet.add_command("A", "", door, {"max_use": 1}),
                kept.tablet.add_command("B", "", door, {"arguments": {"number": "?"}}),
                kept.tablet.add_command("C", "", func(id: int): pass),
                kept.tablet.add_command("D", "", follow),
                kept.tablet.add_command("开门", "", door),
                kept.tablet.add_command("E", "", stock),
                kept.tablet.add_command("F", "", door.bind(1)),
                kept.tablet.add_command("G", "", func(): pass),
                (await kept.tablet.load_state('{"tablet": 1, "checkpo')).code,
            ]
            """,
            "func door(_id): pass\nfunc follow(_whom: Node): pass\nfunc stock(_all: Dictionary[String, int]): pass",
        )
        await game.run(START)
    assert added == [False] * 6 + [True, True, "bad_save"]
    for cause in ('"max_use" is not one of the rules', 'no argument "number"', "lambda", '"_whom"', "ASCII"):
        assert cause in game.printed


async def test_a_crash_fails_its_call_and_a_freed_node_takes_its_command_along(bare, stage):
    members = """
        func crash(id: int) -> int: return [1][id]
        func slow() -> void: await frames()
        func shut() -> Variant: return TabletClient.failure("Jammed.")
    """
    async with bare(script_errors=1) as game:
        await game.run('kept.tablet.add_command("Slow", "", slow)', members)
        add = (
            'kept.tablet.add_command("Crash", "", crash)\nkept.tablet.add_command("Shut", "", shut)\nkept.owner = self'
        )
        await game.run(f"{add}\n{START}", members)
        stage.vendor.script(calls(("Slow", {}), ("Crash", {"id": 5}), ("Shut", {})), "No.", "Hm.")
        parts = await game.get('(await kept.tablet.ask("go")).parts')
        assert [part.get("status") for part in parts] == [
            "ok",
            "failed",
            "failed",
            None,
        ] and "Jammed." in stage.prompt()
        await game.run('kept.owner.free()\nawait kept.tablet.ask("again")')
    assert [tool["function"]["name"] for tool in stage.vendor.requests[-1].body["tools"]] == ["Slow"]


async def test_facts_set_in_every_frame_take_few_frames_and_generate_gives_whole_numbers(bare, stage):
    async with bare() as game:
        stage.vendor.script("Low.", '{"coins": 7}')
        await game.run(f"""
            {START}
            for step in 60:
                kept.tablet.set_fact("oxygen", 100 - step)
                kept.tablet.set_fact("code", "heron", true)
                await frames(1)
            await kept.tablet.ask("Air?")
        """)
        assert '"oxygen":41' in stage.prompt() and "heron" not in stage.prompt()
        schema = json.dumps({"schema": {"type": "object", "properties": {"coins": {"type": "integer"}}}})
        assert await game.get(f'var_to_str((await kept.tablet.generate("Pay?", {schema})).value.coins)') == "7"
    facts = [entry for entry in stage.log() if entry["kind"] == "facts"]
    assert len(facts) < 30


async def test_a_long_chat_arrives_and_travels_to_another_slot(bare, stage):
    async with bare() as game:
        writer = await stage.join()
        for number in range(50):
            await writer.ok("post", text=f"{number} " + "门" * 1500)
        await game.run(START)
        await game.until("kept.tablet.bubbles.size() == 50")
        loaded = await game.run("""
            var saved = (await kept.tablet.export_state()).value
            kept.tablet.slot = "elsewhere"
            return [kept.tablet.bubbles.size(), (await kept.tablet.load_state(saved)).ok, kept.tablet.bubbles[-1].text]
        """)
    assert loaded == [0, True, "49 " + "门" * 1500]


async def test_a_hosted_player_gets_in_with_a_fresh_token_after_an_expired_one(bare, stage):
    stage.env |= ENV
    async with bare(hosted={}) as game:
        stage.vendor.script("Hello.")
        tokens = json.dumps([token(seconds=-600), token()])
        members = "func next_token():\n    await frames()\n    return kept.tokens.pop_front()"
        await game.run(f"kept.tokens = {tokens}\nkept.tablet.token_provider = next_token\n{START}", members)
        assert await game.get('(await kept.tablet.ask("hi")).text') == "Hello."
        await game.run('kept.tablet.token_provider = Callable()\nkept.tablet.token = "wrong"\nkept.tablet.reconnect()')
        assert await game.get('(await kept.tablet.say("hi")).code') == "unauthorized"
        await game.until('labels().any(func(text): return "could not be signed in" in text)')


async def test_a_save_made_before_the_first_connection_does_not_empty_the_chat(bare, stage):
    async with bare() as game:
        await (await stage.join()).ok("post", text="From yesterday.")
        await game.run(f"kept.saved = kept.tablet.save_state()\n{START}")
        await game.until("kept.tablet.bubbles")
        assert await game.get("[(await kept.tablet.load_state(kept.saved)).ok, kept.tablet.bubbles.size()]") == [
            True,
            1,
        ]


@pytest.mark.parametrize("ending", ['kept.tablet.url = "nowhere"', "kept.tablet.queue_free()"])
async def test_no_await_hangs_on_a_client_that_has_given_up(bare, stage, ending):
    async with bare() as game:
        stage.vendor.responder = lambda request: says(["Wait", asyncio.Event()])
        await game.run(
            f"{START}\nwait('ask')\nwait('generate')",
            "func wait(how):\n    await kept.tablet.call(how, 'hi')\n    kept[how] = true",
        )
        await game.until('"Wait" in labels()')
        await game.run(ending)
        await game.until('kept.has("ask") and kept.has("generate")')
