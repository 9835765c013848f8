"""Saves that were made before a patch."""

import pytest

from bridge.cli import main
from bridge.errors import BridgeError
from tests.support.game import export, imported, spec, statuses
from tests.support.hosted import pins
from tests.support.vendor import calls, says


@pytest.fixture(autouse=True)
def small_talk(stage):
    stage.vendor.responder = lambda request: says("Noted.")


@pytest.mark.parametrize("rule", [{"max_uses": 1}, {"cooldown_s": 600}])
async def test_a_renamed_reward_is_not_paid_again(stage, rule):
    game = await stage.join(commands=[spec("Pay", **rule)])
    await game.ok("contact.set", contact="bank", commands=["Pay"])
    stage.vendor.script(says("Here. [CMD:Pay()]"), says("[CMD:PayReward()] [CMD:Pay()]"))
    await game.ask("pay", contact="bank")
    patched = await stage.join(commands=[spec("PayReward", renamed_from=["Pay"], **rule)])
    await game.ok("commands.set", commands=[])
    await patched.ask("again", contact="bank")
    assert statuses(patched.last) == ["refused"] * 2 and not patched.calls
    assert "PayReward is not available" in stage.prompt()


async def test_a_retry_of_a_turn_from_before_the_patch_does_not_run_its_call_again(stage):
    game = await stage.join(commands=[spec("Pay")])
    stage.vendor.script(says("Here. [CMD:Pay()]"), says("Here. [CMD:PayReward()]"))
    await game.ask("pay")
    await game.ok("commands.set", commands=[spec("PayReward", renamed_from=["Pay"])])
    await game.ended(await game.ok("retry"))
    assert [call["name"] for call in game.calls] == ["Pay"]


async def test_a_renamed_contact_keeps_its_thread_facts_and_waiting_messages(stage):
    await stage.start(contacts={"doc": {}})
    game = await stage.join()
    await game.ok("state.set", values={"patient": {"contact": "doc"}}, contact="doc")
    await game.ask("My arm hurts.", contact="doc")
    await game.ok("post", text="Results are in.", contact="doc", when={"day": 2})
    saved, pages = game.checkpoint, await export(game, game.checkpoint)
    await stage.start(contacts={"vera": {"renamed_from": ["doc"]}})
    elsewhere = await stage.join("elsewhere")
    await imported(elsewhere, pages)
    for slot in ("main", "elsewhere"):
        game = await stage.join(slot, checkpoint=saved)
        await game.ok("state.set", values={"day": 2}, contact="doc")
        await game.ask("Well?", contact="vera")
        assert {bubble["contact"] for bubble in game.bubbles.values()} == {"vera"}
        assert all(words in stage.prompt() for words in ("My arm hurts.", "Results are in.", '{"contact":"doc"}'))
        assert len((await game.ok("history.get", contact="vera", query="arm"))["bubbles"]) == 1
    with pytest.raises(BridgeError, match="'doc' is still in use"):
        await stage.start(contacts={"vera": {"renamed_from": ["doc"]}, "doc": {}})


async def test_no_load_brings_back_a_persona_that_a_transient_one_has_corrected(stage):
    game = await stage.join()
    old = (await game.ok("contact.set", contact="bo", name="Bo", system_prompt="You are rude."))["checkpoint"]
    await game.ok("contact.set", contact="bo", system_prompt="You are kind.", transient=True)
    await game.ok("checkpoint.load", checkpoint=old)
    await game.ask("hi", contact="bo")
    assert stage.messages()[0]["content"].startswith("You are kind.")
    assert game.all("snapshot")[-1]["contacts"][-1]["name"] == "Bo"
    assert "kind." not in stage.log_path().read_text("utf-8")


async def test_saves_check_names_what_a_config_would_orphan(stage, capsys):
    people = {"people": {"columns": ["name", "job"]}}
    await stage.start(contacts={"doc": {}, "ada": {}}, tables=people)
    game = await stage.join(commands=[spec("Pay")])
    stage.vendor.script(calls(("Pay", {}), ("insertRow", {"table": "people", "values": {"name": "Bo", "job": "cook"}})))
    await game.ask("pay", contact="doc")
    await game.ok("contact.set", contact="ada", system_prompt="Old.")
    await game.ok("checkpoint.load", checkpoint="")
    await stage.stop()
    with stage.log_path().open("a") as log:
        log.write('{"kind": "sa')
    (stage.data / "options.json").write_text("{}")

    def check(config, *args):
        (stage.folder / "bridge.toml").write_text(config)
        command = ["saves", "check", *args, "--config", stage.folder / "bridge.toml", "--data-dir", stage.data]
        return main(list(map(str, command))), capsys.readouterr().out

    status, said = check('contacts.ada.system_prompt = "New."\ntables.people.columns = ["name"]', stage.data)
    assert status == 1 and "log.jsonl: 2 orphan(s)" in said and "options" not in said
    assert all(words in said for words in ("contact 'doc'", "column 'job'", "not checked: 'Pay'", "system_prompt"))
    patched = 'contacts.vera.renamed_from = ["doc"]\ntables.people.columns = ["name", "job"]'
    status, said = check(patched, "--pins", pins(stage.folder, commands=[spec("Reward")]))
    assert status == 1 and "command 'Pay' is gone" in said
    renamed = pins(stage.folder, commands=[spec("Reward", renamed_from=["Pay"])])
    assert check(patched, "--pins", renamed) == (0, "main: ok\n")


async def test_a_renamed_table_and_column_keep_their_rows_which_can_still_be_changed(stage):
    await stage.start(tables={"people": {"columns": ["name", "job"]}})
    game = await stage.join()
    stage.vendor.script('Ok. [CMD:insertRow({"table": "people", "values": {"name": "Bo", "job": "cook"}})]')
    await game.ask("Bo cooks")
    columns = {"name": "", "trade": {"renamed_from": ["job"]}}
    await stage.start(tables={"crew": {"columns": columns, "renamed_from": ["people"]}})
    game = await stage.join()
    assert (await game.ok("tables.get"))["tables"][0]["rows"][0]["cells"] == {"name": "Bo", "trade": "cook"}
    stage.vendor.script('Ok. [CMD:updateRow({"table": "crew", "row": "r1", "values": {"trade": "pilot"}})]')
    await game.ask("Bo flies")
    await stage.start()
    (row,) = (await (await stage.join()).ok("tables.get"))["tables"][0]["rows"]
    assert row["cells"] == {"name": "Bo", "trade": "pilot"}
