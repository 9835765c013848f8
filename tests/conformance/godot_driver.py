import contextlib
from pathlib import Path

from tests.conformance.driver import process_driver
from tests.support.engines import program
from tests.support.godot import copy_project, environment


@contextlib.asynccontextmanager
async def start(request, url):
    home = request.getfixturevalue("tmp_path")
    project, script = copy_project(home / "game", "addons"), Path(__file__).with_suffix(".gd")
    command = [program("godot"), "--headless", "--path", project, "--script", script, "--", url]
    async with process_driver(*command, env=environment(home)) as driver:
        yield driver
