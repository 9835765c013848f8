"""One client's outgoing frames. A client that reads slowly costs a bounded amount of memory and holds up nobody."""

import asyncio
import contextlib
from collections import deque
from typing import Any

from websockets.asyncio.server import ServerConnection, broadcast
from websockets.exceptions import ConnectionClosed

from bridge.errors import BridgeError
from bridge.protocol.codec import encode
from bridge.protocol.outgoing import Error, Frame
from bridge.server.frame_limit import within
from bridge.server.localise import Localiser

OVERFLOW = 1013
_REFUSED = 1008

_SOCKET_BYTES = 32 << 10
"""While the socket's buffer holds less than this, frames are written directly, without a writer task."""
_EXEMPT = frozenset({"welcome", "snapshot", "ok", "error"})
_MOST_SNAPSHOTS = 16
_CLOSE_S = 2
_PONG_S = 0.5


class Outbox:
    def __init__(self, socket: ServerConnection, most_bytes: int, localiser: Localiser) -> None:
        self.binary = False
        self.max_frame_bytes: int | None = None
        self.localiser = localiser
        self._socket = socket
        self._most = most_bytes
        self._waiting: deque[tuple[Frame, bytes]] = deque()
        self._counted = self._exempt = self._snapshots = 0
        self._writer: asyncio.Task[None] | None = None
        self._closer: asyncio.Task[None] | None = None

    @property
    def closing(self) -> bool:
        return self._closer is not None

    def send(self, frame: Frame) -> None:
        if self._closer or self._socket.transport.is_closing():
            return
        if frame["type"] != "bubble.delta":
            frame = self.localiser.localise(frame)
        try:
            frames = within(frame, self.max_frame_bytes, self._size) if self.max_frame_bytes else [frame]
        except BridgeError as error:
            self._put(Error(type="error", id=None, code=error.code, message=error.message, retry=False))
            return self.close(_REFUSED, error.code)
        for each in frames:
            self._put(each)

    def _size(self, value: Any) -> int:
        return len(encode(value, self.binary))

    def _put(self, frame: Frame) -> None:
        if self._writer is None and self._socket.transport.get_write_buffer_size() < _SOCKET_BYTES:
            # `broadcast` is the library's way to send without awaiting.
            broadcast([self._socket], encode(frame, self.binary), text=not self.binary)
            return
        if frame["type"] == "bubble.delta" and self._waiting:
            last, data = self._waiting[-1]
            has_room = len(data) + self._size(frame) < min(_SOCKET_BYTES, self.max_frame_bytes or _SOCKET_BYTES)
            if last["type"] == "bubble.delta" and last["bubble_id"] == frame["bubble_id"] and has_room:
                self._count(*self._waiting.pop(), -1)
                frame = frame | {"text": last["text"] + frame["text"]}
        self._waiting.append((frame, encode(frame, self.binary)))
        self._count(*self._waiting[-1], 1)
        if self._counted > self._most or self._snapshots > _MOST_SNAPSHOTS:
            self._waiting.clear()
            self.close(OVERFLOW, "The outbox overflowed. Connect again to resume.")
        elif self._writer is None:
            self._writer = asyncio.create_task(self._write())

    async def room(self) -> None:
        """Waits while unread replies pile up, so that a client that only ever asks stops being read."""
        if self._writer and self._exempt > self._most:
            await asyncio.wait([self._writer])

    def close(self, code: int, reason: str) -> None:
        if self._closer is None:
            self._closer = asyncio.create_task(self._close(code, reason))

    async def closed(self) -> None:
        if self._closer:
            await self._closer
        if self._writer:
            self._writer.cancel()

    def _count(self, frame: Frame, data: bytes, sign: int) -> None:
        if frame["type"] in _EXEMPT:
            self._exempt += sign * len(data)
            self._snapshots += sign * (frame["type"] == "snapshot")
        else:
            self._counted += sign * len(data)

    async def _write(self) -> None:
        with contextlib.suppress(ConnectionClosed):
            while self._waiting:
                frame, data = self._waiting.popleft()
                self._count(frame, data, -1)
                await self._socket.send(data, text=not self.binary)
        self._waiting.clear()
        self._writer = None

    async def _close(self, code: int, reason: str) -> None:
        try:
            async with asyncio.timeout(_CLOSE_S):
                if self._writer:
                    await asyncio.wait([self._writer])
                if code == _REFUSED:  # Godot drops a frame that arrives together with the close, and this one says why.
                    with contextlib.suppress(TimeoutError, ConnectionClosed):
                        await asyncio.wait_for(await self._socket.ping(), _PONG_S)
                await self._socket.close(code, reason)
        except TimeoutError:  # The client is not reading, so a close frame would wait for ever.
            self._socket.transport.abort()
