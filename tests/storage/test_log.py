"""Logs as crashes, editors and cloud folders leave them."""

import asyncio
import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.errors import BridgeError
from bridge.server import Bridge
from bridge.slot.log import SlotLog
from bridge.storage.files import FileLog
from bridge.storage.places import folder_name
from tests.support.game import DOOR
from tests.support.vendor import says


@pytest.fixture
async def played(stage):
    game = await stage.join(commands=[DOOR])
    stage.vendor.script("门开了。[CMD:OpenDoor(1)]", "Bye.")
    await game.ask("开门")
    await game.ask("bye")
    await stage.stop()
    return game


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.text("aA./\\:+ 门éÉcon1", min_size=1, max_size=5) | st.text(min_size=1, max_size=128), unique=True))
def test_folder_names_are_safe_and_distinct_whatever_the_case(slots):
    slots = {*slots, "CON", "con", "nul", "..", "a", "A"}
    names = {folder_name(slot) for slot in slots}
    assert len({name.casefold() for name in names}) == len(slots)
    assert all(name.isascii() and name.replace("+", "").replace("-", "").replace("_", "").isalnum() for name in names)
    assert not names & {"con", "nul"}


@pytest.mark.parametrize(
    "edit",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        bytes.rstrip,
        lambda data: data + b"\n\n",
    ],
    ids=["BOM", "CRLF", "no last newline", "blank lines"],
)
@pytest.mark.parametrize("kept", [False, True])
async def test_a_log_that_an_editor_saved_works_like_a_clean_one(stage, played, edit, kept):
    (stage.log_path().write_bytes if kept else stage.only_log)(edit(stage.log_path().read_bytes()))
    game = await stage.join()
    assert game.bubbles == played.bubbles
    await game.ok("post", text="more")
    await stage.stop()
    shutil.rmtree(stage.data / "cache")
    assert (await stage.join()).bubbles == game.bubbles


async def test_a_torn_last_line_is_set_aside(stage, played):
    whole = stage.log_path().read_bytes()
    stage.log_path().write_bytes(whole + (torn := '{"kind":"say","text":"门'.encode()[:-1]))
    assert (await stage.join()).bubbles == played.bubbles
    assert stage.log_path().read_bytes() == whole
    assert [path.read_bytes() for path in stage.log_path().parent.glob("torn-*")] == [torn]


async def test_a_damaged_line_costs_that_entry_alone_and_is_reported(stage, played, caplog):
    lines = stage.log_path().read_bytes().splitlines(keepends=True)
    for number in range(1, len(lines)):
        entry = json.loads(lines[number])
        stage.only_log(b"".join([*lines[:number], b"#" + lines[number][1:], *lines[number + 1 :]]))
        game = await stage.join()
        assert game.texts == [text for text in played.texts if entry["kind"] != "say" or text != entry["text"]], entry
        assert "streaming" not in repr(game.bubbles)
        assert f"line {number + 1}: not JSON" in caplog.text
        stage.vendor.script("Still here.")
        assert (await game.ask("there?"))["status"] == "done"
        await stage.stop()


@pytest.mark.parametrize(
    ("first", "code"),
    [(b'{"format":"tablet-bridge","version":2}\n', "newer_save"), (b"oops\n", "bad_save"), (None, "bad_save")],
)
async def test_a_log_that_does_not_open_is_left_untouched_and_never_taken_for_empty(stage, played, first, code):
    data = first + stage.log_path().read_bytes().partition(b"\n")[2] + b'{"torn' if first else b""
    stage.only_log(data)
    for _ in range(2):
        error = await stage.rejection()
        assert error["code"] == code
        assert "log.jsonl" in error["message"]
    assert stage.log_path().read_bytes() == data


@pytest.mark.parametrize("content", [b"", b"not a database" * 100])
async def test_a_broken_cache_is_rebuilt(stage, played, content):
    (stage.data / "cache" / "main.sqlite").write_bytes(content)
    assert (await stage.join()).bubbles == played.bubbles


async def test_a_second_bridge_cannot_open_the_slot(stage):
    await stage.join()
    first, stage.bridge = stage.bridge, None
    async with Bridge(stage.vendor.config(), {}, stage.data, port=0) as stage.bridge:
        assert (await stage.rejection())["code"] == "slot_locked"
    stage.bridge = first


