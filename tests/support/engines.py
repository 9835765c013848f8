"""Finds the real game engines, and gives them a screen."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest

_UNPACKED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tablet-bridge/engines/bin"


def program(name):
    """Returns the path of `godot`, `renpy` or a tool. A variable such as `GODOT` names one of your own."""
    if (
        found := os.environ.get(name.upper().replace("-", "_"))
        or shutil.which(name, path=_UNPACKED)
        or shutil.which(name)
    ):
        return found
    how = f"There is no {name}. Put it on the PATH; on Debian, .ci/run installs it."
    return (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(how)


@contextlib.contextmanager
def virtual_display(size="1920x1200"):
    """Yields the `DISPLAY` of an X server of its own."""
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()
