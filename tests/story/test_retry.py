"""A retry rewinds one conversation, and nothing that the game has done."""

import asyncio
import random
import shutil

import pytest

from tests.support.game import GIVE, export, imported, statuses
from tests.support.vendor import says


def said(game, text):
    return next(bubble for bubble in game.bubbles.values() if bubble["text"] == text)


async def test_a_retry_forks_and_the_player_steps_between_the_versions(stage):
    game = await stage.join()
    stage.vendor.script("One.", "Two.", "Three.", "More.")
    await game.ask("q")
    await game.ended(await game.ok("retry"))
    assert (game.texts, stage.prompt()) == (["q", "Two."], "q")
    await game.ended(await game.ok("retry", text="edited"))
    await game.ask("go on")
    assert said(game, "edited")["branches"] == {"index": 2, "count": 3}
    await game.ok("branch.set", bubble=said(game, "edited")["id"], index=0)
    assert game.texts == ["q", "One."]
    assert await game.refused("branch.set", bubble=said(game, "q")["id"], index=3) == "unknown_branch"
    await imported(await stage.join("copy"), await export(game, game.checkpoint))
    await stage.start()
    game = await stage.join("copy", checkpoint=game.checkpoint)
    await game.ok("branch.set", bubble=said(game, "q")["id"], index=2)
    assert game.texts == ["edited", "Three.", "go on", "More."]


async def test_what_the_game_did_stays_done_and_the_model_is_told_once(stage):
    game = await stage.join(commands=[{**GIVE, "max_uses": 2}])
    stage.vendor.script("Here. [CMD:GiveItem(Key)]", "Here. [CMD:GiveItem(Map)]", "[CMD:GiveItem(Hat)]", "No more.")
    await game.ask("give")
    await game.ok("state.set", values={"hp": 3})
    await game.ok("event", text="A bang.")
    await game.ended(await game.ok("retry", text="give it"))
    assert 'still true: GiveItem(item="Key"): ok' in stage.prompt()
    for index in (0, 1, 0):
        await game.ok("branch.set", bubble=next(iter(game.bubbles)), index=index)
    await game.ask("more")
    assert statuses(game.last) == ["refused"]
    for told in ('(item="Key"): ok', '(item="Map"): ok', "A bang.", '"hp":3'):
        assert stage.prompt().count(told) == 1


async def test_a_late_result_is_told_once_after_a_retry(stage):
    game = await stage.join(commands=[GIVE])
    game.answer = lambda call: None
    stage.vendor.script("Here. [CMD:GiveItem(Key)]", "Again.")
    ok = await game.ok("say", text="give")
    call = await game.frame("command.call")
    await game.ok("cancel")
    await game.ended(ok)
    await game.ok("command.result", call=call["call"], ok=True)
    await game.ended(await game.ok("retry"))
    assert stage.prompt().count('(item="Key"): ok') == 1


async def test_other_threads_and_written_lines_outlast_a_retry(stage):
    await stage.start(contacts={"ada": {}})
    game = await stage.join()
    stage.vendor.script("One.", "Ada here.", "Two.", "Ada again.")
    await game.ask("q")
    await game.ask("to Ada", contact="ada")
    await game.ok("post", text="Chapter 2", role="notice")
    await game.ended(await game.ok("retry", bubble=said(game, "q")["id"]))
    await game.until(lambda: game.texts == ["to Ada", "Ada here.", "q", "Two.", "Chapter 2"])
    await game.ended(await game.ok("retry", contact="ada"))
    assert game.texts == ["q", "Two.", "Chapter 2", "to Ada", "Ada again."]
    assert [bubble["text"] for bubble in (await game.ok("history.get"))["bubbles"]] == game.texts


async def test_a_retry_in_mid_reply_cancels_it_and_a_load_forgets_the_later_versions(stage):
    game = await stage.join()
    assert await game.refused("retry") == "unknown_bubble"
    stage.vendor.script(says(["Half", asyncio.Event()]), "Whole.")
    await game.ok("say", text="q")
    await game.frame("bubble.delta")
    saved = game.checkpoint
    await game.ended(await game.ok("retry"))
    assert [end["status"] for end in game.all("turn.end")] == ["cancelled", "done"]
    await game.ok("checkpoint.load", checkpoint=saved)
    assert "branches" not in said(game, "q")