async def test_a_long_log_with_many_loads_opens_the_same_with_and_without_its_cache(stage):
    game = await stage.join()
    for round_ in range(6):
        for number in range(200):
            await game.send({"type": "state.set", "id": f"{round_}.{number}", "values": {f"r{round_}": number}})
        saved = (await game.ok("post", text=f"kept {round_}"))["checkpoint"]
        await game.ok("state.set", values={"abandoned": True})
        await game.ok("checkpoint.load", checkpoint=saved)
    for cached in (True, False):
        await stage.stop()
        if not cached:
            shutil.rmtree(stage.data / "cache")
        again = await stage.join()
        assert again.bubbles == game.bubbles
        assert (await again.ok("state.get"))["values"] == {f"r{round_}": 199 for round_ in range(6)}


async def test_a_save_whose_own_line_is_damaged_still_loads(stage):
    game = await stage.join()
    stage.vendor.script("One.", "Two.")
    await game.ask("first")
    saved = (await game.ask("second"))["checkpoint"]
    await stage.stop()
    *lines, last = stage.log_path().read_bytes().splitlines(keepends=True)
    stage.only_log(b"".join([*lines, last[:-2] + b"\0\n"]))
    game = await stage.join()
    await game.ok("checkpoint.load", checkpoint=saved)
    assert game.texts == ["first", "One.", "second", "Two."]


async def test_a_damaged_line_of_a_message_that_waited_costs_that_entry_alone(stage):
    game = await stage.join()
    stage.vendor.script(says(["One.", rest := asyncio.Event()]), "Two.", "Three.")
    await game.ok("say", text="first")
    ok = await game.ok("say", text="second")
    rest.set()
    await game.ended(ok)
    await game.ask("third")
    await stage.stop()
    lines = stage.log_path().read_bytes().splitlines(keepends=True)
    lines = [b"?" + line if line.startswith(b'{"kind":"say"') and b'"second"' in line else line for line in lines]
    stage.only_log(b"".join(lines))
    game = await stage.join()
    assert [bubble["status"] for bubble in game.bubbles.values() if bubble["role"] == "ai"] == ["done"] * 3
    assert game.texts[-2:] == ["third", "Three."]
    assert [bubble["text"] for bubble in (await game.ok("history.get"))["bubbles"]] == game.texts


@pytest.mark.parametrize("then", ["hello.checkpoint", "stop"])
async def test_a_turn_that_the_disk_ended_does_not_end_again(stage, monkeypatch, then):
    def full(self, lines):
        raise BridgeError("disk_full", "The disk is full.", retry=True)

    game = await stage.join()
    stage.vendor.script(says(["Half", asyncio.Event()]))
    ok = await game.ok("say", text="a")
    await game.frame("bubble.delta")
    with monkeypatch.context() as patch:
        patch.setattr(FileLog, "append", full)
        assert await game.refused("event", text="b") == "disk_full"
        await game.ended(ok)
    if then == "stop":
        await stage.stop()
    else:
        await stage.join(checkpoint="")
        await game.ok("history.get")
    assert [end["status"] for end in game.all("turn.end")] == ["error"]


async def test_an_event_that_a_full_disk_left_unanswered_is_answered_once_there_is_room(stage, monkeypatch):
    def full(self, lines):
        raise BridgeError("disk_full", "The disk is full.", retry=True)

    game = await stage.join()
    stage.vendor.script(says([asyncio.Event()]), "A bang?", "Another?")
    events = [await game.ok("event", text=text, reply=True) for text in ("A bang.", "Another.")]
    await stage.vendor.request(0)
    with monkeypatch.context() as patch:
        patch.setattr(FileLog, "append", full)
        assert await game.refused("state.set", values={"hp": 1}) == "disk_full"
    await game.ok("state.set", values={"hp": 1})
    assert [(await game.ended(ok))["status"] for ok in events] == ["done"] * 2
    assert [(bubble["text"], bubble["status"]) for bubble in game.bubbles.values()] == [
        ("A bang?", "done"),
        ("Another?", "done"),
    ]


async def test_stopping_while_a_slot_reads_itself_back_writes_nothing_that_was_refused(stage, monkeypatch):
    def full(self, lines):
        raise BridgeError("disk_full", "The disk is full.", retry=True)

    async def slow_view(self, checkpoint):
        reading.set()
        await go_on.wait()
        return await view(self, checkpoint)

    view, reading, go_on = SlotLog.view, asyncio.Event(), asyncio.Event()
    game = await stage.join()
    stage.vendor.script(says(["Half", asyncio.Event()]))
    await game.ok("say", text="a")
    await game.frame("bubble.delta")
    with monkeypatch.context() as patch:
        patch.setattr(FileLog, "append", full)
        patch.setattr(SlotLog, "view", slow_view)
        assert await game.refused("say", text="refused") == "disk_full"
        await reading.wait()
    await stage.bridge.slots.close()
    go_on.set()
    await stage.start()
    assert "refused" not in (await stage.join()).texts
