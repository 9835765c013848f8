"""A call runs once in a turn, however the model repeats itself and however often the player retries."""

import asyncio
import json

import pytest

from bridge.client import Client, GameCommand
from bridge.config.model import ProviderConfig
from bridge.config.samples import station_config
from bridge.server import Bridge
from tests.support.game import DOOR, GIVE, export, imported, parts, spec, statuses
from tests.support.vendor import calls, says

LIGHT = spec("SetLight", {"on": {"type": "boolean"}})
SCAN = spec("Scan")
CALLS = {
    "gem": ("GiveItem", {"item": "gem"}),
    "rope": ("GiveItem", {"item": "rope"}),
    "junk": ("GiveItem", {"item": "junk"}),
    "door": ("OpenDoor", {"id": 1}),
    "on": ("SetLight", {"on": True}),
    "off": ("SetLight", {"on": False}),
    "scan": ("Scan", {}),
}
GEM = "[CMD:GiveItem(gem)]"


def answer(call):
    """The game has no junk, and a scan returns a value."""
    return {"ok": call["args"] != {"item": "junk"}, **({"value": "clear"} if call["name"] == "Scan" else {})}


async def join(stage, slot="main", **rules):
    game = await stage.join(slot, commands=[GIVE | rules, DOOR, LIGHT, SCAN])
    game.answer = answer
    stage.vendor.responder = lambda request: "Done."
    return game


def ran(game):
    words = {json.dumps(call): word for word, call in CALLS.items()}
    return " ".join(words[json.dumps([call["name"], call["args"]])] for call in game.calls)


def script(stage, requests):
    """Requests are parted by commas, and the tool calls of one request by spaces."""
    stage.vendor.script(*(calls(*map(CALLS.get, each.split())) for each in requests.split(",") if each), "Done.")


async def ask(stage, game, requests, text="q", **fields):
    script(stage, requests)
    return await game.ask(text, **fields)


async def retry(stage, game, requests, **fields):
    script(stage, requests)
    return await game.ended(await game.ok("retry", **fields))


def said(game, text):
    return next(bubble["id"] for bubble in game.bubbles.values() if bubble["text"] == text)


@pytest.mark.parametrize(
    ("requests", "runs"),
    [
        ("gem, gem, gem", "gem"),
        ("gem, gem gem gem", "gem"),
        ("gem rope, gem rope", "gem rope"),
        ("gem, gem rope, gem rope", "gem rope"),
        ("gem, door, gem", "gem door"),
        ("gem, junk, gem", "gem junk"),
        ("junk, junk", "junk junk"),
        ("on, off, on, off", "on off on off"),
        ("on, off on", "on off"),
        ("scan, scan", "scan"),
        ("scan, door, scan", "scan door scan"),
        ("door, scan, door, scan", "door scan"),
        ("gem gem door gem gem gem", "gem gem door gem gem gem"),
        ("gem door gem rope gem gem gem gem", "gem door"),
    ],
)
async def test_which_calls_of_one_answer_run(stage, requests, runs):
    game = await join(stage)
    stage.vendor.script(*(calls(*map(CALLS.get, each.split())) for each in requests.split(",")))
    await game.ask("q")
    assert ran(game) == runs


@pytest.mark.parametrize(
    ("versions", "runs"),
    [
        ("gem | gem | gem", "gem"),
        ("gem | | gem", "gem"),
        ("gem | gem gem gem | gem gem", "gem"),
        ("gem gem | gem, gem, gem", "gem gem"),
        ("gem, rope | gem, rope | gem, rope", "gem rope"),
        ("gem | rope | gem", "gem"),
        ("gem | rope door | rope, door, rope", "gem door"),
        ("junk | junk | gem | rope", "junk junk gem"),
        ("on, off, on | on, off, on", "on off on"),
        ("on | off, on", "on"),
        ("scan, door | scan, door", "scan door"),
        ("scan | door, scan | gem, scan, on, scan", "scan door gem on"),
        ("| scan, door, scan", "scan door scan"),
        ("on | edit off | edit on | on", "on off on"),
        ("gem | edit gem rope | edit gem rope door", "gem rope door"),
        ("gem | edit gem gem", "gem gem"),
        ("gem | edit gem | rope", "gem"),
        ("gem | edit | gem", "gem"),
        ("gem | edit | rope", "gem rope"),
        ("gem | | edit gem", "gem"),
        ("scan | edit scan, door, scan", "scan door"),
    ],
)
async def test_which_calls_of_retries_and_edits_run(stage, versions, runs):
    game = await join(stage)
    first, *others = (version.strip() for version in versions.split("|"))
    await ask(stage, game, first)
    for number, version in enumerate(others):
        edit = {"text": f"edit {number}"} if version.startswith("edit") else {}
        await retry(stage, game, version.removeprefix("edit"), **edit)
    assert ran(game) == runs


