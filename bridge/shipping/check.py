"""Starts a built sidecar as a game would, and plays one turn on it."""

import asyncio
import contextlib
import json
import os
import secrets
import sys
import tempfile
import tomllib
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import tomlkit
from aiohttp import web

from bridge import installed
from bridge.client import Client, GameCommand
from bridge.config.load import FILE_NAME
from bridge.config.local import LOCAL
from bridge.config.text import read_text
from bridge.config.toml import key_in, table
from bridge.errors import BridgeError
from bridge.server.app import PRELOADED

SAID = "Hello"
_STAND_IN = "sidecar-check"
_REPLY = "The sidecar works."
_TIMEOUT_S = 120
_LOCAL_TIMEOUT_S = 900
# With a schema, so that the library which checks schemas is known to be in the build.
_COMMAND = GameCommand(
    name="SidecarCheck",
    description="Never call this.",
    parameters={"type": "object", "properties": {"number": {"type": "integer", "minimum": 1}}},
    handler=lambda **_: None,
)


async def play_turn(program: Path, folder: Path, *, local: bool) -> str:
    """Returns the reply of the shipped local model, or else of a stand-in vendor. No key or network is used."""
    config = folder / ".check.toml"  # It is beside the real one, because its paths are relative.
    with tempfile.TemporaryDirectory(prefix="tablet-bridge-", ignore_cleanup_errors=True) as scratch:
        log: list[str] = []
        try:
            async with _stand_in() as url, asyncio.timeout(_LOCAL_TIMEOUT_S if local else _TIMEOUT_S):
                settings = _settings(folder, url, local)
                for adjust in installed.provided("sidecar", "adjust_check"):
                    adjust(settings, Path(scratch))
                config.write_text(tomlkit.dumps(settings), encoding="utf-8")
                reply = await _play(program, config, scratch, log)
        except (BridgeError, OSError) as error:
            cause = "it took too long" if isinstance(error, TimeoutError) else getattr(error, "message", error)
            message = f"The sidecar was built, but did not play a turn: {cause}\n{_last_words(log)}"
            raise BridgeError("build_failed", message.strip()) from None
        finally:
            config.unlink(missing_ok=True)
        print(_last_words(log), end="", file=sys.stderr)
    return reply


def _settings(folder: Path, url: str, local: bool) -> dict[str, Any]:
    """Returns the shipped config, without whatever would reach a vendor or a database."""
    path = folder / FILE_NAME
    written = tomllib.loads(read_text(path, "bad_config")) if path.is_file() else {}
    settings = {key.lower(): value for key, value in written.items()}
    for key in ("fallback", "hosted", "storage", "budget"):
        settings.pop(key, None)
    for section in settings.values():
        if isinstance(section, dict) and isinstance(section.get(key := key_in(section, "provider")), str):
            del section[key]
    providers = table(settings, "providers")
    providers[_STAND_IN] = {"base_url": url, "model": _STAND_IN}
    if local:
        section = table(providers, LOCAL)
        section[key_in(section, "max_reply_tokens")] = 40
    return settings | {"provider": LOCAL if local else _STAND_IN}


async def _play(program: Path, config: Path, scratch: str, log: list[str]) -> str:
    token = secrets.token_hex(24)
    # With no PATH, a library that is missing from the build is not found in the developer's own Python.
    env = {**os.environ, "PATH": "", "BRIDGE_TOKEN": token}
    flags = ["--port=0", "--verbose", f"--parent-pid={os.getpid()}", f"--data-dir={scratch}", f"--config={config}"]
    process = await asyncio.create_subprocess_exec(
        program, "serve", *flags, cwd=scratch, env=env, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, limit=1 << 24
    )
    assert process.stdout and process.stderr
    loaded = asyncio.Event()
    reading = asyncio.create_task(_read_log(process.stderr, log, loaded))
    asking = None
    try:
        if not (first := (await process.stdout.readline()).decode(errors="replace")).startswith("listening "):
            raise BridgeError("build_failed", "it did not start.")
        asking = asyncio.create_task(_ask(first.split()[1], token, loaded))
        # The client would go on reconnecting to a sidecar that has died.
        await asyncio.wait([asking, asyncio.ensure_future(process.wait())], return_when=asyncio.FIRST_COMPLETED)
        if not asking.done():
            raise BridgeError("build_failed", f"it ended with status {process.returncode}.")
        reply = asking.result()
        if any(" ERROR " in line for line in log):
            raise BridgeError("build_failed", "it logged an error.")
        return reply
    finally:
        if asking:
            asking.cancel()
        with contextlib.suppress(ProcessLookupError):
            process.terminate()
        await asyncio.gather(reading, process.stdout.read(), process.wait())


async def _read_log(stream: asyncio.StreamReader, log: list[str], loaded: asyncio.Event) -> None:
    async for raw in stream:
        if PRELOADED in (line := raw.decode(errors="replace")):
            loaded.set()
        elif " INFO " not in line:
            log.append(line)


async def _ask(url: str, token: str, loaded: asyncio.Event) -> str:
    async with Client(url, "check", token=token, commands=[_COMMAND]) as client:
        reply = await client.ask(SAID)
    if reply.status in ("error", "cancelled"):
        raise BridgeError("build_failed", reply.end.error.message if reply.end and reply.end.error else reply.status)
    await loaded.wait()  # A turn does not wait for the embedding model, which may yet fail to load.
    return reply.text


@contextlib.asynccontextmanager
async def _stand_in() -> AsyncIterator[str]:
    """Serves one fixed reply over HTTP, so that the vendors' client is known to be in the build."""

    async def answer(request: web.Request) -> web.Response:
        await request.read()
        chunk = {"choices": [{"index": 0, "delta": {"content": _REPLY}, "finish_reason": "stop"}]}
        return web.Response(text=f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n", content_type="text/event-stream")

    app = web.Application(client_max_size=1 << 26)
    app.router.add_post("/chat/completions", answer)
    runner = web.AppRunner(app)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


def _last_words(log: list[str]) -> str:
    return "".join(log)[-4000:]
