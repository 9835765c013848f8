"""One character never waits for another, and they still share one world."""

import asyncio

import pytest

from tests.support.game import GIVE, export, imported, parts, spec, statuses
from tests.support.vendor import says

LAUNCH = spec("Launch", confirm=True)
PRIZE = """
    from bridge import Context, Refuse, command

    @command
    async def pay_prize(ctx: Context) -> None:
        "Pays the prize."
        if ctx.state.get("paid"):
            raise Refuse("It has been paid.")
        await ctx.call("GiveItem", item="gold")
        ctx.state["paid"] = True
"""


@pytest.fixture
async def stage(stage):
    await stage.start(contacts={"ada": {}})
    return stage


def thread(game, contact):
    return [bubble["text"] for bubble in game.bubbles.values() if bubble["contact"] == contact]


def reply_to(game, ok):
    return game.bubbles.get(f"{ok['turn']}.r", {})


async def confirming(game, ok):
    await game.until(lambda: statuses(reply_to(game, ok)) == ["confirm"])
    return parts(reply_to(game, ok), "command")[0]["call"]


async def held_reply(stage, game, contact, before="Hm, "):
    """Starts a reply that stops after its first words, until the returned event is set."""
    stage.vendor.script(says([before, go_on := asyncio.Event(), "yes."]))
    ok = await game.ok("say", text="well?", contact=contact)
    await game.until(lambda: reply_to(game, ok).get("text"))
    return ok, go_on


async def test_an_open_confirmation_holds_up_its_own_thread_alone(stage):
    game = await stage.join(commands=[LAUNCH])
    assert game.frames[0]["parallel"] is True
    stage.vendor.script("Ready. [CMD:Launch()]", "Hello.", "Next.")
    call = await confirming(game, await game.ok("say", text="launch", contact="ada"))
    behind = await game.ok("say", text="and then?", contact="ada")
    assert (await game.ask("hi"))["status"] == "done"
    await game.ok("post", text="A note.")
    assert (thread(game, "default"), thread(game, "ada")) == (["hi", "Hello.", "A note."], ["launch", "Ready."])
    await game.ok("confirm", call=call, allow=True)
    await game.ended(behind)
    assert thread(game, "ada")[2:] == ["and then?", "Next."]


async def test_stop_stops_the_thread_that_it_names_or_else_all(stage):
    game = await stage.join()
    nova, _ = await held_reply(stage, game, "default")
    ada, go_on = await held_reply(stage, game, "ada")
    assert (await game.ok("cancel", contact="default"))["cancelled"]
    assert not (await game.ok("cancel", contact="default"))["cancelled"]
    go_on.set()
    assert [(await game.ended(ok))["status"] for ok in (nova, ada)] == ["cancelled", "done"]
    both = [(await held_reply(stage, game, contact))[0] for contact in ("default", "ada")]
    await game.ok("cancel")
    assert [(await game.ended(ok))["status"] for ok in both] == ["cancelled"] * 2


async def test_two_characters_who_race_for_one_reward_pay_it_once(stage):
    game = await stage.join(commands=[{**LAUNCH, "max_uses": 1}])
    stage.vendor.responder = lambda request: "Sorry." if "no uses left" in str(request.body) else "Now. [CMD:Launch()]"
    turns = [await game.ok("say", text="launch", contact=contact) for contact in ("default", "ada")]
    calls = [await confirming(game, ok) for ok in turns]
    await asyncio.gather(*(game.ok("confirm", call=call, allow=True) for call in calls))
    for ok in turns:
        await game.ended(ok)
    assert (len(game.calls), [statuses(reply_to(game, ok)) for ok in turns]) == (1, [["ok"], ["refused"]])


@pytest.mark.parametrize("first_is_stopped", [False, True])
async def test_python_commands_that_read_the_state_run_one_at_a_time(stage, first_is_stopped):
    await stage.start(commands=[stage.pack(PRIZE)])
    game = await stage.join(commands=[GIVE])
    game.answer = lambda call: None
    stage.vendor.script("Yours. [CMD:PayPrize()]", "Yours. [CMD:PayPrize()]", "Too late.")
    await game.ok("say", text="prize")
    call = await game.frame("command.call")
    second = await game.ok("say", text="prize", contact="ada")
    await game.until(lambda: statuses(reply_to(game, second)) == ["running"])
    if first_is_stopped:
        await game.ok("cancel", contact="default")
    await game.ok("command.result", call=call["call"], ok=True)
    await game.ended(second)
    assert (len(game.calls), statuses(reply_to(game, second))) == (1, ["failed"])


