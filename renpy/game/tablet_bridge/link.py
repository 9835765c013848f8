"""Keeps a socket to the bridge open on a thread of its own, so that the game never waits for the network."""

from __future__ import annotations

import collections
import json
import random
import threading
import time
from typing import Callable, NamedTuple, Optional, Union

from .frames import Frame, encode, new_id
from .websocket import WebSocket

FIRST_DELAY_S, LONGEST_DELAY_S = 0.05, 5.0
REPLACED = 4001

Locate = Callable[[], tuple[str, Optional[str]]]
"""Returns the bridge's address and a token. It is called on the link's thread before each connection, and may block."""


class Opened(NamedTuple):
    socket: WebSocket
    token: str | None


class Closed(NamedTuple):
    code: int | None
    why: str


Event = Union[Opened, Closed, Frame]


class Link:
    def __init__(self, locate: Locate) -> None:
        self.events: collections.deque[Event] = collections.deque()
        """What has happened, oldest first, for the game's thread to take."""
        self._locate = locate
        self._socket: WebSocket | None = None
        self._asked: dict[str, Frame | None] = {}
        self._answered = threading.Condition()
        self._stopped = threading.Event()
        self._delay_s = FIRST_DELAY_S
        threading.Thread(target=self._run, name="tablet_bridge", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        if socket := self._socket:
            socket.close()

    def ask(self, socket: WebSocket, request: Frame, deadline: float) -> Frame | None:
        """Waits for one answer, on any thread, and leaves all other frames in `events`. Returns None if none comes."""
        request_id = new_id()
        with self._answered:
            self._asked[request_id] = None
            socket.send(encode({"id": request_id, **request}))
            self._answered.wait_for(lambda: self._asked[request_id] or socket.closed, deadline - time.monotonic())
            return self._asked.pop(request_id)

    def _run(self) -> None:
        while not self._stopped.is_set():
            try:
                closed = Closed(self._converse(), "The bridge closed the connection.")
            except Exception as failure:  # The game's own token function may raise anything.
                closed = Closed(None, str(failure) or type(failure).__name__)
            self.events.append(closed)
            with self._answered:
                self._answered.notify_all()
            if closed.code == REPLACED:
                return
            # The jitter keeps the players of a restarted bridge from all coming back at once.
            self._stopped.wait(self._delay_s * random.uniform(0.5, 1))
            self._delay_s = min(self._delay_s * 2, LONGEST_DELAY_S)

    def _converse(self) -> int | None:
        url, token = self._locate()
        socket = self._socket = WebSocket(url)
        if self._stopped.is_set():
            socket.close()
        self.events.append(Opened(socket, token))
        for message in socket.messages():
            frame = json.loads(message)
            if frame["type"] == "welcome":
                self._delay_s = FIRST_DELAY_S
            with self._answered:
                if frame.get("id") in self._asked:
                    self._asked[frame["id"]] = frame
                    self._answered.notify_all()
                else:
                    self.events.append(frame)
        return socket.close_code
