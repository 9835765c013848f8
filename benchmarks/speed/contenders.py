"""Starts the bridge and its peers as processes of their own, and reads what they cost."""

import asyncio
import contextlib
import json
import os
import sys
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.speed.player import Player
from benchmarks.speed.talk import Talk
from benchmarks.speed.vendor import Vendor

ROOT = Path(__file__).parents[2]

BRIDGE, PLAIN, TIMED = "bridge", "bridge, no summaries or recall", "bridge with a stopwatch"
FLOOR, USUAL, COMPACT, AGENT = "floor", "usual way", "usual way, compact JSON", "pydantic-ai"

_SERVE = ["-m", "bridge", "serve", "--port", "0", "--data-dir", "data", "--parent-pid", str(os.getpid())]
_ARGUMENTS = {
    BRIDGE: _SERVE,
    PLAIN: _SERVE,
    TIMED: ["-m", "benchmarks.speed.stopwatch", *_SERVE[2:]],
    FLOOR: ["-m", "benchmarks.speed.peers.floor"],
    USUAL: ["-m", "benchmarks.speed.peers.usual"],
    COMPACT: ["-m", "benchmarks.speed.peers.usual", "--compact"],
    AGENT: ["-m", "benchmarks.speed.peers.agent"],
}
_PERSONA_TOKENS = 600


class Running:
    def __init__(self, pid: int, url: str, vendor: Vendor) -> None:
        self.pid = pid
        self.url = url
        self._vendor = vendor

    async def join(self, slot: str) -> Player:
        return await Player.join(self.url, slot, self._vendor)

    def cpu_s(self) -> float:
        """User and system time of all its threads."""
        if sys.platform == "linux":  # the clock of `clock_getcpuclockid`; psutil counts in steps of 10 ms
            return time.clock_gettime((~self.pid << 3) | 2)
        return sum(sum(process.cpu_times()[:2]) for process in self._processes())

    def memory(self) -> int:
        """Resident bytes."""
        return max(process.memory_info().rss for process in self._processes())

    async def settled(self) -> float:
        """Its CPU time once it has stopped working, so that what it does after a reply is counted too."""
        before = -1.0
        while (now := self.cpu_s()) - before > 0.0002:
            before = now
            await asyncio.sleep(0.03)
        return now

    def _processes(self) -> list[psutil.Process]:
        # On Windows, a virtual environment's python.exe only starts the real one.
        process = psutil.Process(self.pid)
        return [process, *process.children()]


@dataclass
class Stage:
    vendor: Vendor
    work: Path
    embeddings: bool = False

    @property
    def env(self) -> dict[str, str]:
        """With a bytecode cache, as any installed program has, and with none of the caller's keys or proxies."""
        unwanted = ("_API_KEY", "_PROXY", "BRIDGE_TOKEN", "PYTHONDONTWRITEBYTECODE")
        env = {name: value for name, value in os.environ.items() if not name.upper().endswith(unwanted)}
        env |= {"DEEPSEEK_API_KEY": "unused", "PYTHONPATH": str(ROOT)}
        return env

    def folder(self, name: str, label: str) -> Path:
        """The working folder of one contender in one measure, with its `bridge.toml`."""
        folder = self.work / label / name
        folder.mkdir(parents=True, exist_ok=True)
        lines = [f"system_prompt = {json.dumps(Talk(0).text(_PERSONA_TOKENS))}"]
        lines += ["[providers.deepseek]", f'base_url = "{self.vendor.url}"']
        lines += ["[context]", "summary = false", "recall = false"] if name == PLAIN else []
        lines += ["[memory]", "embeddings = true"] if name == BRIDGE and self.embeddings else []
        (folder / "bridge.toml").write_text("\n".join(lines), encoding="utf-8")
        return folder

    @contextlib.asynccontextmanager
    async def start(self, name: str, folder: Path) -> AsyncIterator[Running]:
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            sys.executable, *_ARGUMENTS[name], cwd=folder, env=self.env, stdin=pipe, stdout=pipe
        )
        assert process.stdin and process.stdout
        try:
            line = (await process.stdout.readline()).decode()
            if not line.startswith("listening "):
                raise RuntimeError(f"The {name} did not start; its error is above.")
            yield Running(process.pid, line.split()[1], self.vendor)
        finally:
            process.stdin.close()
            with contextlib.suppress(ProcessLookupError):
                process.terminate()
            await process.wait()

    @contextlib.asynccontextmanager
    async def start_all(self, names: list[str], label: str) -> AsyncIterator[dict[str, Running]]:
        async with contextlib.AsyncExitStack() as stack:
            yield {name: await stack.enter_async_context(self.start(name, self.folder(name, label))) for name in names}