async def test_other_arguments_in_a_retry_lose_their_words_and_the_chip_shows_what_ran(stage):
    game = await join(stage)
    await ask(stage, game, "gem")
    stage.vendor.script("A rope for you. [CMD:GiveItem(rope)]", "You have your gem.")
    await game.ended(await game.ok("retry"))
    (chip,) = parts(game.last, "command")
    assert (chip["args"], chip["status"], chip["repeat"]) == ({"item": "gem"}, "ok", True)
    assert (ran(game), game.last["text"]) == ("gem", "You have your gem.")
    assert 'already run for this message, with (item="gem"): ok' in stage.prompt()


async def test_a_retry_of_the_version_before_an_edit_pays_nothing_and_an_edit_back_is_new(stage):
    game = await join(stage)
    await ask(stage, game, "gem", "a gem")
    await retry(stage, game, "rope", text="a rope")
    await game.ok("branch.set", bubble=said(game, "a rope"), index=0)
    await retry(stage, game, "gem")
    await retry(stage, game, "rope", text=" a  gem ")
    assert ran(game) == "gem rope"
    await game.ok("branch.set", bubble=said(game, " a  gem "), index=1)
    await retry(stage, game, "gem", text="a gem")
    assert ran(game) == "gem rope gem"


async def test_a_version_that_has_left_the_list_of_versions_still_counts(stage):
    game = await join(stage)
    await ask(stage, game, "")
    await retry(stage, game, "gem")
    await game.ok("branch.set", bubble=said(game, "q"), index=0)
    for _ in range(21):
        await retry(stage, game, "")
    await retry(stage, game, "gem")
    assert ran(game) == "gem"


async def test_a_repeat_gets_the_first_outcome_and_each_bubble_shows_the_call_once(stage):
    game = await join(stage)
    for play in (ask, retry):
        await play(stage, game, "scan, scan")
        assert [(part["status"], part["value"]) for part in parts(game.last, "command")] == [("ok", "clear")]
        assert "clear" in [message for message in stage.messages() if message["role"] == "tool"][-1]["content"]
    assert [entry.get("repeat") for entry in stage.log() if entry["kind"] == "result"] == [None, True, True, True]


async def test_the_next_message_and_a_load_let_it_run_again(stage):
    game = await join(stage)
    await ask(stage, game, "gem")
    await retry(stage, game, "gem")
    saved = game.checkpoint
    await ask(stage, game, "gem")
    await game.ok("checkpoint.load", checkpoint=saved)
    await retry(stage, game, "gem")  # the saved world holds this one
    assert ran(game) == "gem gem"
    await ask(stage, game, "gem")
    assert ran(game) == "gem gem gem"


async def test_a_repeat_waits_for_the_end_of_the_response_and_the_first_call_does_not(stage):
    game, rest = await join(stage), asyncio.Event()
    stage.vendor.script(says([f"{GEM}{GEM}[CMD:OpenDoor(1)] Wait", rest, " for it."]))
    ok = await game.ok("say", text="q")
    await game.until(lambda: game.calls and statuses(game.last) == ["ok"] and "Wait" in game.last["text"])
    assert ran(game) == "gem"
    rest.set()
    await game.ended(ok)
    assert ran(game) == "gem gem door"


@pytest.mark.parametrize("reply", [says(f"Take it. {GEM}" * 9), says(f"Here. {GEM * 3}", finish="length")])
async def test_a_loop_is_refused_as_one_and_the_model_is_told(stage, reply):
    game = await join(stage)
    stage.vendor.script(reply)
    await game.ask("q")
    assert (ran(game), statuses(game.last)) == ("gem", ["ok", "refused"])
    await game.ask("and?")
    assert "stopped while repeating" in stage.prompt()


async def test_a_repeatable_command_runs_every_time_up_to_the_cap_on_a_reply(stage):
    await stage.start(limits={"calls_per_reply": 7})
    game = await join(stage, repeatable=True)
    await ask(stage, game, "gem, gem")
    await retry(stage, game, "gem " * 9)
    assert len(game.calls) == 2 + 7


async def test_max_per_turn_counts_every_retry_and_no_failure_or_edit(stage):
    game = await join(stage, max_per_turn=2.0, repeatable=True)
    await ask(stage, game, "junk gem")
    await retry(stage, game, "rope rope")
    assert statuses(game.last) == ["ok", "refused"]
    await retry(stage, game, "gem")
    assert [entry["code"] for entry in stage.log() if "code" in entry] == ["turn_limit"] * 2
    await retry(stage, game, "gem gem gem", text="edited")
    assert ran(game) == "junk gem rope gem gem"


