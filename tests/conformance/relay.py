"""Stands between a client and the bridge, and loses or delays frames on cue."""

import asyncio
import contextlib
import json

from websockets.asyncio.client import connect
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed


class Relay:
    def __init__(self, stage):
        self.stage = stage
        self.up = asyncio.Event()
        """While it is clear, new connections wait."""
        self.frames = []
        """Every frame that it was given, in either direction."""
        self._cut_at = None
        self._sockets = []

    async def __aenter__(self):
        self.up.set()
        self._server = await serve(self._handle, "127.0.0.1", 0, max_size=None)
        self.url = f"ws://127.0.0.1:{self._server.sockets[0].getsockname()[1]}/ws"
        return self

    async def __aexit__(self, *_):
        self.cut()
        self._server.close()
        self.up.set()
        await self._server.wait_closed()

    def cut(self):
        """Drops the link, which stays down until `up` is set."""
        self.up.clear()
        for socket in self._sockets:
            socket.transport.abort()

    def cut_at(self, matches):
        """Loses the first frame that matches, and the link with it. Returns a future of that frame."""
        self._cut_at = matches, asyncio.get_running_loop().create_future()
        return self._cut_at[1]

    def answers(self, kind):
        """Returns a test for the `ok` of a request of this type."""
        return lambda frame: (
            frame["type"] == "ok" and any(each["type"] == kind and each["id"] == frame["id"] for each in self.frames)
        )

    async def _handle(self, client):
        await self.up.wait()
        with contextlib.suppress(OSError):
            async with connect(self.stage.bridge.url, max_size=None, proxy=None) as bridge:
                self._sockets += [client, bridge]
                await asyncio.gather(self._pass(client, bridge), self._pass(bridge, client))

    async def _pass(self, source, target):
        with contextlib.suppress(ConnectionClosed):
            async for message in source:
                if source.transport.is_closing():
                    break
                self.frames.append(frame := json.loads(message))
                if self._cut_at and self._cut_at[0](frame):
                    (_, lost), self._cut_at = self._cut_at, None
                    await (
                        await target.ping()
                    )  # The earlier frames are to count, and Godot drops those it has not read.
                    self.cut()
                    lost.set_result(frame)
                    break
                await target.send(message)
        await target.close()
