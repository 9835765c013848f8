"""What `tablet-bridge sidecar` makes, as a game finds it: moved, and with a .meta file beside every file."""

import asyncio
import os
import re
import subprocess
import sys

import psutil
import pytest

from bridge.client import Client, GameCommand
from bridge.errors import BridgeError
from bridge.server.parent import wait_for_exit
from bridge.shipping.check import play_turn
from tests.support.game import DOOR
from tests.support.shipped import SYSTEM

pytestmark = pytest.mark.timeout(1200)


def test_it_holds_the_config_packs_lore_and_model_and_no_key(shipped):
    files = {path.relative_to(shipped.folder).as_posix() for path in shipped.folder.rglob("*") if path.is_file()}
    beside = {name for name in files if not name.startswith(f"{SYSTEM}/") and not name.endswith(".meta")}
    model = {"models/tiny.gguf", "models/LICENSE"}
    catalogues = {f"locales/{name}.po" for name in ("en", "ja", "ru")}
    story = {"tale.ink.json", "tale.ja.po"}
    assert beside == {".copied.json", "bridge.toml", "指令/hull.py", "lore/lab.md", *model, *catalogues, *story}
    assert f"{SYSTEM}/stale.so" not in files
    assert "Playing a turn on it, with tiny.gguf." in shipped.printed
    size = sum(path.lstat().st_size for name in files if (path := shipped.folder / name).suffix != ".meta")
    assert int(re.search(r"\((\d+) MB in all\)", shipped.printed)[1]) == pytest.approx(size / 1e6, abs=1)


def test_it_has_the_licence_of_what_is_in_it_and_of_nothing_else(shipped):
    notices = (shipped.program.parent / "THIRD-PARTY-NOTICES.txt").read_text(encoding="utf-8")
    names = set(re.findall(r"(?m)^={80}\n(\S+) \d\S*\n={80}$", notices))
    assert {"Python", "tablet-bridge", "openai", "chardet", "jsonschema-specifications", "xllamacpp"} <= names
    assert not {"pytest", "numpy", "psycopg"} & names
    assert "PYTHON SOFTWARE FOUNDATION LICENSE" in notices and "Aymeric Augustin" in notices


async def test_it_opens_a_door_runs_the_model_and_ends_with_a_killed_game(shipped, tmp_path):
    opened = []
    door = GameCommand(**DOOR, handler=lambda id: opened.append(id))
    with subprocess.Popen([sys.executable, "-S", "-c", "input()"], stdin=subprocess.PIPE) as game:
        command = [shipped.program, "serve", "--port=0", f"--parent-pid={game.pid}"]
        command += ["--data-dir", tmp_path / "张 三", "--config", shipped.folder]
        env = {**os.environ, "PATH": "", "BRIDGE_TOKEN": "t"}
        sidecar = await asyncio.create_subprocess_exec(*command, env=env, stdout=subprocess.PIPE)
        url = (await sidecar.stdout.readline()).decode().split()[1]
        async with Client(url, "main", token="t", commands=[door], locale="ja-JP") as client:
            with pytest.raises(BridgeError, match="メッセージが長すぎます"):
                await client.ask("あ" * 9000)
            assert (await client.ask("打开1号门")).status == "done" and opened == [1]
            await client.set_provider("local")
            await client.say("Hello")
            await client.until(lambda: len(client.bubbles) == 4 and client.bubbles[-1].text)
            workers = psutil.Process(sidecar.pid).children()
            game.kill()
    await sidecar.communicate()
    assert sidecar.returncode == 0 and workers
    for worker in workers:
        await wait_for_exit(worker.pid)
    assert "打开1号门" in (log := (tmp_path / "张 三/saves/main/log.jsonl").read_text(encoding="utf-8"))
    assert '"told":true' in log


async def test_the_check_plays_on_a_stand_in_and_reports_a_sidecar_that_does_not_start(shipped, tmp_path):
    assert await play_turn(shipped.program, shipped.folder, local=False) == "The sidecar works."
    (tmp_path / "bridge.toml").write_text('commands = ["pack.py"]')
    (tmp_path / "pack.py").write_text("import pytest")
    with pytest.raises(BridgeError, match=r"(?s)did not start.*pack\.py:1.*pytest"):
        await play_turn(shipped.program, tmp_path, local=False)


async def test_the_check_fails_if_the_embedding_model_does_not_load(shipped, tmp_path):
    (tmp_path / "bridge.toml").write_text('[memory]\nembeddings = true\nembedding_folder = "."')
    (tmp_path / "model.safetensors").write_text("not a model")
    with pytest.raises(BridgeError, match="did not load"):
        await play_turn(shipped.program, tmp_path, local=False)
