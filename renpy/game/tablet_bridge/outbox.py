"""The requests that have no answer yet, in the order in which they are sent, and sent again after a reconnect."""

from __future__ import annotations

import json
import time
from typing import Callable

from .frames import Frame, encode, error, new_id
from .saved import CARRIED

_BARRIERS = ("checkpoint.load", "checkpoint.import")
"""Nothing is sent behind one of these until it is answered. A load may take a second try, after an import, and that
would take back whatever had been sent in between."""
_OUTLIVE_LOADS = ("command.result", "pause", "thread.open")


class Request:
    def __init__(self, fields: Frame, play: str | None, then: Callable[[Frame], None] | None = None) -> None:
        # The copy keeps a list that the game goes on changing out of the request. The id comes first, where the bridge
        # finds it even in a frame that it cannot read.
        self.frame: Frame = json.loads(encode({"id": new_id(), **fields}))
        self.play = play
        self.then = then
        self.answer: Frame | None = None
        """The `ok` or `error`, once it has come."""
        self.sent = False
        """Whether it has been sent on the present socket."""
        self.not_before = 0.0

    @property
    def kind(self) -> str:
        return str(self.frame["type"])


class Outbox:
    def __init__(self) -> None:
        self.requests: list[Request] = []

    def flush(self, send: Callable[[str], None], most_bytes: int | None) -> None:
        for request in list(self.requests):
            if not request.sent and request.answer is None and request.not_before <= time.monotonic():
                in_play = request.kind not in (*_BARRIERS, *_OUTLIVE_LOADS)
                text = encode({**request.frame, "play": request.play} if in_play else request.frame)
                if most_bytes and len(text.encode(errors="replace")) > most_bytes:
                    self.settle(request, error("frame_too_large", "The request is larger than limits.frame_bytes."))
                    continue
                request.sent = True
                send(text)
            if request.kind in _BARRIERS:
                return

    def find(self, request_id: str | None) -> Request | None:
        return next((each for each in self.requests if each.frame["id"] == request_id), None)

    def receive(self, request: Request, answer: Frame) -> None:
        code = answer.get("code")
        if code == "closing":
            return  # It goes again on the next socket.
        must_arrive = request.kind in (*_BARRIERS, "command.result") or (request.kind in CARRIED and code == "too_fast")
        if must_arrive and answer.get("retry"):
            request.sent, request.not_before = False, time.monotonic() + (answer.get("wait_s") or 1)
        else:
            self.settle(request, answer)

    def settle(self, request: Request, answer: Frame) -> None:
        self.requests.remove(request)
        request.answer = answer
        if request.then:
            request.then(answer)

    def drop_unsent(self) -> None:
        """Spares the bridge the requests that a load behind them would only take back."""
        for request in list(self.requests):
            if not request.sent and request.kind not in _OUTLIVE_LOADS:
                self.settle(request, error("abandoned", "The game was loaded before this was sent."))

    def link_lost(self) -> None:
        for request in self.requests:
            request.sent = False
