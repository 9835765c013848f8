import os
import re
import runpy
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bridge.config.load import load
from bridge.config.model import Config
from bridge.errors import BridgeError

ROOT = Path(__file__).parents[2]
SECRET = "sk-0123456789abcdef0123456789abcdef"


@pytest.fixture
def loaded(tmp_path):
    def write_and_load(text, env=None, encoding="utf-8"):
        (tmp_path / "bridge.toml").write_text(text, encoding=encoding)
        if env is not None:
            (tmp_path / ".env").write_text(env, encoding=encoding)
        return load(tmp_path / "bridge.toml")

    return write_and_load


def test_with_no_path_the_working_folder_is_used(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text("STATION_KEY=1")
    plain = load(None)
    assert (plain.config, plain.path, plain.env["STATION_KEY"]) == (Config(), None, "1")
    (tmp_path / "bridge.toml").write_text('provider = "doubao"')
    assert load(None).config.provider == "doubao"


def test_a_line_that_asks_for_parallel_threads_still_loads(loaded):
    assert loaded("[turns]\nparallel = true").config.turns == Config().turns


def test_a_config_that_was_asked_for_must_exist(tmp_path):
    with pytest.raises(BridgeError, match="no such file"):
        load(tmp_path / "bridge.toml")


def test_paths_are_relative_to_the_file_with_either_slash(loaded, tmp_path):
    config = loaded("commands = ['packs\\doors.py', 'a/b']\n[providers.scripted]\nrules = 'r.toml'").config
    assert config.commands == [tmp_path / "packs" / "doors.py", tmp_path / "a" / "b"]
    assert config.providers["scripted"].rules == tmp_path / "r.toml"


def test_letter_case_and_encoding_make_no_difference(loaded):
    clean = 'provider = "doubao"\nfallback = ["deepseek"]\n[providers.doubao]\ncommand_format = "tag"'
    typed = 'Provider = "Doubao"\nfallback = "DeepSeek"\n[Providers.DouBao]\nCommand_Format = "TAG"'
    assert loaded(typed, encoding="utf-16").config == loaded(clean).config


def test_a_pasted_endpoint_becomes_its_base(loaded):
    config = loaded('[providers.mine]\nmodel = "m"\nbase_url = "http://127.0.0.1:1/v1/chat/completions/"').config
    assert config.providers["mine"].base_url == "http://127.0.0.1:1/v1"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("\n[tablet]\nbuble_cap = 3", 3, "tablet.buble_cap: unknown key. Did you mean bubble_cap?"),
        ("[tablet]\nsystem_prompt = 'x'", 2, "above the first [section]"),
        ("thinking = true", 1, "belongs under [providers.NAME]"),
        ('system_prompt = """\n[tablet]\nbubble_cap = 1\n"""\n[tablet]\nbubble_cap = 1', 6, "equal to 2"),
        ("\nproviders.deepseek = { temperature = 9 }", 2, "providers.deepseek.temperature"),
        ("[providers.deepseek]\nmax_messages = true", 2, "should be a number"),
        ("[turns]\nparallel = false", 2, "Delete this line"),
        ("[context]\non_switch = 'drop'", 2, "'keep', 'clear' or 'separate'"),
        ("\nprovider = 'deepsek'", 2, "Did you mean deepseek?"),
        ("\nfallback = ['doubao', 'mine']", 2, "needs a [providers.NAME] section"),
        ("\n[providers.mine]\nmodel = 'm'", 2, "needs base_url"),
        ("[providers.deepseek]\nbase_url = 'localhost:8080'", 2, "should be an address"),
        ("[providers.doubao]\n[providers.Doubao]", 1, "given twice"),
        ("provider = 'doubao'\nprovider = 'doubao'", 2, "once"),
        ('\ncommands = ["C:\\Users\\me"]', 2, "single quotes"),
        ('\ncommands = ["packs\\new"]', 2, "single quotes"),
        ("\nprovider = “doubao”", 2, "Replace '“'"),
        ("\nprovider = doubao", 2, 'key = "text"'),
        ("provider = " + "[" * 5000, 1, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_names_the_line_and_the_fix(loaded, tmp_path, text, line, words):
    with pytest.raises(BridgeError) as caught:
        loaded(text)
    assert caught.value.code == "bad_config"
    assert caught.value.message.startswith(f"{tmp_path / 'bridge.toml'}:{line}: ")
    assert words in caught.value.message


@pytest.mark.parametrize(
    ("text", "env"),
    [
        (f'[providers.deepseek]\napi_key_env = "{SECRET}"', None),
        (f'[providers.deepseek]\napi_key_env = "a{SECRET[3:]}"', None),
        (f'[providers.deepseek]\napi_key = "{SECRET}"', None),
        (f"[providers.deepseek]\napi_key = {SECRET}", None),
        (f'provider = "{SECRET}"', None),
        ("", SECRET),
        ("", f'KEY="{SECRET}'),
    ],
)
def test_a_key_in_the_wrong_place_is_refused_and_never_repeated(loaded, text, env):
    with pytest.raises(BridgeError) as caught:
        loaded(text, env)
    assert SECRET[3:] not in caught.value.message


def test_the_environment_wins_over_the_file_and_is_left_alone(loaded, monkeypatch):
    monkeypatch.setenv("STATION_A", "process")
    result = loaded("", f'STATION_A=file\nexport station_b = "{SECRET}${{HOME}}" # mine\n', encoding="utf-16")
    assert (result.env["STATION_A"], result.env["STATION_B"]) == ("process", SECRET + "${HOME}")
    assert "STATION_B" not in os.environ
    assert SECRET not in repr(result)


@pytest.mark.parametrize("line", ['"STATION_KEY=a=1" ', "'STATION_KEY=a=1' ", "STATION_KEY=a=1 ", 'STATION_KEY="a=1" '])
def test_an_env_file_written_by_the_echo_of_cmd_is_read(loaded, line):
    assert loaded("", f"{line}\n{line.replace('KEY', 'B')}\n").env["STATION_KEY"] == "a=1"


def test_a_bad_line_of_the_env_file_is_named(loaded):
    with pytest.raises(BridgeError, match=r"\.env:4: write each line as NAME=value"):
        loaded("", "A=1\n\n\nset B=2\n")


def test_a_virtual_environment_called_env_is_not_read(loaded, tmp_path):
    (tmp_path / ".env").mkdir()
    assert loaded("").config == Config()


KEYS = ["provider", "fallback", "commands", "providers", "providers.x", "providers.x.base_url", "tablet", "contacts.''"]
VALUES = ["1", "nan", "true", "''", "'~nobody/x'", "'http://['", "[]", "[1]", "[[]]", "{}", "{a={}}", "2020-01-01", "'"]


@settings(derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(KEYS), st.sampled_from(VALUES)), max_size=3))
def test_any_settings_load_or_name_a_line(loaded, pairs):
    try:
        assert isinstance(loaded("\n".join(f"{key} = {value}" for key, value in pairs)).config, Config)
    except BridgeError as error:
        assert re.search(r"bridge\.toml:[123]: ", error.message)


def test_the_documented_example_loads(loaded):
    example = re.search(r"```toml\n(.*?)```", (ROOT / "docs/config.md").read_text("utf-8"), re.DOTALL)[1]
    assert loaded(example).config.contacts["ada"].commands == ["OpenDoor"]


def test_the_documented_tables_are_current():
    page = runpy.run_path(str(ROOT / "scripts/config_docs.py"))["page"]()
    assert (ROOT / "docs/config.md").read_text("utf-8") == page, "run: python scripts/config_docs.py"
