"""What `tablet-bridge sidecar` copies, and what it refuses before it builds."""

import pytest

from bridge.cli import main
from bridge.config.load import read_config
from bridge.errors import BridgeError
from bridge.shipping.project import Project
from tests.support.shipped import SYSTEM, write


def copy(source, destination, model=None):
    project = Project(source / "bridge.toml", destination)
    if model:
        project.add_model(model)
    project.check_destination()
    project.copy()
    return {path.relative_to(destination).as_posix() for path in destination.rglob("[!.]*") if path.is_file()}


def test_a_second_run_follows_the_source_and_keeps_what_others_wrote(tmp_path):
    source, game = tmp_path / "source", tmp_path / "game"
    config = 'commands = ["packs", "one.py"]'
    write(source, {"bridge.toml": config, "packs/a.py": "", "packs/b.py": "", "one.py": "import _helper"})
    write(source, {"_helper.py": "", "notes.txt": "", "packs/a.py.meta": ""})
    write(game, {"packs/mine.py": ""})
    rest = {"bridge.toml", "packs/a.py", "packs/mine.py", "one.py", "_helper.py"}
    assert copy(source, game) == {*rest, "packs/b.py"}
    (source / "packs/b.py").unlink()
    write(source, {"packs/a.py": "A = 2"})
    assert copy(source, game) == rest and (game / "packs/a.py").read_text() == "A = 2"
    write(game, {"packs/a.py": "A = 3"})
    with pytest.raises(BridgeError, match=r"keep your .*a\.py"):
        copy(source, game)


@pytest.mark.parametrize(
    "config",
    [
        'provider = "local"',
        'fallback = ["local"]\n[providers.deepseek]\nthinking = true\n[tablet]\nbubble_cap = 9',
        'provider = "local"\nproviders.deepseek.thinking = true\ntablet.bubble_cap = 9',
        'provider = "local"\nproviders = { deepseek = { thinking = true } }',
        "providers.local.threads = 1\ntablet.bubble_cap = 9\nproviders.deepseek.thinking = true",
        "providers = { local = { threads = 1 } }",
        '[Providers.LOCAL]\nModel = "owner/repo/big.gguf"',
    ],
)
@pytest.mark.parametrize("destination", ["source", "game"])
def test_the_shipped_config_names_the_shipped_model_however_it_is_written(tmp_path, config, destination):
    write(tmp_path, {"source/bridge.toml": f"# Mine.\n{config}", "cache/big.gguf": "weights"})
    before, game = read_config(tmp_path / "source/bridge.toml"), tmp_path / destination
    assert copy(tmp_path / "source", game, tmp_path / "cache/big.gguf") == {"bridge.toml", "models/big.gguf"}
    after = read_config(game / "bridge.toml")
    assert after.providers["local"].model == str(game / "models/big.gguf")
    assert after.model_dump(exclude={"providers": {"local"}}) == before.model_dump(exclude={"providers": {"local"}})
    assert "# Mine." in (game / "bridge.toml").read_text()


@pytest.mark.parametrize(
    ("files", "flags", "cause"),
    [
        ({f"game/{SYSTEM}/notes.txt": "mine"}, [], "other than a sidecar"),
        ({"game/bridge.toml": "# mine"}, [], "to keep your"),
        ({}, ["--include", "no_such_module"], "no_such_module"),
        ({}, ["--with-model"], 'fallback = ["local"]'),
        ({"source/bridge.toml": 'providers.local.model = "no.gguf"'}, ["--with-model"], "no model file"),
        ({"source/bridge.toml": 'commands = ["../far.py"]', "far.py": ""}, [], "would not move with the game"),
        ({"source/bridge.toml": 'memory.lore = "lore"'}, [], "memory.lore: there is no"),
        ({"source/bridge.toml": 'storage.url = "postgresql://me:secret@db/saves"'}, [], "players must not get"),
        ({"source/bridge.toml": 'commands = ["a.py"]', "source/a.py": "def broken("}, [], "a.py:1"),
    ],
)
def test_a_fault_is_named_before_anything_is_built_or_written(tmp_path, capsys, files, flags, cause):
    write(tmp_path, {"source/bridge.toml": ""} | files)
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    assert main(["sidecar", str(tmp_path / "game"), "--config", str(tmp_path / "source"), *flags]) == 1
    assert cause in capsys.readouterr().err
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


@pytest.mark.parametrize("mark", ["project.godot", "game/script.rpy"])
def test_an_engines_project_gets_its_sidecar_where_its_add_on_looks(tmp_path, mark, capsys):
    write(tmp_path, {mark: "", "tablet_bridge/bridge.toml": "provder = 1"})
    assert main(["sidecar", str(tmp_path)]) == 1
    assert str(tmp_path / "tablet_bridge/bridge.toml") in capsys.readouterr().err
