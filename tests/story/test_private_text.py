"""Text that is not for the player reaches no frame, save, export or log line. The vendor is scripted."""

import json

import pytest

from bridge.storage import archive
from tests.support.game import DOOR, export, parts, spec, unpacked
from tests.support.vendor import calls, raw, says

ADA = {"ada": {"secrets": [{"text": "The SECRET is a heron.", "when": {}}]}}


async def all_that_left(stage, game, caplog):
    pages = await export(game, game.checkpoint)
    whole = b"".join(archive.export(stage.bridge.runtime.store, "main")).decode()
    return json.dumps([game.frames, stage.log(), unpacked(pages), whole, caplog.text])


@pytest.mark.parametrize("status", [400, 200])
@pytest.mark.parametrize("kind", ["say", "generate"])
async def test_a_vendors_error_that_quotes_the_request(stage, caplog, kind, status):
    def quoting(request):
        error = json.dumps({"error": {"code": 400, "message": f"Bad input: {request.body['messages']}"}})
        return raw(f"data: {error}\n\n" if status == 200 else error, status)

    await stage.start(contacts=ADA)
    game, stage.vendor.responder = await stage.join(), quoting
    answer = await game.request(kind, text="hi", prompt="hi", contact="ada")
    assert (answer if kind == "generate" else (await game.ended(answer))["error"])["code"] == "bad_request"
    await game.ask("plain words")
    left = await all_that_left(stage, game, caplog)
    assert "SECRET" not in left and "Bad input" in left


async def test_reasoning_goes_back_to_the_vendor_within_its_turn_and_nowhere_else(stage, caplog):
    await stage.start(contacts=ADA, providers={"deepseek": {"thinking": True}})
    game = await stage.join(commands=[DOOR])
    stage.vendor.script(calls(("OpenDoor", {"id": 1}), reasoning="Hide the SECRET."), says("Open.", reasoning="SECRET"))
    await game.ask("open", contact="ada")
    assert "Hide the SECRET." in json.dumps(stage.messages())
    assert "SECRET" not in await all_that_left(stage, game, caplog)


async def test_words_that_turn_out_to_be_reasoning_leave_the_bubble_and_exports(stage):
    await stage.start(contacts=ADA)
    game = await stage.join()
    stage.vendor.script(says(["I hide the heron. ", "</think>Nothing."]))
    await game.ask("well?", contact="ada")
    assert game.last["text"] == "Nothing." and "heron" not in json.dumps(await game.ok("history.get"))
    whole = b"".join(archive.export(stage.bridge.runtime.store, "main")).decode()
    assert "heron" not in json.dumps([whole, unpacked(await export(game, game.checkpoint))])


async def test_reasoning_that_a_release_saved_is_left_out_of_exports(stage, caplog):
    game = await stage.join()
    stage.vendor.script("Hi.")
    await game.ask("hi")
    await stage.stop()
    old = stage.log_path().read_bytes().replace(b'"kind":"step"', b'"kind":"step","private":true,"reasoning":"SECRET"')
    stage.only_log(old)
    game = await stage.join()
    assert (await all_that_left(stage, game, caplog)).count("SECRET") == 1  # That one is in the log itself.


async def test_the_reason_for_a_failure_is_for_the_model_alone(stage):
    game = await stage.join(commands=[DOOR])
    game.answer = lambda call: {"ok": False, "error": "SECRET: the killer has the key."}
    stage.vendor.script("[CMD:OpenDoor(1)]", "It is locked.")
    await game.ask("open")
    await game.ok("history.get")
    assert "SECRET" in stage.prompt() and "SECRET" not in json.dumps(game.frames)


async def test_a_draft_does_not_name_its_command_while_that_is_hidden(stage):
    await stage.start(draft={"required": ["code"], "command": "OpenVault"}, forms={"enabled": True})
    vault = spec("OpenVault", {"code": {"type": "string"}}, when={"found": True}, hidden_until_available=True)
    game = await stage.join(commands=[vault])
    stage.vendor.script(':::field{key="code" label="Code"}\n:::', "Noted.", "Hm.")
    await game.ask("hi")
    await game.ended(await game.ok("form.submit", bubble=game.last["id"], values={"code": "1"}))
    assert "OpenVault" not in json.dumps([game.frames, [request.body for request in stage.vendor.requests]])
    await game.ok("state.set", values={"found": True})
    await game.ask("and now?")
    assert "For OpenVault, collect" in stage.messages()[0]["content"]


async def test_a_groups_own_secrets_reach_no_request(stage):
    await stage.start(contacts={"bo": {}, "crew": {"members": ["bo"], **ADA["ada"]}})
    game = await stage.join()
    stage.vendor.script("Nothing.")
    await game.ok("generate", prompt="What do you know?", contact="crew")
    assert "SECRET" not in json.dumps(stage.vendor.requests[0].body)


@pytest.mark.parametrize("action", ["mask", "block"])
async def test_the_word_filter_covers_cards_and_generated_data_and_other_hooks_do_not(stage, action):
    pack = f"""
        from bridge import hook, word_filter

        word_filter(["darn"], action="{action}")

        @hook("before_display")
        def shout(text):
            return text.upper()
    """
    await stage.start(commands=[stage.pack(pack)], tablet={"show": {"Write": "document"}})
    game = await stage.join(commands=[spec("Write", {"title": {"type": "string"}})])
    game.answer = lambda call: {"ok": True, "value": {"text": "a darn letter"}}
    stage.vendor.script('[CMD:Write("darn it")]', "Here.", '{"answer": "darn"}', '{"lines": ["oh darn"]}')
    await game.ask("write")
    (card,) = parts((await game.ok("history.get"))["bubbles"][-1], "command")
    assert (card["args"], card["value"]) == ({"title": "**** it"}, {"text": "a **** letter"})
    await game.ok("state.get", last_command=True)
    assert "darn" not in json.dumps([frame for frame in game.frames if frame["type"] != "command.call"])
    assert (await game.ok("generate", prompt="Pick.", choices=["darn", "knit"]))["value"] == "darn"
    answer = await game.request("generate", prompt="Write.", schema={"type": "object"})
    assert answer.get("value", answer.get("code")) == {"mask": {"lines": ["oh ****"]}, "block": "vetoed"}[action]
