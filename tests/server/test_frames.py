"""A bad frame gets an error that names the cause, and the connection stays."""

import json

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.protocol.codec import BadFrame, decode, encode
from bridge.protocol.requests import CLIENT_FRAMES
from tests.support.game import DOOR, spec


def nested(depth):
    return '{"type":"state.set","id":"x","values":{"a":' + "[" * depth + "]" * depth + "}}"


BAD = {
    "not JSON": ("{oops", None, "bad_frame", "not JSON"),
    "a list": ("[1]", None, "bad_frame", "object"),
    "no type": ('{"id":"x"}', "x", "bad_frame", "type"),
    "near type": ('{"type":"sya","id":"x"}', "x", "unknown_type", "'say'"),
    "no id": ('{"type":"say","text":"hi"}', None, "bad_frame", "say.id"),
    "wrong type": ('{"type":"say","id":"x","text":5}', "x", "bad_frame", "say.text"),
    "half a pair": (r'{"type":"say","id":"x","text":"a\ud83d"}', "x", "bad_frame", "text: holds half a surrogate"),
    "half a pair as id": (r'{"type":"say","id":"\ud83d","text":"a"}', None, "bad_frame", "surrogate"),
    "half a pair as key": (r'{"type":"state.set","id":"x","values":{"\udc00":1}}', "x", "bad_frame", "surrogate"),
    "NaN": ('{"type":"state.set","id":"x","values":{"a":NaN}}', "x", "bad_frame", "NaN"),
    "deep": (nested(40), "x", "too_deep", "32"),
    "very deep": (nested(200_000), "x", "too_deep", "nested"),
    "large": (json.dumps({"type": "say", "id": "x", "text": "a" * 1_100_000}), "x", "frame_too_large", "frame_bytes"),
    "blank": ('{"type":"say","id":"x","text":" "}', "x", "empty_text", "empty"),
    "contact": ('{"type":"say","id":"x","text":"a","contact":"zed"}', "x", "unknown_contact", "default"),
    "second hello": ('{"type":"hello","protocol":1,"slot":"b"}', None, "bad_frame", "hello"),
    "not MessagePack": (b"\xc1", None, "bad_frame", "MessagePack"),
    "JSON as binary": (b'{"type":"say"}', None, "bad_frame", "say.id"),
    "bytes": (msgpack.packb({"type": "state.set", "id": "x", "values": {"a": b"1"}}), "x", "bad_frame", "binary"),
    "bad UTF-8": (
        msgpack.packb({"type": "say", "id": "x", "text": "ab"}).replace(b"ab", b"a\xff"),
        "x",
        "bad_frame",
        "UTF-8",
    ),
}


@pytest.mark.parametrize("name", BAD)
async def test_a_bad_frame_is_explained_and_changes_nothing(stage, name):
    message, request, code, cause = BAD[name]
    game = await stage.join()
    await game.socket.send(message)
    error = await game.frame("error")
    assert (error["id"], error["code"]) == (request, code)
    assert cause in error["message"]
    assert (await game.ok("history.get"))["bubbles"] == []
    assert not stage.log_path().exists()


async def test_nulls_and_unknown_fields_are_ignored(stage):
    game = await stage.join(commands=[{**DOOR, "when": None, "colour": "red"}], token=None, mood="fine")
    await game.ok("post", text="Hi", contact=None, role=None, attachment=None, extra=[1])
    assert game.last["role"] == "ai"


async def test_a_frame_far_past_the_limit_closes_the_socket_unread(stage):
    await stage.start(limits={"frame_bytes": 1000})
    game = await stage.join()
    await game.socket.send("x" * 10_000)
    assert await game.closed() == 1009


async def test_each_limit_has_its_own_code(stage):
    await stage.start(limits={"state_bytes": 100, "contacts": 2})
    game = await stage.join(locale="zh-CN")
    error = await game.request("say", text="字" * 8001)
    assert (error["code"], error["message"]) == ("text_too_long", "消息太长了，请写短一些。")
    assert "8000" in error["detail"]
    assert await game.refused("commands.set", commands=[spec(f"C{n}") for n in range(129)]) == "too_many_commands"
    assert await game.refused("state.set", values={"a": "x" * 200}) == "state_too_large"
    await game.ok("contact.set", contact="ada")
    assert await game.refused("contact.set", contact="bob") == "too_many_contacts"


@pytest.mark.parametrize(
    "commands",
    [[{"name": "开门"}], [{"name": "A", "parameters": {"type": "nope"}}], [spec("OpenDoor"), spec("open_door")]],
)
async def test_a_bad_command_is_refused_at_registration(stage, commands):
    assert (await stage.rejection(commands=commands))["code"] == "bad_command"


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)
fields = sorted({name for model in CLIENT_FRAMES.values() for name in model.model_fields} - {"type"})


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(sorted(CLIENT_FRAMES)), st.dictionaries(st.sampled_from(fields), values, max_size=5))
def test_whatever_is_accepted_can_be_sent_on_in_both_encodings(kind, given_fields):
    try:
        frame = decode(json.dumps({"id": "x", **given_fields, "type": kind}), 1 << 20, 32).model_dump()
    except BadFrame as error:
        frame = {"id": error.request, "message": error.message}
    assert json.loads(encode(frame, False)) == msgpack.unpackb(encode(frame, True))


async def test_a_whole_number_written_as_a_float_is_read(stage):
    game = await stage.join()
    again = await stage.connect()
    resume = {"epoch": game.cursor["epoch"], "seq": float(game.cursor["seq"])}
    await again.send({"type": "hello", "protocol": 1, "slot": "main", "resume": resume})
    assert (await again.frame("welcome"))["resumed"]
