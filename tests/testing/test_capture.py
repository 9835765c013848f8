"""A turn that was played against the vendor stand-in is written as a scenario, which must then pass offline."""

import asyncio
import contextlib

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.config.samples import sample_commands
from bridge.errors import BridgeError
from bridge.server.inspector.capture import capture, find_turn
from bridge.server.inspector.yaml_text import as_yaml
from bridge.storage.files import FileStore
from bridge.storage.indexed_log import IndexedLog
from bridge.testing import check_scenario
from bridge.testing.reading import read_value
from tests.support.game import spec
from tests.support.vendor import calls, fails, says

RING = spec("Ring", {"times": {"type": "integer"}})
INSERT = '[CMD:insertRow(table="people", values={"name": "%s"})]'
ROWS = INSERT % "Al" + INSERT % "Lin" + '[CMD:deleteRow(table="people", row="r1")]'
TURNS = {
    "talk": [says("No: yes # 1e3\nand a second line.")],
    "tags": [says("好。[CMD:OpenDoor(3)] [CMD:SetLight(lab, on)] [CMD:Ring(2)]")],
    "tools": [calls(("Ring", {"times": 1}), ("ListInventory", {}), text="Wait."), says("There.")],
    "failure": [says("[CMD:GiveItem(key)] [CMD:Ring(9)]"), says("Sorry.")],
    "refusals": [says("[CMD:Fly(1, to=2)] [CMD:OpenDoor(x)]"), calls(("Ring", '{"times": [')), says("I give up.")],
    "form": [says('Tell me.\n:::pick{key="way" label="Which \\"way\\"?"}\n- Left\n- Right\n:::\n')],
    "rows": [says('[CMD:updateRow(table="people", row="r2", values={"job": "cook"})]'), says("Written down.")],
    "repeat": [calls(("Ring", {"times": 1})), calls(("Ring", {"times": 1})), says("Rung.")],
    "loop": [says("Now. " + "[CMD:Ring(1)]" * 9)],
    "step limit": [says("[CMD:Fly()]")] * 6,
    "cut off": [says("Now [CMD:OpenDoor(id=", finish="length"), says("Sorry.")],
    "error after a call": [calls(("OpenDoor", {"id": 1})), fails("key")],
}


def captured(stage, words):
    with contextlib.closing(IndexedLog(FileStore(stage.data), "main", write=False)) as book:
        return book.read(lambda index: capture(index, find_turn(index, words), stage.bridge.runtime.config))


@pytest.mark.parametrize("kind", TURNS)
async def test_a_saved_turn_passes_as_a_scenario(stage, desk, kind):
    await stage.start(commands=[sample_commands()], forms={"enabled": True}, tables={"people": {"columns": "name,job"}})
    desk.configure("forms.enabled = true\ntables.people.columns = ['name', 'job']")
    game = await stage.join(commands=[RING])
    game.answer = lambda call: {"ok": call["args"]["times"] < 9, "error": "Too many."}
    await game.ok("contact.set", contact="bo", system_prompt="You are Bo.")
    await game.ok("state.set", values={"mood": "no", "code": "007"}, hidden=True)
    stage.vendor.script(says(f"Here. [CMD:GiveItem(key)]{ROWS}"), *TURNS[kind], says("Later."))
    for text in ("The key, please.", "Do it", "Something else"):
        await game.ask(text, contact="bo")

    text = captured(stage, "do IT")
    result = await desk.run(text)
    assert (result.verdict, result.report) == ("passed", []), text
    scenario = yaml.safe_load(text)
    assert scenario["state"] == {"inventory": {"key": 1}}
    assert scenario["hidden_facts"] == {"mood": "no", "code": "007"}
    assert scenario["history"] == [{"player": "The key, please."}, {"ai": "Here."}]
    assert scenario["tables"] == {"people": [{"row": "r2", "name": "Lin"}]}
    if kind == "form":
        assert (await desk.run(text.replace("called: []", "asks: way"))).verdict == "passed"
    if kind == "tags":
        assert scenario["steps"][0]["expect"]["called"][0] == {"OpenDoor": {"id": 3}}
        assert (await desk.run(text.replace("key: 1", "key: 0"))).verdict == "failed"


async def test_a_turn_that_was_cancelled_and_retried_away_can_still_be_captured(stage, desk):
    await stage.start(commands=[sample_commands()])
    game = await stage.join()
    stage.vendor.script(says(["[CMD:OpenDoor(1)] And", asyncio.Event()]), says("Fine."))
    await game.ok("say", text="first try")
    await game.until(lambda: any(entry["kind"] == "result" for entry in stage.log()))
    await game.ended(await game.ok("retry", text="second"))
    text = captured(stage, "first")
    assert "OpenDoor: {id: 1}" in text
    assert (await desk.run(text)).verdict == "passed"


async def test_a_groups_turn_is_captured_with_each_members_reply(stage, desk):
    await stage.start(commands=[sample_commands()])
    game = await stage.join()
    for contact, fields in (("ada", {}), ("bo", {"commands": []}), ("crew", {"members": ["ada", "bo"]})):
        await game.ok("contact.set", contact=contact, name=contact.title(), **fields)
    stage.vendor.script("Hi.", "Hello.", "Ada, will you?", calls(("OpenDoor", {"id": 1})), "Open.")
    await game.ask("Morning", contact="crew")
    await game.ask("Bo, open door 1", contact="crew")
    text = captured(stage, "open door")
    result, scenario = await desk.run(text), yaml.safe_load(text)
    assert (result.verdict, result.report) == ("passed", []), text
    assert scenario["history"][1:] == [{"ai": "Hi.", "speaker": "ada"}, {"ai": "Hello.", "speaker": "bo"}]
    assert scenario["steps"][0]["expect"]["speakers"] == ["bo", "ada"]
    scenario["steps"][0]["expect"]["speakers"].reverse()
    assert (await desk.run(yaml.safe_dump(scenario))).verdict == "failed"


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.text() | st.text("01e.-+ tRUEnol~#:\n<") | st.floats(allow_nan=False, allow_infinity=False))
def test_whatever_is_written_is_read_back_the_same(value):
    data = {"a": {str(value): value}, "b": [value]}
    assert read_value(as_yaml(data), "x") == data


async def test_a_cooldown_and_a_vetoed_line_are_captured_from_the_save_alone(stage):
    pack = stage.pack(
        "from bridge import Refuse, hook\n"
        "@hook('before_request')\ndef asked(messages):\n    if 'darn' in str(messages): raise Refuse('No.')\n"
        "@hook('after_request')\ndef said(text):\n    if 'butler' in text: raise Refuse('No.')\n"
    )
    await stage.start(commands=[pack])
    (stage.folder / "bridge.toml").write_text(f"commands = ['{pack}']")
    game = await stage.join(commands=[spec("Ring", {"times": {"type": "integer"}}, cooldown_s=600)])
    stage.vendor.script("[CMD:Ring(1)] [CMD:Ring(2)]", "Once only.", "The butler.")
    for text in ("darn", "twice", "who"):
        await game.ask(text)
    for words in ("darn", "twice"):
        (stage.folder / "turn.yaml").write_text(captured(stage, words))
        check_scenario(stage.folder / "turn.yaml")
    with pytest.raises(BridgeError, match="the save does not have its words"):
        captured(stage, "who")