async def test_a_repeat_spends_nothing_writes_nothing_and_asks_nobody(stage):
    pack = stage.pack("""
        from bridge import Context, command, hook

        @command(confirm=True, max_uses=2)
        def pay(ctx: Context, coins: int = 5):
            ctx.set_fact("paid", ctx.facts.get("paid", 0) + coins)

        @hook("before_command")
        def double(name, args):
            return {"coins": 2 * args.get("coins", 5)}
    """)
    await stage.start(commands=[pack])
    game = await join(stage)

    async def allow(ok):
        await game.until(lambda: game.last["id"] == f"{ok['turn']}.r" and statuses(game.last) == ["confirm"])
        await game.ok("confirm", call=parts(game.last, "command")[0]["call"], allow=True)
        await game.ended(ok)

    stage.vendor.script(calls(("Pay", {})), calls(("Pay", {"coins": 5})), "Paid.", calls(("pay", {"coins": "5"})))
    await allow(await game.ok("say", text="q"))
    await game.ended(await game.ok("retry"))
    assert (statuses(game.last), (await game.ok("state.get"))["values"]) == (["ok"], {"paid": 10})
    stage.vendor.script(calls(("Pay", {})))
    await allow(await game.ok("say", text="again"))
    assert (await game.ok("state.get"))["values"] == {"paid": 20}


async def test_another_spelling_of_an_allowed_value_is_the_same_call(stage):
    game = await join(stage, allowed={"item": "stock"})
    await game.ok("state.set", values={"stock": ["gem"]})
    stage.vendor.script(calls(("GiveItem", {"item": "GEM"})), calls(CALLS["gem"]))
    await game.ask("q")
    assert ran(game) == "gem"


@pytest.mark.parametrize("released", [False, True])
async def test_what_ran_outlasts_steps_between_versions_a_restart_and_an_export(stage, released):
    game = await join(stage)
    await ask(stage, game, "gem")
    await retry(stage, game, "on")
    await game.ok("branch.set", bubble=said(game, "q"), index=0)
    await stage.stop()
    if released:  # the first release did not say which message a retry answers
        header = stage.log_path().read_text("utf-8").splitlines()[0]
        lines = [json.dumps({key: value for key, value in entry.items() if key != "retries"}) for entry in stage.log()]
        stage.only_log("\n".join([header, *lines, ""]).encode())
    await stage.start()
    game, copy = await join(stage), await join(stage, "copy")
    await imported(copy, await export(game, game.checkpoint))
    await copy.ok("checkpoint.load", checkpoint=game.checkpoint)
    for each in (game, copy):
        await retry(stage, each, "gem on door")
        assert (ran(each), statuses(each.last)) == ("door", ["ok"] * 3)


@pytest.mark.parametrize("travels", [False, True])
async def test_what_ran_outlasts_a_retry_in_another_thread(stage, travels):
    await stage.start(contacts={"ada": {}})
    game = await join(stage)
    await ask(stage, game, "", "to Ada", contact="ada")
    await ask(stage, game, "gem")
    await retry(stage, game, "on")
    await game.ok("branch.set", bubble=said(game, "q"), index=0)
    await retry(stage, game, "", contact="ada")
    if travels:
        pages, checkpoint = await export(game, game.checkpoint), game.checkpoint
        await imported(game := await join(stage, "copy"), pages)
        await game.ok("checkpoint.load", checkpoint=checkpoint)
    game.calls.clear()
    await retry(stage, game, "gem on door", contact="default")
    assert ran(game) == "door"


async def test_a_retry_of_an_earlier_line_counts_that_lines_runs_alone(stage):
    game = await join(stage)
    await ask(stage, game, "gem", "first")
    await ask(stage, game, "door", "second")
    await retry(stage, game, "gem door", bubble=said(game, "first"))
    await retry(stage, game, "gem door")
    assert ran(game) == "gem door door"


@pytest.mark.parametrize(("late", "runs", "status"), [(None, 1, "unknown"), (True, 1, "ok"), (False, 2, "ok")])
async def test_a_retry_in_mid_call_goes_by_what_the_game_has_answered(stage, late, runs, status):
    game, rest = await join(stage), asyncio.Event()
    game.answer = lambda call: None
    stage.vendor.script(f"Here. {GEM}", says(["Again. ", rest, GEM]))
    await game.ok("say", text="q")
    call = await game.frame("command.call")
    game.answer = answer
    ok = await game.ok("retry")
    if late is not None:
        await game.ok("command.result", call=call["call"], ok=late)
    rest.set()
    await game.ended(ok)
    assert (len(game.calls), statuses(game.last)) == (runs, [status])
    await retry(stage, game, "gem")
    assert (len(game.calls), statuses(game.last)) == (runs, [status])


