"""Builds the bridge with PyInstaller, as a folder that needs no Python."""

import ast
import importlib.util
import json
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from bridge.config.samples import sample_commands
from bridge.config.text import read_text
from bridge.errors import BridgeError
from bridge.shipping.notices import write_notices
from bridge.storage.held_files import retry_if_held

PACKAGE = Path(__file__).resolve().parent.parent
# Optional imports of our libraries, and what only a developer, a hosted bridge or some configs use. If they happen to
# be installed, they would multiply the size. `readline` would also bring in a library under the GPL.
UNUSED = """
    IPython PIL PyInstaller _pytest bridge.shipping cryptography gguf huggingface_hub hypothesis jwt matplotlib mypy
    numpy pandas playwright prometheus_client psutil psycopg psycopg_binary psycopg_pool pygments pytest readline rich
    sentencepiece setuptools sounddevice tkinter tokenizers torch trio uvloop xllamacpp
""".split()  # noqa: SIM905
# This package loads every file in its folder, and Unity puts a .meta file beside each. So it is shipped in a zip file.
_ZIPPED = "jsonschema_specifications"
_ENTRY = f"""
import os, sys
sys.path.insert(0, os.path.join(sys._MEIPASS, "{_ZIPPED}.zip"))
from bridge.cli import main
sys.exit(main())
"""
# A frozen program ignores PYTHONUTF8, and a game's environment may have no locale at all. Hence `X utf8=1`.
_SPEC = """
import json, pathlib
from PyInstaller.utils.hooks import collect_dynamic_libs, copy_metadata

given = json.loads(pathlib.Path("options.json").read_bytes())
common = {"name": "tablet-bridge", "upx": False}
datas = [*map(tuple, given.pop("datas")), *copy_metadata("tablet-bridge")]
found = Analysis(["entry.py"], datas=datas, binaries=collect_dynamic_libs("bink"), **given)
program = EXE(PYZ(found.pure), found.scripts, [("X utf8=1", None, "OPTION")], exclude_binaries=True, **common)
COLLECT(program, found.binaries, found.datas, **common)
pathlib.Path("contents.json").write_text(json.dumps([*found.pure, *found.scripts, *found.binaries, *found.datas]))
"""


def is_installed(module: str) -> bool:
    top = module.partition(".")[0]
    return top.isidentifier() and top != "__main__" and importlib.util.find_spec(top) is not None


def imports_of(packs: Iterable[Path]) -> Iterator[str]:
    """Yields what these files import. Packs are loaded by path when the game runs, so PyInstaller cannot see it."""
    for path in packs:
        try:
            tree = ast.parse(read_text(path, "bad_pack"))
        except (SyntaxError, ValueError, BridgeError) as error:
            print(f"warning: the imports of {path} are not bundled: {error}", file=sys.stderr)
            continue
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module
                yield from (f"{node.module}.{alias.name}" for alias in node.names)  # These may be modules too.


def freeze(scratch: Path, modules: set[str]) -> Path:
    """Builds the bridge and `modules` in the empty folder `scratch`, and returns the folder that holds the program."""
    own, data = _own_files()
    zipped = Path(str(importlib.util.find_spec(_ZIPPED).origin))  # type: ignore[union-attr]
    data[Path(shutil.make_archive(str(scratch / _ZIPPED), "zip", zipped.parents[1], _ZIPPED))] = Path()
    wanted = {name.partition(".")[0] for name in modules}
    options = {
        "pathex": [PACKAGE.parent],
        "datas": list(data.items()),
        "hiddenimports": sorted(own | modules),
        "excludes": [_ZIPPED, *(name for name in UNUSED if name not in wanted)],
    }
    for name, text in {"entry.py": _ENTRY, "app.spec": _SPEC, "options.json": json.dumps(options, default=str)}.items():
        (scratch / name).write_text(text, encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-m", "PyInstaller", "--log-level=WARN", "app.spec"],
        cwd=scratch,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    if done.returncode:
        raise BridgeError("build_failed", "PyInstaller failed:\n" + done.stdout.decode(errors="replace")[-4000:])
    contents = json.loads((scratch / "contents.json").read_bytes())
    built = scratch / "dist/tablet-bridge"
    if sys.platform == "linux" and shutil.which("strip"):
        _strip(built / "_internal")
    sources = [zipped, *(Path(source) for _, source, kind in contents if source and kind != "SYMLINK")]
    write_notices(built, sources, [Path(source) for _, source, kind in contents if kind == "BINARY"])
    return built


def _strip(folder: Path) -> None:
    """Leaves out the wheels that bring libraries of their own, such as NumPy, since `strip` breaks those."""
    packages = [each for each in folder.iterdir() if each.is_dir() and not list(folder.glob(f"{each.stem}*.libs"))]
    libraries = [
        *folder.glob("libpython*"),
        *folder.glob("*.so"),
        *(path for each in packages for path in each.rglob("*.so")),
    ]
    subprocess.run(["strip", *(each for each in libraries if not each.is_symlink())], capture_output=True, check=False)


def _own_files() -> tuple[set[str], dict[Path, Path]]:
    """Lists our modules and data. Subcommands and features are imported by name, so PyInstaller cannot find them."""
    modules, data = set(), {sample_commands(): Path("bridge/_samples/commands")}
    for path in PACKAGE.rglob("*"):
        place = path.relative_to(PACKAGE.parent)
        if path.is_dir() or {"__pycache__", "_samples", "shipping"} & set(place.parts) or path.name.startswith("."):
            continue
        if path.suffix == ".py" and (path.parent / "__init__.py").exists():
            modules.add(".".join(place.with_suffix("").parts).removesuffix(".__init__"))
        else:
            data[path] = place.parent
    return modules - {"bridge.__main__"}, data


def install(built: Path, target: Path) -> None:
    """Swaps the new build in whole, so that a full disk or a running game leaves the old one working."""
    # Unity ignores names that end in a tilde.
    fresh, stale = target.with_name(f"{target.name}.new~"), target.with_name(f"{target.name}.old~")
    for leftover in (fresh, stale):
        shutil.rmtree(leftover, ignore_errors=True)
    # Links become files, which Unity and version control handle better; macOS needs its framework's links to sign it.
    shutil.copytree(built, fresh, symlinks=sys.platform == "darwin", ignore=shutil.ignore_patterns("__pycache__"))
    if target.exists():
        retry_if_held(target.rename, stale)
    try:
        retry_if_held(fresh.rename, target)
    except OSError:
        if stale.exists():
            stale.rename(target)
        raise
    shutil.rmtree(stale, ignore_errors=True)
