"""The Unity package's core, on .NET. `UnityDriver.cs` takes the orders."""

from functools import cache
from pathlib import Path

import pytest

from scripts.unity_compile import CORE, sources
from tests.conformance.driver import process_driver
from tests.unity.builds import find_compiler

MARKS = [pytest.mark.xdist_group("csharp")]


@cache
def build(out):
    compiler = find_compiler(out / "facades")
    core = compiler.build(out / "TabletBridge.Core.dll", sources(CORE))
    return compiler.dotnet, compiler.build(out / "Driver.exe", [Path(__file__).with_name("UnityDriver.cs")], core)


def start(request, url):
    out = request.getfixturevalue("tmp_path_factory").getbasetemp() / "unity-driver"
    return process_driver(*build(out), url)
