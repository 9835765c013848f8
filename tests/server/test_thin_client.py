"""What the bridge works out for its clients. tests/conformance has the clients' side. The vendor is scripted."""

import asyncio
import json

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.protocol.pushes import SERVER_FRAMES
from bridge.server.frame_limit import within
from tests.support.game import DOOR, export, imported, parts, spec, statuses
from tests.support.vendor import calls, fails, says


@pytest.mark.parametrize("wrap", [lambda data: data, lambda data: b"\xef\xbb\xbf \n" + data + b"\0"])
async def test_json_in_a_binary_message_is_answered_as_text(stage, wrap):
    game = await stage.connect()
    await game.socket.send(wrap(b'{"type":"hello","protocol":1,"slot":"main"}'))
    await game.socket.send(wrap('{"type":"post","id":"1","text":"你好"}'.encode()))
    await game.socket.send(wrap(b'{"type":"post","id":"2","text":"\xff"}'))
    await game.socket.send(wrap(b'{"type":"post","id":"3","text":'))
    await game.frame("error", id="3", code="bad_frame")
    assert game.texts == ["你好"] and "UTF-8" in (await game.frame("error", id="2"))["message"]


@pytest.mark.parametrize("binary", [False, True])
async def test_no_frame_is_larger_than_the_client_can_take(stage, binary):
    await stage.start(contacts={"default": {}, "ada": {}})
    writer = await stage.join()
    await writer.ok("post", text="The oldest, in a quiet thread.", contact="ada")
    for number in range(40):
        await writer.ok("post", text=f"{number} " + "门" * 200)
    game = await stage.connect(binary)
    sizes, apply = [], game._apply

    async def measure(frame):
        sizes.append(
            len(msgpack.packb(frame) if binary else json.dumps(frame, ensure_ascii=False, separators=",:").encode())
        )
        if frame["type"] not in ("bubble.delta", "bubble.remove"):
            await apply(frame)

    game._apply = measure
    await game.send({"type": "hello", "protocol": 1, "slot": "main", "max_frame_bytes": 4096.0})
    await game.frame("snapshot")
    assert game.texts[0].startswith("The oldest") and game.texts[-1] == "39 " + "门" * 200
    seen, before = 0, None
    while (page := await game.ok("history.get", before=before)) and page["bubbles"]:
        seen, before = seen + len(page["bubbles"]), page["bubbles"][0]["id"]
        assert page["more"] == (seen < 41)
    assert seen == 41
    stage.vendor.script(says(words := " ".join(f"词{number}" for number in range(1500))))
    await game.ask("long")
    assert game.last["shortened"] and words.startswith(game.last["text"][:-1]) and writer.last["text"] == words
    await game.ok("state.set", values={"big": "x" * 5000})
    assert await game.refused("state.get") == "frame_too_large"
    assert max(sizes) <= 4096


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from(["a", "门", "\0", '"']), st.integers(0, 3000))),
    st.integers(1024, 9000),
)
def test_any_snapshot_fits_and_is_still_a_snapshot(lines, most):
    bubbles = [
        {"id": str(at), "contact": contact, "role": "ai", "status": "done", "at": "", "text": char * count}
        for at, (contact, char, count) in enumerate(lines)
    ]
    frame = {
        "type": "snapshot",
        "seq": 1,
        "epoch": "e",
        "checkpoint": "",
        "turns": [],
        "contacts": [],
        "reason": "load",
    }
    (fitted,) = within(frame | {"bubbles": bubbles}, most, size := lambda value: len(json.dumps(value)))
    kept = [int(bubble.id) for bubble in SERVER_FRAMES["snapshot"].model_validate(fitted).bubbles]
    assert size(fitted) <= most and kept == sorted(kept) and bool(kept) == bool(lines)


async def test_a_call_that_the_game_could_not_receive_is_refused_and_not_spent(stage):
    game = await stage.join(commands=[spec("Write", {"text": {"type": "string"}})], max_frame_bytes=2048)
    stage.vendor.script(calls(("Write", {"text": " ".join(map(str, range(600)))})), "Too long.")
    await game.ask("write")
    assert not game.calls and statuses(game.last) == ["refused"]


