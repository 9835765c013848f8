"""Requests that have no answer yet, in the order in which they are sent again."""

import asyncio
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bridge.client import wire
from bridge.errors import BridgeError
from bridge.protocol.pushes import Error, Ok

Answer = Ok | BridgeError


@dataclass
class Pending:
    frame: dict[str, Any]
    data: bytes
    done: Callable[[Answer], None]
    sent: bool = False
    """Whether it has been sent on the current socket."""
    ever_sent: bool = False


class Outbox:
    def __init__(self) -> None:
        self.pending: dict[str, Pending] = {}
        self.max_frame_bytes = sys.maxsize
        self._filled = asyncio.Event()

    def put(self, request: Pending, *, first: bool = False) -> None:
        request_id = request.frame["id"]
        if request_id in self.pending:
            raise BridgeError("bad_frame", f"The request {request_id!r} is still waiting for its answer.")
        if first:
            self.pending = {request_id: request, **self.pending}
        else:
            self.pending[request_id] = request
        self._filled.set()

    async def take(self) -> bytes:
        """Returns the next request for the present socket."""
        while True:
            if not (request := next((each for each in self.pending.values() if not each.sent), None)):
                self._filled.clear()
                await self._filled.wait()
            elif len(request.data) > self.max_frame_bytes:
                message = "The request is larger than the bridge's `limits.frame_bytes`."
                self._settle(request.frame["id"], BridgeError("frame_too_large", message))
            else:
                request.sent = request.ever_sent = True
                return request.data

    def answer(self, frame: Ok | Error) -> None:
        request = self.pending.get(frame.id or "")
        if request and (isinstance(frame, Ok) or not _for_next_socket(request, frame)):
            self._settle(request.frame["id"], frame if isinstance(frame, Ok) else wire.refusal(frame))

    def drop_unsent(self) -> None:
        """Spares the bridge the requests that the load behind them would only take back, an earlier load too."""
        for request_id, request in list(self.pending.items()):
            is_kept = request.ever_sent or request.frame.get("transient") or request.frame["type"] == "command.result"
            if not is_kept or request.frame["type"] == "checkpoint.load":
                message = f"The game was loaded before this {request.frame['type']} was answered."
                self._settle(request_id, BridgeError("abandoned", message))

    def link_lost(self) -> None:
        for request in self.pending.values():
            request.sent = False

    def fail(self, error: BridgeError) -> None:
        for request_id in list(self.pending):
            self._settle(request_id, error)

    def _settle(self, request_id: str, answer: Answer) -> None:
        if request := self.pending.pop(request_id, None):
            request.done(answer)


def _for_next_socket(request: Pending, error: Error) -> bool:
    """Returns whether to send the request again after a reconnect, so a restart or a full disk loses nothing."""
    return error.code == "closing" or (error.retry and request.frame["type"] == "command.result")
