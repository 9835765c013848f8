"""Connects the socket, says hello, and reconnects with back-off until the bridge refuses it for good."""

import asyncio
import contextlib
import itertools
import logging
import random
import ssl
from collections.abc import Awaitable, Callable
from typing import Any

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake, InvalidStatus, InvalidURI
from websockets.uri import parse_uri

from bridge.client import wire
from bridge.client.outbox import Outbox
from bridge.errors import BridgeError
from bridge.protocol.hosts import is_loopback
from bridge.protocol.pushes import Error, Snapshot, Welcome
from bridge.protocol.shapes import Shape

log = logging.getLogger("bridge.client")

FIRST_DELAY_S, LONGEST_DELAY_S = 0.05, 5.0
WELCOME_TIMEOUT_S = 30.0
TOO_LARGE, REPLACED = 1009, 4001


class Link:
    def __init__(
        self,
        url: str,
        binary: bool,
        outbox: Outbox,
        hello: Callable[[], Awaitable[dict[str, Any]]],
        receive: Callable[[Shape], None],
        changed: Callable[[], None],
    ) -> None:
        self._url, self._binary, self._outbox = url, binary, outbox
        self._hello, self._receive, self._changed = hello, receive, changed
        self._socket: ClientConnection | None = None
        self._was_up = False
        self._delay = FIRST_DELAY_S
        self.up = False

    async def run(self) -> None:
        """Raises `BridgeError` if the first connection fails, or a later one is refused for good."""
        for attempt in itertools.count():
            try:
                await self._connect()
            except BridgeError as error:
                # A token function may first hand out one that it had cached.
                if not (error.retry and (self._was_up or (error.code == "token_expired" and attempt < 2))):
                    raise
                log.info("Reconnecting: %s", error.message)
            finally:
                self.up, self._socket = False, None
                self._outbox.link_lost()
                self._changed()
            # The jitter keeps the clients of a restarted bridge from all coming back at once.
            await asyncio.sleep(self._delay * random.uniform(0.5, 1))
            self._delay = min(self._delay * 2, LONGEST_DELAY_S)

    def drop(self) -> None:
        if self._socket:
            self._socket.transport.abort()

    async def _connect(self) -> None:
        try:
            proxy: Any = None if is_loopback(parse_uri(self._url).host) else True
        except (InvalidURI, ValueError):
            raise BridgeError("bad_url", f"{self._url!r} is not an address like ws://127.0.0.1:8765/ws.") from None
        hello = wire.encode(await self._hello(), self._binary)
        try:
            # There is no size limit, since a snapshot of a full tablet can be large and the bridge is trusted.
            socket = await connect(self._url, proxy=proxy, compression=None, max_size=None, close_timeout=2)
            self._socket = socket
            try:
                await socket.send(hello, text=not self._binary)
                await self._receive_frames(socket)
            finally:
                await socket.close()
        except ConnectionClosed as closed:
            raise self._close_error(closed) from None
        except InvalidStatus as refusal:
            status = refusal.response.status_code
            message = f"{self._url} answered HTTP {status}. A bridge listens at ws://HOST:PORT/ws."
            raise BridgeError("unreachable", message, retry=status >= 500 or status == 429) from None
        except ssl.SSLCertVerificationError as error:
            message = f"The certificate of {self._url} is not trusted: {error.verify_message}."
            raise BridgeError("unreachable", message, retry=True) from None
        except (OSError, EOFError, InvalidHandshake) as error:
            message = (
                f"No bridge answers at {self._url} ({str(error) or 'timed out'}). Is `tablet-bridge serve` running?"
            )
            raise BridgeError("unreachable", message, retry=True) from None

    async def _receive_frames(self, socket: ClientConnection) -> None:
        async with asyncio.timeout(WELCOME_TIMEOUT_S):
            while not self.up:
                frame = wire.decode(await socket.recv())
                if isinstance(frame, Error):
                    raise wire.refusal(frame)
                self.up = isinstance(frame, Snapshot) or (isinstance(frame, Welcome) and frame.resumed)
                if frame:
                    self._receive(frame)
        self._was_up, self._delay = True, FIRST_DELAY_S
        writer = asyncio.create_task(self._write(socket))
        try:
            while True:
                if frame := wire.decode(await socket.recv()):
                    self._receive(frame)
        finally:
            writer.cancel()

    async def _write(self, socket: ClientConnection) -> None:
        with contextlib.suppress(ConnectionClosed):  # The reader reports it.
            while True:
                await socket.send(await self._outbox.take(), text=not self._binary)

    def _close_error(self, closed: ConnectionClosed) -> BridgeError:
        code = closed.rcvd.code if closed.rcvd else None
        if code == REPLACED:
            return BridgeError("replaced", "A newer connection has taken this client's place.")
        if code == TOO_LARGE and not self.up:
            return BridgeError("frame_too_large", "The commands are larger than the bridge's `limits.frame_bytes`.")
        return BridgeError("unreachable", f"The bridge at {self._url} closed the connection ({closed}).", retry=True)
