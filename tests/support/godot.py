"""Runs the Godot project, in a copy, with a home folder of its own."""

import asyncio
import contextlib
import json
import os
import re
import shutil
import subprocess
import sysconfig
import textwrap
from pathlib import Path

from tests.support.engines import program

PROJECT = Path(__file__).resolve().parents[2] / "godot"


def copy_project(target, *only):
    """With `only`, an empty project that has these folders."""
    for folder in only or [""]:
        shutil.copytree(PROJECT / folder, target / folder, ignore=shutil.ignore_patterns(".godot", "linux"))
    (target / "project.godot").touch()
    return target


def environment(home, **more):
    env = {key: value for key, value in os.environ.items() if not key.endswith("_API_KEY")}
    env |= {f"XDG_{name}_HOME": str(home / name.lower()) for name in ("DATA", "CONFIG")}
    return env | {"PATH": sysconfig.get_path("scripts") + os.pathsep + env["PATH"], "LANG": "en_US.UTF-8", **more}


def remote_controlled(project):
    """Adds tests/godot/remote.gd to a copy of the project, and imports it."""
    shutil.copy(PROJECT.parent / "tests/godot/remote.gd", project)
    with (project / "project.godot").open("a", encoding="utf-8") as settings:
        settings.write('\n[autoload]\nRemote="*res://remote.gd"\n[application]\nrun/flush_stdout_on_print=true\n')
    edit(project, "--import")
    return project


def edit(project, *flags):
    """Runs the editor, and fails on any fault that it finds in a script or a scene."""
    command = [program("godot"), "--headless", "--path", project, *flags]
    done = subprocess.run(command, env=environment(project.parent), capture_output=True, encoding="utf-8")
    # Debian's export template comes without the text server's data.
    fault = "SCRIPT ERROR|Parse Error|WARNING: (?!Export: Missing text server|Project export)"
    assert done.returncode == 0 and not re.search(fault, done.stderr), done.stderr
    return done.stdout


class Remote:
    def __init__(self, process):
        self.process = process
        self.printed = ""

    async def run(self, body, members=""):
        """Returns the value of a function's body. `members` stand beside that function."""
        body = textwrap.indent(textwrap.dedent(body), "    ")
        self.process.stdin.write(json.dumps(f"{textwrap.dedent(members)}\nfunc run():\n{body}\n").encode() + b"\n")
        while line := await asyncio.wait_for(self.process.stdout.readline(), 60):
            if line.startswith(b"value "):
                return json.loads(line[6:])
            self.printed += line.decode(errors="replace")
        raise AssertionError(f"The game ended:\n{self.printed}")

    async def get(self, expression):
        return await self.run(f"return {expression}")

    async def until(self, condition):
        found = await self.get(f"await until(func(): return {condition})")
        assert found, f"Never true: {condition}\n{await self.get('labels()')}\n{self.printed}"
        return found

    async def do(self, *calls):
        await self.run("\n".join(f"await {call}" for call in calls))


@contextlib.asynccontextmanager
async def playing(*command, env, script_errors=0):
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *command, env=env, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.STDOUT
    )
    remote = Remote(process)
    try:
        yield remote
    finally:
        process.stdin.close()
        try:
            remote.printed += (await asyncio.wait_for(process.stdout.read(), 20)).decode(errors="replace")
        except TimeoutError:
            process.kill()
        await process.wait()
        print(remote.printed)
    assert process.returncode == 0 and remote.printed.count("SCRIPT ERROR") == script_errors