async def test_a_retry_writes_one_turn_however_much_has_happened_since(stage):
    await stage.start(contacts={"ada": {}})
    game = await stage.join()
    stage.vendor.responder = lambda request: "Hm."
    await game.ask("q")
    one_turn = len(repr(stage.log()))
    for number in range(20):
        await game.ask(f"line {number}", contact="ada")
        await game.ok("event", text="A bang.")
    before = len(repr(stage.log()))
    await game.ended(await game.ok("retry", contact="default"))
    await game.ok("branch.set", bubble=said(game, "q")["id"], index=0)
    assert len(repr(stage.log())) - before < 3 * one_turn


async def test_a_commands_written_lines_stay_below_the_message_in_every_version(stage):
    pack = """
        from bridge import Context, command

        @command(repeatable=True)
        def write(word: str, ctx: Context):
            ctx.post(word)
    """
    await stage.start(commands=[stage.pack(pack)])
    game = await stage.join()
    stage.vendor.script("One. [CMD:Write(first)]", "Two. [CMD:Write(second)]")
    await game.ask("q")
    await game.ended(await game.ok("retry"))
    await game.until(lambda: game.texts == ["q", "Two.", "first", "second"])
    for index, reply in [(0, "One."), (1, "Two."), (0, "One.")]:
        await game.ok("branch.set", bubble=said(game, "q")["id"], index=index)
        assert [each["text"] for each in (await game.ok("history.get"))["bubbles"]] == ["q", reply, "first", "second"]


async def test_another_threads_due_event_is_answered_through_a_retry(stage):
    await stage.start(contacts={"ada": {}})
    game = await stage.join()
    stage.vendor.script("One.", says([go := asyncio.Event(), "Busy."]), "Two.", "What was that?")
    await game.ask("q")
    await game.ok("say", text="to Ada", contact="ada")
    await stage.vendor.request(1)
    event = await game.ok("event", text="A bang.", contact="ada", reply=True)
    await game.ended(await game.ok("retry", contact="default"))
    go.set()
    assert ((await game.ended(event))["status"], game.last["text"]) == ("done", "What was that?")


@pytest.mark.parametrize("seed", range(4))
async def test_random_retries_and_steps_show_a_plain_tree_of_versions_with_or_without_the_cache(
    stage, seed, monkeypatch
):
    """Each thread is modelled as nested lists of versions. Tables show that the cached states rewind as well."""
    monkeypatch.setattr("bridge.storage.queries.STATE_EVERY", 3)
    await stage.start(contacts={"ada": {}}, tables={"notes": {"columns": ["note"]}}, table_options={"fill": "inline"})
    game, rng = await stage.join(), random.Random(seed)
    roots = {contact: {"versions": [], "shown": 0} for contact in ("default", "ada")}

    def line(contact):
        points = [roots[contact]]
        while points[-1]["versions"]:
            points.append(points[-1]["versions"][points[-1]["shown"]][1])
        return points

    async def check():
        for contact in roots:
            words = [point["versions"][point["shown"]][0] for point in line(contact)[:-1]]
            shown = [each["text"] for each in game.bubbles.values() if each["contact"] == contact]
            assert shown == [text for word in words for text in (word, word.upper())]
            rows = (await game.ok("tables.get", contact=contact))["tables"][0]["rows"]
            assert sorted(row["cells"]["note"] for row in rows) == sorted(words)

    for number in range(30):
        contact, word = rng.choice(list(roots)), f"w{number}"
        point = rng.choice([(points := line(contact))[-1], *points[-3:]])
        bubble = point["versions"] and said(game, point["versions"][point["shown"]][0])["id"]
        if len(point["versions"]) > 1 and rng.random() < 0.7:
            point["shown"] = rng.randrange(len(point["versions"]))
            await game.ok("branch.set", bubble=bubble, index=point["shown"])
        else:
            stage.vendor.script(f'{word.upper()} [CMD:insertRow({{"table": "notes", "values": {{"note": "{word}"}}}})]')
            request = (
                game.ok("retry", bubble=bubble, text=word) if bubble else game.ok("say", text=word, contact=contact)
            )
            await game.ended(await request)
            point["shown"] = len(point["versions"])
            point["versions"].append((word, {"versions": [], "shown": 0}))
        await check()
    await stage.stop()
    shutil.rmtree(stage.data / "cache", ignore_errors=True)
    game = await stage.join()
    await check()