@pytest.mark.parametrize(
    ("show", "value", "card"),
    [
        ("item", {"count": 2.0}, {"header": "获得物品", "title": "key", "count": "×2", "rows": []}),
        ("document", "One.\n\nTwo.", {"header": "Give Thing", "rows": [{"text": "One."}, {"text": "Two."}]}),
        (
            "tasks",
            [{"text": "Eat", "done": 1}, "Sleep"],
            {"count": "1/2", "rows": [{"text": "Eat", "done": True}, {"text": "Sleep", "done": False}]},
        ),
        ("tasks", 7, None),
        ("chip", "x", None),
    ],
)
async def test_a_call_comes_ready_to_draw_in_each_clients_language(stage, show, value, card):
    await stage.start(tablet={"show": {"GiveThing": show}})
    game = await stage.join(commands=[spec("GiveThing", {"item": {"type": "string"}}, confirm=True)], locale="zh")
    english, game.answer = await stage.join(), lambda call: {"ok": True, "value": value}
    stage.vendor.script(calls(("GiveThing", {"item": "key"})), "Here.")
    said = await game.ok("say", text="give")
    (asking,) = await english.until(lambda: english.bubbles and parts(english.last, "command"))
    assert asking["card"] == {
        "kind": "confirm", "header": "Please confirm", "title": "Give Thing", "rows": [{"label": "item", "text": "key"}]
    }  # fmt: skip
    await game.ok("confirm", call=asking["call"], allow=True)
    await game.ended(said)
    (part,) = parts(game.last, "command")
    assert (part["label"], part["status_text"]) == ("Give Thing · key", "完成")
    assert card.items() <= part["card"].items() if card else "card" not in part


async def test_a_reply_that_did_not_end_well_says_so_in_the_clients_language(stage):
    game = await stage.join(locale="zh")
    stage.vendor.script(fails("money"), says(["等", asyncio.Event()]))
    await game.ask("hi")
    assert game.last["remark"] == game.last["error"]["message"] and not game.last["generated"]
    said = await game.ok("say", text="hi")
    await game.until(lambda: game.last["text"] == "等")
    await game.ok("cancel")
    await game.ended(said)
    assert game.last["remark"] == "已停止。" and game.last["generated"]


async def test_a_bubble_says_whether_a_model_wrote_any_of_it(stage):
    pack = '''
        from bridge import Context, command

        @command
        async def write_home(ctx: Context):
            """Write home."""
            ctx.post("Dear mother.")
            ctx.post(f"P.S. {await ctx.generate('A postscript?')}")
    '''
    await stage.start(commands=[stage.pack(pack)])
    game = await stage.join()
    stage.vendor.script(calls(("WriteHome", {})), "Send socks.", "Sent.")
    await game.ask("write")
    await game.ok("post", text="From generate.", generated=True)
    flags = {bubble["text"]: bubble["generated"] for bubble in (await game.ok("history.get"))["bubbles"]}
    assert flags == {
        "write": False,
        "Sent.": True,
        "Dear mother.": False,
        "P.S. Send socks.": True,
        "From generate.": True,
    }


async def test_a_save_loads_each_running_call_by_whether_the_game_had_finished_it(stage):
    game = await stage.join(commands=[DOOR])
    game.answer = lambda call: None
    stage.vendor.script(calls(("OpenDoor", {"id": 1}), ("OpenDoor", {"id": 2})), "Both.")
    said = await game.ok("say", text="open")
    await game.until(lambda: len(game.calls) == 2)
    saved = f"{game.all('checkpoint')[-1]['checkpoint']}+{game.calls[1]['call']}+another"
    for call in game.calls:
        await game.ok("command.result", call=call["call"], ok=True)
    await game.ended(said)
    await game.ok("checkpoint.load", checkpoint=saved)
    assert statuses(game.last) == ["unknown", "ok"]


async def test_a_request_of_an_abandoned_play_is_refused_even_after_a_restart_or_a_delete(stage):
    game = await stage.join()
    first = (await game.frame("snapshot"))["play"]
    load = await game.ok("checkpoint.load", checkpoint="")
    await stage.start()
    game = await stage.join()
    for kind, fields in (("post", {"text": "x"}), ("state.set", {"values": {}}), ("generate", {"prompt": "?"})):
        assert await game.refused(kind, play=first, **fields) == "abandoned"
    await game.ok("post", text="In play.", play=load["id"])
    delete = await game.ok("slot.delete", play=first)
    assert await game.refused("post", text="x", play=load["id"]) == "abandoned"
    await game.ok("post", text="Anew.", play=delete["id"])


async def test_a_reply_is_unread_once_it_has_ended_and_a_load_does_not_make_it_so_again(stage):
    game, rest = await stage.join(), asyncio.Event()
    stage.vendor.script(says(["Wait", rest, " for it."]))
    said = await game.ok("say", text="hi")
    await game.until(lambda: game.last["text"] == "Wait")
    await game.ok("thread.read", contact="default")
    rest.set()
    end = await game.ended(said)
    assert end["unread"] == {"default": 1}
    await game.ok("thread.read", contact="default", bubble="one that a load has removed")
    assert (await stage.join()).all("snapshot")[0]["unread"] == {"default": 1}
    await game.ok("thread.read", contact="default")
    assert game.checkpoint == end["checkpoint"] and "unread" not in game.all("checkpoint")[-1]
    await game.ok("checkpoint.load", checkpoint=end["checkpoint"])
    assert "unread" not in game.all("snapshot")[-1]


