import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from bridge.errors import BridgeError
from bridge.packs.loader import load_packs


def test_a_signature_and_docstring_give_a_compact_schema(pack):
    packs = pack('''
        class Room(Enum):
            LAB = "lab"
            DOCK = "dock"

        @dataclass
        class Note:
            title: str

        @command(confirm=True, when={"power": True}, allowed={"room": "lit"}, max_uses=2,
                 cooldown_s=5, aliases=("调光",))
        def dim_lights(ctx: Context, room: Room, how: Literal["fast", "slow"], notes: "list[Note]",
                       percent: Annotated[int, Field(ge=0, le=100)] = 30, json: str | None = None):
            """Lower the
            lights.

            Args:
                room: Where.
            """
    ''')
    note = {"type": "object", "properties": {"title": {"type": "string"}}, "required": ["title"]}
    assert packs.commands["DimLights"].spec.model_dump(exclude_defaults=True) == {
        "name": "DimLights",
        "description": "Lower the lights.",
        "parameters": {
            "type": "object",
            "properties": {
                "room": {"type": "string", "enum": ["lab", "dock"], "description": "Where."},
                "how": {"type": "string", "enum": ["fast", "slow"]},
                "notes": {"type": "array", "items": note},
                "percent": {"type": "integer", "minimum": 0, "maximum": 100, "default": 30},
                "json": {"type": "string"},
            },
            "required": ["room", "how", "notes"],
        },
        "confirm": True,
        "when": {"power": True},
        "allowed": {"room": "lit"},
        "max_uses": 2,
        "cooldown_s": 5,
        "aliases": ["调光"],
    }


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        ("@command\ndef f(id): ...", 2, "id has no type"),
        ("@command\ndef f(*ids: int): ...", 2, "ids cannot be passed by name"),
        ("@command\ndef f(id: 'Door'): ...", 2, "'Door' is not defined"),
        ("@command\ndef f(id: threading.Thread): ...", 2, "cannot write the type of id"),
        ("@command\ndef f(id: 5): ...", 2, "cannot write the type of id"),
        ("@command\ndef f(id: int = 'x'): ...", 2, "does not fit its type"),
        ("@command\ndef f(id: int = Field(ge=1)): ...", 2, "Field inside Annotated"),
        ("@dataclass\nclass T:\n  more: 'list[T]'\n@command\ndef f(t: T): ...", 5, "contains itself"),
        ("@command\ndef f(): yield", 2, "yield"),
        ("@command\ndef 开门(): ...", 2, "ASCII"),
        ("@command(max_use=1)\ndef f(): ...", 2, "Did you mean max_uses?"),
        ("@command(max_uses=-1)\ndef f(): ...", 2, "max_uses"),
        ("@command(allowed={'itme': 'x'})\ndef f(item: str): ...", 2, "itme"),
        ("@command('Open')\ndef f(): ...", 2, "name='Open'"),
        ("@command\ndef go_on(): ...\n@command(aliases=['GOON'])\ndef g(): ...", 4, "pack.py:2"),
        ("@command\ndef f(): ...\n@command\ndef f(): ...", 4, "is taken"),
        ("class Doors:\n  @command\n  def open(self): ...", 3, "method"),
        ("@hook\ndef f(text): ...", 2, 'hook("input")'),
        ("@hook('inptu')\ndef f(text): ...", 2, "Did you mean input?"),
        ("@hook('before_command')\ndef f(name): ...", 2, "takes (name, args)"),
        ("pass\ndef f(:", 3, "SyntaxError"),
        ("def f():\n  1 / 0\nf()", 3, "ZeroDivisionError"),
        ("import no_such_module", 2, "no_such_module"),
        ("sys.exit(1)", 2, "SystemExit"),
        ("word_filter('gone.txt')", 2, "gone.txt: there is no such file"),
        ("word_filter([], action='drop')", 2, '"mask" or "block"'),
    ],
)
def test_a_bad_pack_is_reported_by_file_and_line(pack, tmp_path, source, line, words):
    with pytest.raises(BridgeError) as caught:
        pack(source)
    assert caught.value.code == "bad_pack"
    assert caught.value.message.startswith(f"{tmp_path / 'pack.py'}:{line}: ")
    assert words in caught.value.message


