"""A bridge in a process of its own, started quickly enough to be killed a thousand times."""

import asyncio
import multiprocessing
import re
import sys

from bridge.config.model import Config, ProviderConfig
from bridge.providers.base import Provider
from bridge.providers.types import Delta, End
from bridge.server import Bridge


class Doorman(Provider):
    """A scripted model: it opens the door whose number ends the last message."""

    scripted = True

    async def stream(self, prompt):
        door = re.search(r"door (\d+)$", prompt.messages[-1].content)
        for chunk in ("好的", "，马上", f" [CMD:OpenDoor({door[1]})]" if door else "", " 开", "了。"):
            yield Delta(chunk)
            await asyncio.sleep(0)
        yield End("stop")


def _serve(data_dir, parent):
    async def main():
        bridge = Bridge(Config(provider="doorman", contacts={"ada": {}}), {}, data_dir, port=0)
        bridge.runtime.providers.add(Doorman("doorman", ProviderConfig(command_format="tag")))
        async with bridge:
            parent.send(bridge.url)
            await asyncio.to_thread(parent.poll, None)  # until the test is gone

    asyncio.run(main())


def start(data_dir):
    """The process, a pipe to hold on to, and its address."""
    context = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
    if sys.platform != "win32":
        context.set_forkserver_preload(["bridge.server", "bridge.storage.schema", "filelock"])
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(data_dir, theirs), daemon=True)
    process.start()
    theirs.close()
    return process, ours, ours.recv()