@pytest.mark.parametrize(
    ("config", "listed"),
    [
        ({}, ["default"]),
        ({"contacts": {"ada": {}}}, ["ada"]),
        ({"contacts": {"ada": {}}, "system_prompt": "For all."}, ["default", "ada"]),
        ({"contacts": {"ada": {"system_prompt": "Ada."}}, "system_prompt": "Nova."}, ["default", "ada"]),
        ({"contacts": {"ada": {}, "default": {}}}, ["default", "ada"]),
    ],
)
async def test_default_is_listed_only_if_the_game_means_it_or_has_addressed_it(stage, config, listed):
    await stage.start(**config)
    game = await stage.join()
    assert [each["id"] for each in game.frames[0]["contacts"]] == listed
    stage.vendor.script("Yes?")
    await game.ask("hi")
    assert len(game.all("contacts")) == ("default" not in listed)
    assert (await stage.join()).frames[0]["contacts"][0]["id"] == "default"


async def test_a_pack_reveals_a_contact_and_a_load_hides_it_again(stage):
    pack = '''
        from bridge import Context, command

        @command
        def introduce(ctx: Context):
            """Introduce Bo."""
            ctx.show_contact("bo")
    '''
    await stage.start(commands=[stage.pack(pack)], contacts={"default": {}, "bo": {"visible": False}})
    game = await stage.join()
    stage.vendor.script(calls(("Introduce", {})), "Meet Bo.", "Again.")
    await game.ask("who else?")
    assert (await game.frame("contacts"))["contacts"][1]["visible"]
    await game.ended(await game.ok("retry"))
    assert game.all("snapshot")[-1]["contacts"][1]["visible"]
    await game.ok("checkpoint.load", checkpoint="")
    assert not game.all("snapshot")[-1]["contacts"][1]["visible"]


async def test_an_attachment_of_the_players_is_shown_told_and_kept_by_a_retry(stage):
    game = await stage.join()
    stage.vendor.script("A cat.", "Still a cat.")
    await game.ask("What is this?", attachment={"asset": "p1", "caption": "A grey cat"})
    await game.ended(await game.ok("retry"))
    said = next(iter(game.bubbles.values()))
    assert parts(said, "attachment")[0]["asset"] == "p1" and said["text"] == "What is this?"
    assert "A grey cat" in stage.prompt(0) and "A grey cat" in stage.prompt(1)


async def test_a_load_that_fails_lets_later_requests_in_but_not_those_of_its_save(stage):
    failed = await (await stage.join()).request("checkpoint.load", checkpoint="nowhere")
    game = await stage.join()
    assert await game.refused("state.set", values={"boss": "dead"}, play=failed["id"], saved_as=[]) == "abandoned"
    await game.ok("post", text="Meanwhile.", play=failed["id"])


async def test_the_play_that_a_delete_began_outlives_a_restart(stage):
    delete = await (await stage.join()).ok("slot.delete")
    await stage.start()
    await (await stage.join()).ok("post", text="Anew.", play=delete["id"])


async def test_a_request_from_a_save_is_not_made_twice_in_another_slot_and_keeps_its_first_id(stage):
    game, other = await stage.join(), await stage.join("other")
    posted = await game.ok("post", id="1", text="Once.")
    await imported(other, await export(game, posted["checkpoint"]))
    await other.ok("checkpoint.load", checkpoint=posted["checkpoint"])
    await other.ok("post", text="Once.", saved_as=["1"])
    await other.ok("post", id="1", text="Its own.")
    assert other.texts == ["Once.", "Its own."]
    await other.ok("post", text="Later.", when={"dawn": True}, saved_as=["second", "first"])
    assert (await other.ok("schedule.cancel", request="first"))["cancelled"]


async def test_a_small_snapshot_keeps_a_question_and_whole_ids(stage):
    await stage.start(contacts={name: {} for name in ["default", *"abcdefg"]})
    game = await stage.join(commands=[DOOR | {"confirm": True}])
    for name in "abcdefg":
        await game.ok("post", text="门" * 300, contact=name)
    stage.vendor.script(calls(("OpenDoor", {"id": 1}), text="Open."))
    await game.ok("say", text="open")
    await game.until(lambda: statuses(game.last) == ["confirm"])
    waiting = [(await game.ok("say", text="门" * 500, id=f"{n}" * 60))["id"] for n in range(3)]
    small = await stage.join(max_frame_bytes=4096)
    assert statuses(small.last) == ["confirm"]
    assert [turn["request"] for turn in small.all("snapshot")[0]["turns"][1:]] == waiting