def test_what_a_pack_prints_while_loading_stays_off_stdout(pack, capsys):
    pack("print('loading')")
    assert tuple(capsys.readouterr()) == ("", "loading\n")


def test_a_missing_path_is_an_error_not_an_empty_pack(tmp_path):
    with pytest.raises(BridgeError, match="no such file or folder"):
        load_packs([tmp_path / "commands"])


def write(folder, files, encoding="utf-8"):
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(source, encoding=encoding)
    return folder


def returning(name, expression, before="pass"):
    return f"from bridge import command\n@command\ndef {name}():\n    {before}\n    return {expression}\n"


async def values(packs, scope):
    return {name: (await command.run({}, scope)).value for name, command in packs.commands.items()}


async def test_each_folder_imports_its_own_helpers(tmp_path, scope):
    one = write(tmp_path / "1", {"_util.py": "X = 1", "a.py": returning("a", "_util.X", "import _util")})
    two = {
        "_util.py": "X = 2",
        "lib/__init__.py": "from .deep import X",
        "lib/deep.py": "from _util import X",
        "b v1.2.py": returning("b", "lib.X + lib.deep.X", "import lib.deep"),
        "time.py": returning("c", "time.gmtime(0).tm_year", "import time"),
        "test_b.py": "raise SystemExit",
    }
    packs = load_packs([one, write(tmp_path / "2", two), one / "a.py"])
    assert await values(packs, scope) == {"A": 1, "B": 4, "C": 1970}
    assert not {"_util", "lib", "a"} & sys.modules.keys()


async def test_a_reload_sees_a_quick_edit_and_leaves_the_old_packs_working(tmp_path, scope):
    write(tmp_path, {"_util.py": "X = 1", "a.py": "import _util\n" + returning("a", "_util.X")})
    old, stamp = load_packs([tmp_path]), (tmp_path / "_util.py").stat()
    write(tmp_path, {"_util.py": "X = 2"})
    os.utime(tmp_path / "_util.py", ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert await values(load_packs([tmp_path]), scope) == {"A": 2}
    assert await values(old, scope) == {"A": 1}
    assert {file.name for file in old.files} == {"a.py", "_util.py"} == {file.name for file in tmp_path.iterdir()}


def test_a_hook_from_an_installed_library_survives_a_reload(pack, tmp_path, monkeypatch):
    library = {"studio_guards.py": "from bridge import hook\n@hook('input')\ndef guard(text): ..."}
    monkeypatch.syspath_prepend(write(tmp_path / "site", library))
    assert [pack("from studio_guards import guard").hooks.has("input") for _ in range(2)] == [True, True]
    del sys.modules["studio_guards"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
async def test_a_pack_loads_however_it_was_saved(tmp_path, scope, encoding):
    write(tmp_path, {"门.py": returning("a", "'你好，欢迎来到空间站。'")}, encoding)
    assert await values(load_packs([tmp_path]), scope) == {"A": "你好，欢迎来到空间站。"}


async def test_postponed_annotations_work(tmp_path, scope):
    source = (
        "from __future__ import annotations\nfrom dataclasses import dataclass\nfrom bridge import Context, command\n"
        "@command\ndef a(at: At, game: Context) -> Unknown: return [at.x, game.slot]\n@dataclass\nclass At: x: int"
    )
    command = load_packs([write(tmp_path, {"a.py": source})]).commands["A"]
    assert (await command.run({"at": {"x": 1}}, scope)).value == [1, "slot"]


def test_the_documented_examples_load(tmp_path):
    page = (Path(__file__).parents[2] / "docs/packs.md").read_text("utf-8")
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    packs = load_packs([write(tmp_path, {f"p{index}.py": source for index, source in enumerate(examples)})])
    assert list(packs.commands) == ["BrewDrink", "PayReward"]
    assert all(map(packs.hooks.has, ["input", "before_command", "before_display"]))


def test_importing_bridge_imports_nothing_more():
    code = "import sys, bridge; print([name for name in sys.modules if name.startswith(('bridge.', 'pydantic'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
