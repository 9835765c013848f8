"""The client's side of a WebSocket (RFC 6455), for text messages, on the standard library alone."""

from __future__ import annotations

import base64
import collections
import contextlib
import hashlib
import importlib
import os
import selectors
import socket
import ssl
import struct
import time
from collections.abc import Iterator
from urllib.parse import quote, urlsplit

CONNECT_S = 10.0
QUIET_S = 20.0
"""After this much silence the server is pinged, and after twice as much the link counts as dead."""
MOST_BYTES = 64 << 20

_CONTINUATION, _TEXT, _BINARY, _CLOSE, _PING, _PONG = 0, 1, 2, 8, 9, 10
_ACCEPT_SUFFIX = b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
_NOT_YET = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)


class WebSocket:
    """One thread iterates over `messages`. Any thread may call `send` and `close`.

    Only the iterating thread touches the socket, because two threads cannot share a TLS connection.
    """

    def __init__(self, url: str) -> None:
        """Connects. Raises `ValueError` for a bad address, and `OSError` if no WebSocket server answers there."""
        self.close_code: int | None = None
        self.closed = False
        self._socket, self._received = _connect(url)
        self._outgoing: collections.deque[bytes] = collections.deque()
        self._fragments = bytearray()
        self._wakened, self._waker = socket.socketpair()
        for each in (self._socket, self._wakened, self._waker):
            each.setblocking(False)

    def send(self, text: str) -> None:
        self._put(_TEXT, text.encode(errors="replace"))

    def close(self) -> None:
        self._put(_CLOSE, struct.pack("!H", 1000))
        self.closed = True
        self._wake()

    def messages(self) -> Iterator[str]:
        """Yields each message until either side closes. Raises `OSError` if the link breaks."""
        heard, pinged = time.monotonic(), False
        try:
            with selectors.DefaultSelector() as selector:
                selector.register(self._socket, selectors.EVENT_READ)
                selector.register(self._wakened, selectors.EVENT_READ)
                while True:
                    if self._read():
                        heard, pinged = time.monotonic(), False
                    yield from self._whole_messages()
                    quiet_s = time.monotonic() - heard
                    if quiet_s > QUIET_S and not pinged:
                        self._put(_PING, b"")
                        heard, pinged = time.monotonic(), True
                    elif quiet_s > QUIET_S:
                        raise TimeoutError("The server has stopped answering.")
                    closing = self.closed
                    self._write()
                    if closing:
                        return
                    selector.modify(self._socket, selectors.EVENT_READ | selectors.EVENT_WRITE * bool(self._outgoing))
                    selector.select(QUIET_S / 4)
                    with contextlib.suppress(BlockingIOError):
                        self._wakened.recv(4096)
        finally:
            self.closed = True
            for each in (self._socket, self._wakened, self._waker):
                each.close()

    def _put(self, opcode: int, payload: bytes) -> None:
        if not self.closed:
            self._outgoing.append(_masked_frame(opcode, payload))
            self._wake()

    def _wake(self) -> None:
        with contextlib.suppress(OSError):
            self._waker.send(b".")

    def _write(self) -> None:
        # Once closing, a failure to say goodbye must not hide the server's close code.
        with contextlib.suppress(*_NOT_YET, *([OSError] if self.closed else [])):
            while self._outgoing:
                first = self._outgoing[0]
                if rest := first[self._socket.send(first) :]:
                    self._outgoing[0] = rest
                else:
                    self._outgoing.popleft()

    def _read(self) -> bool:
        """Takes all that has arrived, since a selector cannot see what TLS has already decrypted."""
        before = len(self._received)
        try:
            while chunk := self._socket.recv(1 << 16):
                self._received += chunk
        except _NOT_YET:
            return len(self._received) > before
        except OSError:
            pass  # What came before the break may say why, so it is still parsed.
        self.closed = True
        self._outgoing.clear()
        return True

    def _whole_messages(self) -> Iterator[str]:
        while frame := _take_frame(self._received):
            final, opcode, payload = frame
            if opcode == _PING:
                self._put(_PONG, payload)
            elif opcode == _CLOSE:
                self.close_code = int.from_bytes(payload[:2], "big") or None
                self.close()
                return
            elif opcode in (_CONTINUATION, _TEXT, _BINARY):
                self._fragments += payload
                if len(self._fragments) > MOST_BYTES:
                    raise ConnectionError("The server sent too large a message.")
                if final:
                    message, self._fragments = self._fragments, bytearray()
                    yield message.decode(errors="replace")