async def test_a_retry_leaves_another_threads_reply_call_and_queue_running(stage):
    game = await stage.join(commands=[GIVE])
    game.answer = lambda call: None
    stage.vendor.script("One.")
    first = await game.ask("q")
    ada, go_on = await held_reply(stage, game, "ada", "Here. [CMD:GiveItem(Key)] Hm, ")
    call = await game.frame("command.call")
    behind = await game.ok("say", text="thanks", contact="ada")
    stage.vendor.script("Two.", "Welcome.")
    await game.ended(await game.ok("retry", bubble=first["turn"]))
    snapshot = await game.frame("snapshot", reason="branch")
    assert [(turn["turn"], turn["status"]) for turn in snapshot["turns"]] == [
        (ada["turn"], "running"),
        (behind["turn"], "waiting"),
    ]
    assert snapshot["running"] == [call["call"]]
    await game.ok("command.result", call=call["call"], ok=True)
    go_on.set()
    await game.ended(behind)
    shown = (["q", "Two."], ["well?", "Here. Hm, yes.", "thanks", "Welcome."])
    assert (thread(game, "default"), thread(game, "ada")) == shown
    await stage.start()
    game = await stage.join()
    assert (thread(game, "default"), thread(game, "ada"), statuses(reply_to(game, ada))) == (*shown, ["ok"])


async def test_a_save_with_two_replies_under_way_loads_each_as_it_stood(stage):
    game = await stage.join(commands=[GIVE])
    game.answer = lambda call: None
    nova, _ = await held_reply(stage, game, "default", "Here. [CMD:GiveItem(Key)] Hm, ")
    await game.frame("command.call")
    ada, _ = await held_reply(stage, game, "ada", "Let me see, ")
    saved = (await game.ok("checkpoint.create"))["checkpoint"]
    shown = game.texts
    await game.ok("checkpoint.load", checkpoint=saved)
    assert game.texts == shown
    assert [reply_to(game, ok)["status"] for ok in (nova, ada)] == ["cancelled"] * 2
    assert statuses(reply_to(game, nova)) == ["unknown"]


async def test_each_contact_keeps_its_versions_and_the_world_keeps_its_order(stage):
    counter = """
        from bridge import Context, command

        @command(repeatable=True)
        def note(word: str, ctx: Context) -> None:
            "Notes a word."
            ctx.set_fact("last", word)
    """
    await stage.start(commands=[stage.pack(counter)])
    game = await stage.join()
    stage.vendor.script(*(f"{word}. [CMD:Note({word})]" for word in ("N1", "A1", "N2", "A2")))
    await game.ask("n")
    await game.ask("a", contact="ada")
    for contact in ("default", "ada"):
        await game.ended(await game.ok("retry", contact=contact))
    await imported(await stage.join("copy"), await export(game, game.checkpoint))
    game = await stage.join("copy", checkpoint=game.checkpoint)
    chosen = {"n": 1, "a": 1}
    for text, index in [("n", 0), ("a", 0), ("n", 1), ("a", 1), ("a", 0), ("n", 0)]:
        chosen[text] = index
        bubble = next(bubble for bubble in game.bubbles.values() if bubble["text"] == text)
        assert bubble["branches"] == {"index": 1 - index, "count": 2}
        await game.ok("branch.set", bubble=bubble["id"], index=index)
        assert thread(game, "default") == ["n", f"N{chosen['n'] + 1}."]
        assert thread(game, "ada") == ["a", f"A{chosen['a'] + 1}."]
        assert (await game.ok("state.get"))["values"] == {"last": "A2"}


async def test_a_retry_leaves_the_facts_as_they_are_and_writes_none(stage):
    game = await stage.join()
    stage.vendor.script("One.", "Two.")
    await game.ok("state.set", values={"gone": 1, "secret": 1, "flag": 1})
    await game.ask("q")
    for step in range(30):
        await game.ok("state.set", values={"step": step})
    await game.ok("state.set", values={"gone": None, "flag": True})
    await game.ok("state.set", values={"secret": 1}, hidden=True)
    await game.ok("state.set", values={"own": 2}, contact="ada")
    before = len(stage.log())
    await game.ended(await game.ok("retry"))
    assert sum(entry["kind"] == "facts" for entry in stage.log()[before:]) == 0
    assert repr((await game.ok("state.get", contact="ada"))["values"]) == repr({"flag": True, "step": 29, "own": 2})


@pytest.mark.parametrize("limit", [1, 2, 3])
@pytest.mark.parametrize(("query", "count"), [(None, 6), ("yes", 3)])
async def test_history_pages_through_interleaved_threads_and_skips_nothing(stage, limit, query, count):
    game = await stage.join()
    ada, go_on = await held_reply(stage, game, "ada")
    stage.vendor.script("One, yes.", "Two, yes.")
    await game.ask("first")
    await game.ask("second")
    go_on.set()
    await game.ended(ada)
    seen, page = [], {"more": True}
    while page["more"]:
        page = await game.ok("history.get", limit=limit, query=query, before=seen[0] if seen else None)
        seen[:0] = [bubble["id"] for bubble in page["bubbles"]]
    assert len(seen) == len(set(seen)) == count
