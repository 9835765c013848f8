"""The package compiled as Unity would split it, for the editor and for players."""

import os
from pathlib import Path

import pytest

from scripts.unity_compile import CORE, PACKAGE, Compiler, find_dotnet, sources

HERE = Path(__file__).parent
UNITY = "UNITY_5_3_OR_NEWER "
EDITOR = UNITY + "UNITY_EDITOR UNITY_EDITOR_LINUX UNITY_STANDALONE UNITY_STANDALONE_LINUX TABLET_INPUT_SYSTEM"


def missing(what):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what}; `source .ci/unity.sh` installs it.")


def find_compiler(scratch):
    return Compiler(find_dotnet() or missing("No .NET SDK"), scratch)


def stand_in(compiler, out):
    return compiler.build(out / "UnityEngine.dll", sources(HERE / "standin"))


def runtime(compiler, out, engine, defines):
    core = compiler.build(out / "TabletBridge.Core.dll", sources(CORE), engine, defines=defines)
    files = [path for path in sources(PACKAGE / "Runtime") if CORE not in path.parents]
    return [engine, core, compiler.build(out / "TabletBridge.dll", files, engine, core, defines=defines)]


def core_tests(compiler, out):
    """Beside the headless game, on the same core: one that was compiled with no engine in sight."""
    files = sources(HERE / "harness", HERE / "core")
    return compiler.build(out / "TabletBridge.Tests.exe", files, out / "TabletBridge.Core.dll")


def scene_tests(compiler, out, engine):
    libraries = runtime(compiler, out, engine, EDITOR)
    editor = compiler.build(out / "TabletBridge.Editor.dll", sources(PACKAGE / "Editor"), *libraries, defines=EDITOR)
    sample = compiler.build(out / "Sample.dll", sources(PACKAGE / "Samples~"), *libraries, defines=EDITOR)
    files = sources(HERE / "harness", HERE / "scene")
    return compiler.build(out / "TabletBridge.Tests.exe", files, *libraries, editor, sample)
