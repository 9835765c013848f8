import json

from bridge.cli import main
from tests.support.ink import export


def test_what_init_writes_passes_the_doctor_and_its_own_scenarios(tmp_path, monkeypatch, capsys):
    assert main(["init", str(tmp_path / "我的 game")]) == 0
    monkeypatch.chdir(tmp_path / "我的 game")
    assert main(["doctor", "--offline", "--data-dir", str(tmp_path / "data")]) == 0
    assert main(["test"]) == 0
    assert "6 passed in" in capsys.readouterr().out
    assert main(["story", "check"]) == 0
    assert main(["commands"]) == main(["call", "ScanHull"]) == 0
    shown = capsys.readouterr().out
    assert "no_memory=true" in shown
    assert 'memory "A scan of the hull found a crack beside the dock."' in shown


def test_the_storys_export_is_that_of_its_ink(tmp_path):
    main(["init", str(tmp_path)])
    fresh = export(tmp_path, (tmp_path / "story/story.ink").read_text("utf-8"))
    assert json.loads(fresh.read_bytes()) == json.loads((tmp_path / "story/story.ink.json").read_bytes())


def test_init_never_overwrites_and_writes_nothing_beside_a_config_of_your_own(tmp_path, capsys):
    (tmp_path / "bridge.toml").write_text("# mine")
    assert main(["init", str(tmp_path)]) == 1
    assert "bridge.toml" in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("bridge.toml", "# mine")]


def test_init_keeps_a_gitignore_and_can_be_run_again(tmp_path):
    (tmp_path / ".gitignore").write_text("Library/")
    assert main(["init", str(tmp_path)]) == main(["init", str(tmp_path)]) == 0
    assert (tmp_path / ".gitignore").read_text() == "Library/"


def test_a_file_in_place_of_the_folder_is_a_clear_error(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["init", str(tmp_path / "file")]) == 1
    assert "Cannot write" in capsys.readouterr().err
