"""What the log, its cache and a load cost as a playthrough grows. Work is counted, never timed."""

import asyncio

import orjson
import pytest

from bridge.slot import log as slot_log
from bridge.storage.indexed_log import IndexedLog
from tests.support.game import export, imported
from tests.support.vendor import says


async def test_a_state_set_that_changes_nothing_logs_nothing(stage):
    game = await stage.join()
    facts = {"hp": 1, "bag": ["rope"], "gone": None}
    saved = (await game.ok("state.set", values=facts, game_time=5))["checkpoint"]
    size = stage.log_path().stat().st_size
    for _ in range(60):
        assert (await game.ok("state.set", values=facts, game_time=5))["checkpoint"] == saved
    assert stage.log_path().stat().st_size == size
    await game.ok("state.set", values=facts | {"hp": True})
    await game.ok("state.set", values={"bag": ["rope"]}, hidden=True)
    await game.ok("state.set", values={"hp": True}, contact="ada")
    await game.ok("state.set", values={"hp": True}, game_time=6)
    logged = [entry["values"] for entry in stage.log() if entry["kind"] == "facts"]
    assert logged[1:] == [{"hp": True}, {"bag": ["rope"]}, {"hp": True}, {}]


async def test_its_id_does_not_undo_a_later_change_when_it_comes_again(stage):
    game = await stage.join()
    await game.ok("state.set", values={"door": "shut"})
    first = [await game.ok("state.set", id=name, values={"door": "shut"}) for name in "ab"]
    await game.ok("state.set", values={"door": "open"})
    for _ in ("at once", "after a restart"):
        assert [await game.ok("state.set", id=name, values={"door": "shut"}) for name in "ab"] == first
        assert (await game.ok("state.get"))["values"] == {"door": "open"}
        await stage.stop()
        game = await stage.join()


async def test_many_facts_swell_neither_a_retry_nor_the_cache(stage):
    game = await stage.join()
    stage.vendor.responder = lambda request: "Yes."
    await game.ok("state.set", values={f"lore{number}": "x" * 240 for number in range(1000)}, hidden=True)
    await game.ask("first")
    for number in range(2100):
        await game.send({"type": "state.set", "id": str(number), "values": {"tick": number}})
    await game.ok("state.get")
    size = stage.log_path().stat().st_size
    await game.ended(await game.ok("retry"))
    assert stage.log_path().stat().st_size - size < 4000
    query = "SELECT sum(length(body)) FROM states"
    assert await stage.bridge.slots.find("main").log.journal.read(lambda i: i.db.execute(query).fetchone()[0]) < size


async def test_a_retry_of_an_old_message_keeps_all_of_the_other_threads(stage):
    await stage.start(contacts={"bo": {}})
    game = await stage.join()
    stage.vendor.responder = lambda request: "Yes."
    await game.ask("first")
    for number in range(300):
        await game.send({"type": "post", "id": str(number), "contact": "bo", "text": str(number)})
    await game.ended(await game.ok("retry"))
    page = await game.ok("history.get", contact="bo", limit=200)
    older = await game.ok("history.get", contact="bo", limit=200, before=page["bubbles"][0]["id"])
    assert [bubble["text"] for bubble in older["bubbles"] + page["bubbles"]] == list(map(str, range(300)))


async def test_a_load_asks_no_more_of_the_index_after_many_loads(stage):
    async def statements_of_a_load():
        await stage.stop()  # This caches the state, so that no replay is counted.
        again = await stage.join()
        journal, statements = stage.bridge.slots.find("main").log.journal, []
        await journal.read(lambda index: index.db.set_trace_callback(statements.append))
        await again.ok("checkpoint.load", checkpoint=again.checkpoint)
        assert again.texts == contacts
        return len(statements)

    contacts, counts = [f"c{number}" for number in range(8)], []
    await stage.start(contacts={contact: {} for contact in contacts})
    game = await stage.join()
    for contact in contacts:
        await game.ok("post", contact=contact, text=contact)
    for loads in (10, 60):
        game = await stage.join()
        for number in range(loads):
            saved = (await game.ok("state.set", values={"round": number}))["checkpoint"]
            await game.ok("post", contact=contacts[number % 8], text="abandoned")
            await game.ok("checkpoint.load", checkpoint=saved)
        counts.append(await statements_of_a_load())
    assert counts[0] == counts[1]


async def test_a_short_log_opens_while_six_long_ones_are_being_indexed(stage, monkeypatch):
    def endless(self):
        if finish:
            build_more(self)

    finish, build_more = False, IndexedLog.build_more
    monkeypatch.setattr(IndexedLog, "build_more", endless)
    post = {"kind": "post", "at": "", "grand": "", "contact": "default", "role": "ai"}
    lines = [
        post | {"id": f"e{n}", "parent": f"e{n - 1}" * bool(n), "group": f"g{n}", "text": str(n)} for n in range(600)
    ]
    for slot in "abcdef":
        stage.log_path(slot).parent.mkdir(parents=True)
        stage.log_path(slot).write_bytes(
            b"\n".join(map(orjson.dumps, [{"format": "tablet-bridge", "version": 1}, *lines]))
        )
    await stage.start()
    long = [await stage.connect() for _ in "abcdef"]
    for slot, game in zip("abcdef", long, strict=True):
        await game.send({"type": "hello", "protocol": 1, "slot": slot})
    await stage.join("short")
    assert not any(game.frames for game in long)
    finish = True
    for game in long:
        assert (await game.frame("snapshot"))["bubbles"][-1]["text"] == "599"


@pytest.mark.parametrize("then", ["load at once", "load later", "restart", "export"])
@pytest.mark.parametrize("autosave_s", [0, 60])
async def test_a_quicksave_holds_every_word_that_was_shown(stage, monkeypatch, then, autosave_s):
    monkeypatch.setattr(slot_log, "SAVE_WORDS_S", autosave_s)
    game, gates = await stage.join(), [asyncio.Event() for _ in range(3)]
    stage.vendor.script(says(["The door", gates[0], " is", gates[1], " open.", gates[2], " Come in."]))
    ok, saves = await game.ok("say", text="hello"), []
    for gate, shown in zip([None, *gates], ["The door", "The door is", "The door is open."], strict=False):
        gate and gate.set()
        await game.until(lambda shown=shown: game.last["text"] == shown)
        saves.append((game.checkpoint, shown))
    if then == "load later":
        gates[2].set()
        await game.ended(ok)
    elif then == "restart":
        await stage.start()
        game = await stage.join()
    elif then == "export":
        pages = [page for checkpoint, _ in saves for page in await export(game, checkpoint)]
        await imported(game := await stage.join("copy"), pages)
    for checkpoint, shown in [*saves[::-1], *saves]:
        await game.ok("checkpoint.load", checkpoint=checkpoint)
        assert game.last["text"].startswith(shown) and "The door is open. Come in.".startswith(game.last["text"])
        assert game.last["status"] == "cancelled"