def _connect(url: str) -> tuple[socket.socket, bytearray]:
    """Returns the socket, and what arrived behind the handshake."""
    address = urlsplit(url)
    if address.scheme not in ("ws", "wss") or not address.hostname:
        raise ValueError(f"{url!r} is not an address like ws://127.0.0.1:8765/ws.")
    secure = address.scheme == "wss"
    link = socket.create_connection((address.hostname, address.port or (443 if secure else 80)), CONNECT_S)
    try:
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if secure:
            link = _tls_context().wrap_socket(link, server_hostname=address.hostname)
        target = (address.path or "/") + (f"?{address.query}" if address.query else "")
        return link, _handshake(link, address.netloc.rpartition("@")[2], quote(target, safe="/?&=%:+,"))
    except BaseException:
        link.close()
        raise


def _tls_context() -> ssl.SSLContext:
    context = ssl.create_default_context()
    # Ren'Py's own OpenSSL may not find the system's certificates. It comes with certifi for that.
    with contextlib.suppress(ImportError, OSError):
        context.load_verify_locations(importlib.import_module("certifi").where())
    return context


def _handshake(link: socket.socket, host: str, target: str) -> bytearray:
    key = base64.b64encode(os.urandom(16))
    request = (
        f"GET {target} HTTP/1.1\r\nHost: {host}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        f"Sec-WebSocket-Key: {key.decode()}\r\nSec-WebSocket-Version: 13\r\n\r\n"
    )
    link.sendall(request.encode())
    received = bytearray()
    while b"\r\n\r\n" not in received:
        chunk = link.recv(4096)
        if not chunk or len(received) > 1 << 16:
            raise ConnectionError("The server did not answer the WebSocket handshake.")
        received += chunk
    head, _, rest = received.partition(b"\r\n\r\n")
    status, *lines = head.decode("latin-1").split("\r\n")
    headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    accept = base64.b64encode(hashlib.sha1(key + _ACCEPT_SUFFIX).digest()).decode()
    if status.split()[1:2] != ["101"] or headers.get("sec-websocket-accept") != accept:
        raise ConnectionError(f"The server answered {status[:80]!r}. A bridge listens at ws://HOST:PORT/ws.")
    return rest


def _masked_frame(opcode: int, payload: bytes) -> bytes:
    size = len(payload)
    if size < 126:
        head = struct.pack("!BB", 0x80 | opcode, 0x80 | size)
    elif size < 1 << 16:
        head = struct.pack("!BBH", 0x80 | opcode, 0x80 | 126, size)
    else:
        head = struct.pack("!BBQ", 0x80 | opcode, 0x80 | 127, size)
    mask = os.urandom(4)
    masked = int.from_bytes(payload, "big") ^ int.from_bytes((mask * (size // 4 + 1))[:size], "big")
    return head + mask + masked.to_bytes(size, "big")


def _take_frame(received: bytearray) -> tuple[bool, int, bytes] | None:
    """Removes the first frame if all of it is there, and returns whether it is final, its opcode and its payload."""
    if len(received) < 2:
        return None
    size = received[1] & 0x7F
    start = {126: 4, 127: 10}.get(size, 2)
    if start > 2:
        size = int.from_bytes(received[2:start], "big")
    if size > MOST_BYTES:
        raise ConnectionError("The server sent too large a message.")
    if len(received) < start + size:
        return None
    frame = bool(received[0] & 0x80), received[0] & 0x0F, bytes(received[start : start + size])
    del received[: start + size]
    return frame
