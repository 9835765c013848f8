"""The demo's mystery."""

import json
import shutil

import pytest

from bridge.cli import main
from bridge.client import Client
from bridge.config.model import ProviderConfig
from bridge.config.samples import MYSTERY, STATION, demo_config, station_config
from bridge.errors import BridgeError
from bridge.providers.script import read_script
from bridge.server import Bridge
from bridge.testing import Bench, check_scenario, scenario_files
from tests.support.ink import export
from tests.support.vendor import Vendor


@pytest.mark.parametrize("path", scenario_files(MYSTERY / "scenarios"), ids=lambda path: path.name)
def test_its_scenarios_pass(path):
    check_scenario(path)


async def test_nova_and_ada_are_sent_what_they_are_sent_without_it(tmp_path):
    async with Vendor() as vendor:
        vendor.responder = lambda _: "Hello."
        for name, config in (("station", station_config()), ("demo", demo_config())):
            config.provider = "own"
            config.providers["own"] = ProviderConfig(base_url=vendor.url("compatible"), model="any", api_key_env="KEY")
            async with (
                Bridge(config, {"KEY": vendor.key}, tmp_path, port=0) as bridge,
                Client(bridge.url, name) as game,
            ):
                await game.ask("Who sealed the case?")
                await game.ask("Who sealed the case?", contact="ada")
        bodies = [request.body for request in vendor.requests]
    assert len(bodies) == 8 and bodies[:4] == bodies[4:]


def test_its_translation_is_complete(monkeypatch, capsys):
    monkeypatch.chdir(MYSTERY)
    assert main(["story", "check"]) == 0
    assert "zh-Hans" in capsys.readouterr().out


@pytest.mark.parametrize("button", ["Kit, a word", "Ivy, a word", "Bo, a word"])
def test_with_no_model_a_suspect_takes_no_typing(button):
    with Bench(MYSTERY / "bridge.toml", contact="crew") as bench:
        for each in ("What happened?", "All this for a lemon?", button):
            bench.choose(each)
        for contact in ("crew", button.partition(",")[0].lower()):
            with pytest.raises(BridgeError, match="locked typing"):
                bench.say("Hello", contact=contact)


@pytest.mark.parametrize("path", sorted(STATION.parent.rglob("*.ink.json")), ids=lambda path: path.name)
def test_each_shipped_export_is_what_its_ink_compiles_to(path, tmp_path):
    folder = shutil.copytree(path.parent, tmp_path / "story")
    name = path.name.removesuffix(".ink.json")
    (folder / path.name).unlink()
    compiled = export(folder, path.with_suffix("").read_text("utf-8-sig"), name)
    assert json.loads(compiled.read_text("utf-8-sig")) == json.loads(path.read_text("utf-8-sig"))


def test_a_rules_file_extends_another_but_not_itself(tmp_path):
    base, own = tmp_path / "base.toml", tmp_path / "own.toml"
    base.write_text('unmatched.en = "Base"\nevent.en = "Noted"\njoiners = ["and"]\nvalues.room.lab = []')
    own.write_text('extends = "base.toml"\nunmatched.en = "Own"\njoiners = ["plus"]\nvalues.item.key = []')
    script = read_script(own)
    assert (script.unmatched.en, script.event.en, script.joiners) == ("Own", "Noted", ["plus", "and"])
    assert set(script.values) == {"room", "item"}
    base.write_text('extends = "own.toml"\nunmatched.en = "Base"')
    with pytest.raises(BridgeError, match=r"base\.toml:1: .*extend each other"):
        read_script(own)