async def test_a_call_in_reasoning_does_not_use_up_the_earlier_run_that_the_answer_repeats(stage):
    game = await join(stage)
    await ask(stage, game, "gem")
    stage.vendor.script(says([f"Perhaps {GEM}{GEM}", f"</think>Here. {GEM}"]))
    await game.ended(await game.ok("retry"))
    assert ran(game) == "gem"


async def test_a_row_is_added_once_in_a_turn_and_again_in_the_retry_that_took_it_back(stage):
    await stage.start(tables={"notes": {"columns": ["note"]}}, table_options={"fill": "inline"})
    game = await join(stage)
    insert = calls(("insertRow", {"table": "notes", "values": {"note": "Likes gems."}}))
    for kind, fields in (("say", {"text": "q"}), ("retry", {})):
        stage.vendor.script(insert, insert, "Noted.")
        await game.ended(await game.ok(kind, **fields))
        assert len((await game.ok("tables.get"))["tables"][0]["rows"]) == 1


async def test_a_draft_that_ran_in_another_version_does_not_run_again(stage):
    await stage.start(draft={"required": ["item"], "command": "GiveItem"})
    game = await join(stage)
    stage.vendor.script(':::field{key="item" label="Item"}\n:::')
    await game.ask("q")
    for allow, kind, fields in (
        (False, "form.submit", {"bubble": game.last["id"], "values": {"item": "gem"}}),
        (True, "retry", {}),
    ):
        ok = await game.ok(kind, **fields)
        await game.until(lambda: statuses(game.last) == ["confirm"])
        await game.ok("confirm", call=parts(game.last, "command")[0]["call"], allow=allow)
        await game.ended(ok)
    await game.ok("branch.set", bubble=said(game, "Item: gem"), index=0)
    await retry(stage, game, "")
    assert (ran(game), statuses(game.last)) == ("gem", ["ok"])


async def test_the_python_client_registers_the_rules_and_a_dotted_name(stage):
    await stage.start()
    rolls = []
    roll = GameCommand(name="dice.roll", handler=lambda: rolls.append(4), repeatable=True, max_per_turn=2)
    stage.vendor.script(calls(("dice_roll", {})), calls(("dice.roll", {})), calls(("dice_roll", {})), "Eight.")
    async with stage.client(commands=[roll]) as client:
        await client.ask("roll")
    assert rolls == [4, 4]


async def test_names_that_a_vendor_could_not_tell_apart_are_refused_but_no_released_alias_is(stage):
    game = await stage.join(commands=[spec("math.sum"), spec("Other", aliases=["."])])
    for names in (["math.sum", "MathSum"], ["a.b_c", "a_b.c"], ["._"]):
        assert await game.refused("commands.set", commands=[*map(spec, names)]) == "bad_command"
    await game.ok("commands.set", commands=[spec("MathSum"), spec("Other", aliases=["math.sum"])])


async def test_retry_and_edit_in_the_sample_station_give_nothing_twice(tmp_path):
    config = station_config()
    config.providers["scripted"] = ProviderConfig(chunk_delay_s=0)
    async with Bridge(config, {}, tmp_path, port=0) as bridge, Client(bridge.url, "main") as client:

        async def finish(request):
            """Allows whatever is asked, and returns how the calls of the reply ended."""
            await request
            while True:
                await client.until(lambda: not client.turns or asking())
                if not client.turns:
                    return [part.status for part in client.bubbles[-1].parts or [] if part.type == "command"]
                await client.confirm(asking()[0], True)

        def asking():
            return [part.call for part in client.bubbles[-1].parts or [] if getattr(part, "status", "") == "confirm"]

        def submit():
            values = {"name": "Moth", "destination": "The moon"}
            return client.request({"type": "form.submit", "bubble": client.bubbles[-1].id, "values": values})

        assert await finish(client.say("give me two batteries")) == ["ok"]
        assert await finish(client.retry()) == ["ok"]
        assert await finish(client.retry(text="I need 2 batteries and open door 1")) == ["ok", "ok"]
        assert (await client.request({"type": "state.get"})).values["inventory"] == {"battery": 2}

        await finish(client.say("launch a probe", contact="ada"))
        assert await finish(submit()) == ["ok"]
        await finish(client.retry())  # Ada offers her form again
        assert await finish(submit()) == ["refused"]


async def test_a_pack_takes_the_rules_and_a_dotted_name_and_its_own_calls_always_run(stage):
    pack = stage.pack("""
        from bridge import Context, command

        @command(name="loot.drop", repeatable=True, max_per_turn=2)
        async def drop(ctx: Context):
            await ctx.call("GiveItem", item="gem")
    """)
    await stage.start(commands=[pack])
    game = await join(stage)
    stage.vendor.responder = lambda request: "Here. [CMD:loot.drop()]"
    await game.ask("q")
    for _ in range(2):
        await game.ended(await game.ok("retry"))
    assert ran(game) == "gem gem"
