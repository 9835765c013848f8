import asyncio
import logging
import queue

import pytest

from bridge.config.load import read_config
from bridge.server import Bridge, reload
from tests.support.ink import choose, lines, need_compiler, told
from tests.support.vendor import says

PACK = '''from bridge import command

@command(confirm={confirm})
def greet() -> str:
    """{purpose}"""
    return {value}
'''


class Studio(logging.Handler):
    """Saves a file as an editor would, and returns the watcher's next message."""

    def __init__(self, stage):
        super().__init__()
        self.stage = stage
        self.messages = queue.Queue()

    def emit(self, record):
        self.messages.put(record.getMessage())

    def pack(self, value="'one'", purpose="Greet.", confirm=False):
        return self.save("commands/greet.py", PACK.format(value=value, purpose=purpose, confirm=confirm))

    async def save(self, name, text):
        (self.stage.folder / name).write_text(text)
        return await self.heard() if self.stage.bridge else None

    def heard(self):
        return asyncio.to_thread(self.messages.get, timeout=20)

    async def greeting(self, game):
        self.stage.vendor.script(says("[CMD:Greet()]"), says("Hm."))
        await game.ask("hi")
        return game.last["parts"][0].get("value")


@pytest.fixture
async def studio(stage, monkeypatch):
    monkeypatch.setattr(reload, "SETTLE_MS", 50)
    studio, path = Studio(stage), stage.folder / "bridge.toml"
    (stage.folder / "commands").mkdir()
    await studio.pack()
    await studio.save("bridge.toml", "commands = ['commands']\nsystem_prompt = 'Be old.'")
    config = stage.vendor.config(**read_config(path).model_dump(exclude_unset=True))
    bridge = Bridge(config, stage.env, stage.data, port=0)
    reload.watch(bridge, path)
    reload.log.addHandler(studio)
    stage.bridge = await bridge.__aenter__()
    yield studio
    reload.log.removeHandler(studio)


async def test_a_broken_edit_names_its_line_and_the_last_good_version_runs_on(stage, studio):
    game = await stage.join()
    assert "Reloaded" in await studio.pack("'two'")
    assert await studio.greeting(game) == "two"
    assert "greet.py:6: SyntaxError" in await studio.pack("'three")
    assert await studio.greeting(game) == "two"
    assert "Reloaded" in await studio.pack("'four'")
    assert await studio.greeting(game) == "four"


async def test_new_packs_removed_ones_and_a_helper_that_mends_a_pack_are_all_noticed(stage, studio):
    new = "import _words\n" + PACK.format(value=1, purpose="Wave.", confirm=False).replace("greet", "wave")
    assert "wave.py:1: ModuleNotFoundError" in await studio.save("commands/wave.py", new)
    assert "_words.py:1: NameError" in await studio.save("commands/_words.py", "oops")
    assert "Greet, Wave" in await studio.save("commands/_words.py", "")
    (stage.folder / "commands/greet.py").unlink()
    assert "commands: Wave." in await studio.heard()


async def test_prompts_and_contacts_reload_and_other_keys_ask_for_a_restart(stage, studio):
    game = await stage.join()
    assert "bridge.toml:2: sytem_prompt" in await studio.save("bridge.toml", "\nsytem_prompt = 'Be new.'")
    edit = "commands = ['commands']\nsystem_prompt = 'Be new.'\n[contacts.bo]\n[limits]\nmax_steps = 1"
    assert "Reloaded" in await studio.save("bridge.toml", edit)
    assert "restart the bridge for the change to limits" in await studio.heard()
    assert [contact["id"] for contact in (await game.frame("contacts"))["contacts"]] == ["default", "bo"]
    assert await studio.greeting(game) == "one"
    assert stage.messages()[0]["content"].startswith("Be new.")
    assert game.last["ending"] == "done"
    assert "Reloaded" in await studio.pack("'two'")
    assert "restart the bridge for the change to limits" in await studio.heard()


async def test_a_call_that_waits_for_the_player_runs_as_it_was_taught(stage, studio):
    await studio.pack(confirm=True)
    game = await stage.join()
    stage.vendor.script(says("[CMD:Greet()]"), says("Hm."))
    ok = await game.ok("say", text="hi")
    part = await game.until(lambda: next((p for p in game.last.get("parts", ()) if p["status"] == "confirm"), None))
    assert "waits for the running turn" in await studio.pack("'two'", purpose="Greet warmly.")
    await game.ok("confirm", call=part["call"], allow=True)
    await game.ended(ok)
    assert game.last["parts"][0]["value"] == "one"
    assert "Reloaded" in await studio.heard()
    assert await studio.greeting(game) == "two"


async def test_a_pack_that_never_finishes_loading_does_not_end_reloading(stage, studio, monkeypatch):
    monkeypatch.setattr(reload, "LOAD_S", 0.05)
    monkeypatch.setattr(reload, "load_packs", lambda paths: held.get())
    held = queue.Queue()
    assert "took more than" in await studio.pack("'two'")
    held.put(stage.bridge.runtime.packs)
    monkeypatch.undo()
    assert "Reloaded" in await studio.pack("'three'")


async def test_a_new_cue_listens_at_once_and_a_reworded_one_does_not_fire_again(stage, studio):
    game, stage.vendor.responder = await stage.join(), lambda _: "Hm."
    await game.ok("state.set", values={"trust": 0})
    cue = "commands = ['commands']\n[[cues]]\nadd = { trust = 1 }\nsays = "
    assert "Reloaded" in await studio.save("bridge.toml", f"{cue}'please'")
    await game.ask("please")
    assert "Reloaded" in await studio.save("bridge.toml", f"{cue}['pray', 'please']")
    await game.ended(await game.ok("retry"))
    await game.ask("pray")
    assert (await game.ok("state.get"))["values"] == {"trust": 2}


async def test_an_edit_to_the_story_reaches_the_game_at_once_and_a_bad_one_changes_nothing(stage, studio):
    game = await stage.join()
    need_compiler()
    (stage.folder / "tale.ink").write_text("default: One.\n* [Go] -> END")
    assert "Reloaded" in await studio.save(
        "bridge.toml", "commands = ['commands']\n[story]\nink = 'tale.ink'\npace = 0"
    )
    await told(game, "One.")
    assert "tale.ink:2" in await studio.save("tale.ink", "default: One.\n-> nowhere")
    assert "Reloaded" in await studio.save("tale.ink", "default: One.\ndefault: Two.\n* [Stay] -> END")
    await choose(game, "Stay")
    assert lines(game) == ["One.", "Two.", "Stay"]
