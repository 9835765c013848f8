"""The one frozen sidecar that all tests share, since a build takes a minute."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from bridge.cli.sidecar import PROGRAM, SYSTEMS
from tests.support.catalogues import write_catalogues
from tests.support.ink import export

SYSTEM = SYSTEMS[sys.platform]
CONFIG = """# 这是空间站的设置文件，用记事本保存。
provider = "scripted"
fallback = ["local"]
commands = ["指令"]
locales = "locales"
memory.lore = "lore"
story.ink = "tale.ink.json"

[providers.scripted]
chunk_delay_s = 0

[providers.local]
model = '{model}'
"""
PACK = '''
import colorsys

from bridge import command


@command
def hue() -> str:
    """说出船体的色相。"""
    return f"hue {colorsys.rgb_to_hsv(0, 1, 1)[0]}"
'''


@dataclass
class Shipped:
    folder: Path
    printed: str

    @property
    def program(self):
        return self.folder / SYSTEM / PROGRAM


def write(folder, files, encoding="utf-8"):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding=encoding)


def ship(root):
    """Builds into a Unity project over an older build. Then it adds .meta files and moves the result, as Unity does."""
    from tests.support.tiny_model import write_tiny_model

    if sys.platform == "linux" and not shutil.which("objdump"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PyInstaller needs objdump: apt-get install binutils.")
    source, project = root / "策划 files", root / "我的 game"
    built = project / "Assets/StreamingAssets/TabletBridge"
    write(root, {"weights/LICENSE": "The tiny model's licence."})
    model = write_tiny_model(root / "weights/tiny.gguf")
    lore = "实验室的门在二一四零年被封死，从此再也没有人进去过。"
    write(source, {"bridge.toml": CONFIG.format(model=model), "指令/hull.py": PACK, "lore/lab.md": lore}, "gbk")
    export(source, "VAR told = false\n~ told = true\n-> END", "tale")
    write(source, {"tale.ja.po": 'msgid ""\nmsgstr ""\n'})
    write_catalogues(source / "locales")
    write(source, {".env": "DEEPSEEK_API_KEY=secret", "指令/.env": "A=secret"})
    write(project, {"ProjectSettings/ProjectVersion.txt": ""})
    write(built / SYSTEM, {PROGRAM: "", "stale.so": ""})
    command = [sys.executable, "-m", "bridge", "sidecar", project, "--config", source, "--with-model"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    for path in list(built.rglob("*")):
        Path(f"{path}.meta").write_text("fileFormatVersion: 2\nguid: 0\n")
    return Shipped(built.rename(project / "游戏 Data"), done.stderr + done.stdout)
