"""The client's rules of the bridge's `docs/protocol.md`: reconnects, calls that run once, checkpoints and loads."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Callable

from .frames import Frame, encode, error, logger, new_id
from .link import REPLACED, Closed, Link, Locate, Opened
from .outbox import Outbox, Request
from .saved import read_saved, write_saved
from .view import View
from .websocket import WebSocket

REMEMBERED_CALLS = 1024


class Client:
    """Nothing happens between two calls of `poll`. Every method but `export` belongs to the thread that polls."""

    def __init__(
        self, locate: Locate, slot: str, locale: str, commands: list[Frame], run: Callable[[Frame], None]
    ) -> None:
        """`run` is given each `command.call` once, and must see that `finish` is called for it."""
        self.view = View()
        self.outbox = Outbox()
        self.connected = False
        self.problem: Frame | None = None
        """Why the link is down, as an error. Unless it has `retry`, the client has given up."""
        self.loading: Request | None = None
        self._hello = {"type": "hello", "protocol": 1, "slot": slot, "client": new_id(), "commands": commands}
        self.locale = locale
        self._shown_locale = self._asked_locale = locale
        self._paused = False
        self._run = run
        self._results: dict[str, Frame | None] = {}
        self._running: dict[str, str | None] = {}
        """The play of each call that has not finished."""
        self._pages: Sequence[str] = ()
        self._lost: Callable[[Frame], None] | None = None
        self._socket: WebSocket | None = None
        self._refusal: Frame | None = None
        self._export_refused = False
        self._link = Link(locate)

    @property
    def play(self) -> str | None:
        return self.loading.frame["id"] if self.loading else self.view.play

    @property
    def has_given_up(self) -> bool:
        return self.problem is not None and not self.problem["retry"]

    @property
    def saved(self) -> str:
        """What a save made at this instant must hold. It agrees with the calls that have finished."""
        unanswered = [each.frame for each in self.outbox.requests if each.play in (None, self.play)]
        if self.loading:
            return write_saved(self.loading.frame["checkpoint"], unanswered)
        finished = [frame["call"] for frame in unanswered if frame["type"] == "command.result"]
        return write_saved("+".join([self.view.checkpoint, *finished]), unanswered)

    def poll(self) -> bool:
        """Applies what has arrived, runs its calls, and returns whether there was anything."""
        events = self._link.events
        changed = bool(events)
        while events:
            event = events.popleft()
            if isinstance(event, Opened):
                self._greet(event)
            elif isinstance(event, Closed):
                self._lose_link(event)
            else:
                self._receive(event)
        waiting = len(self.outbox.requests)
        self._flush()
        return changed or len(self.outbox.requests) != waiting

    def close(self) -> None:
        self._link.stop()

    def request(self, fields: Frame, then: Callable[[Frame], None] | None = None) -> Request:
        """Sends a request now or once the link is up. `then` is given its `ok` or `error`."""
        request = Request(fields, self.play, then)
        self.outbox.requests.append(request)
        self._flush()
        return request

    def finish(self, call: str, result: Frame) -> None:
        """Answers a call with `ok` and a `value` or an `error`."""
        if call in self._running:
            self._results[call] = result
            self._send_result(call, result, self._running.pop(call))

    def load(
        self,
        saved: str,
        then: Callable[[Frame], None] | None = None,
        *,
        pages: Sequence[str] = (),
        lost: Callable[[Frame], None] | None = None,
    ) -> None:
        """Rewinds to a `saved` string. If the bridge does not know it, the `pages` of an export are imported.

        If it still fails, the play goes on as it was. With `lost`, that is given the error and a new game is loaded.
        """
        checkpoint, unsent = read_saved(saved)

        def answered(answer: Frame) -> None:
            if self.loading is load:
                self.loading = None
                for request in self.outbox.requests:
                    if answer["type"] == "error" and request.play == load.frame["id"]:
                        request.play = self.view.play
            if then:
                then(answer)

        self.outbox.drop_unsent()
        load = Request({"type": "checkpoint.load", "checkpoint": checkpoint}, None, answered)
        self.loading, self._pages, self._lost = load, pages, lost
        self.outbox.requests += [load, *(Request(frame, self.play) for frame in unsent)]
        self._flush()

    def export(self, checkpoint: str, seconds: float) -> list[str] | None:
        """Returns the pages of a checkpoint's history, or None if they cannot be had in time. It applies no frame."""
        socket, deadline = self._socket, time.monotonic() + seconds
        if not socket or not self.connected or self._export_refused:
            return None
        pages, position = [], {"checkpoint": checkpoint}
        while answer := self._link.ask(socket, {"type": "checkpoint.export", **position}, deadline):
            if answer["type"] == "error":
                self._export_refused = answer["code"] == "not_allowed"
                break
            pages.append(answer["data"])
            if not answer.get("next"):
                return pages
            position = {"cursor": answer["next"]}
        return None

    def set_paused(self, paused: bool) -> None:
        """While paused, the bridge holds its calls back."""
        if paused != self._paused:
            self._paused = paused
            self.request({"type": "pause", "paused": paused})

    def set_locale(self, locale: str) -> None:
        """The bridge words its bubbles for the locale of `hello`, so a change takes a new connection."""
        if locale != self.locale:
            self.locale = locale
            if self._socket:
                self._socket.close()

    def _flush(self) -> None:
        if self._socket and self.connected:
            self.outbox.flush(self._socket.send, self.view.welcome.get("max_frame_bytes"))

    def _greet(self, opened: Opened) -> None:
        hello = {**self._hello, "token": opened.token, "locale": self.locale, "paused": self._paused}
        if self.view.epoch and self.locale == self._shown_locale:
            hello["resume"] = {"epoch": self.view.epoch, "seq": self.view.seq}
        self._socket, self._asked_locale = opened.socket, self.locale
        opened.socket.send(encode(hello))

    def _lose_link(self, closed: Closed) -> None:
        problem = self._refusal or {**error("unreachable", closed.why), "retry": True}
        self._socket, self._refusal, self.connected = None, None, False
        self.outbox.link_lost()
        if closed.code == REPLACED:
            problem = error("replaced", "A newer connection has taken this one's place.")
        if self.has_given_up:
            return
        if problem != self.problem:
            logger.warning("No link to the bridge: %s", problem.get("detail") or problem["message"])
        self.problem = problem
        if not problem["retry"]:
            self._link.stop()

    def _receive(self, frame: Frame) -> None:
        kind = frame["type"]
        self.view.apply(frame)
        if kind == "snapshot" or (kind == "welcome" and frame["resumed"]):
            self.connected, self.problem, self._shown_locale = True, None, self._asked_locale
        elif kind == "command.call":
            self._receive_call(frame)
        elif kind == "error" and not self.connected:
            # A bridge that is slow to get its hello only needs another try.
            self._refusal = {**frame, "retry": frame.get("retry") or frame["code"] == "hello_required"}
        elif kind in ("ok", "error") and (request := self.outbox.find(frame.get("id"))):
            if request is self.loading and frame.get("code") == "unknown_checkpoint" and (self._pages or self._lost):
                self._load_again(request, frame)
            else:
                self.outbox.receive(request, frame)

    def _load_again(self, load: Request, failure: Frame) -> None:
        """The load keeps its id, which is the play of the requests that wait behind it."""
        load.sent = False
        if self._pages:
            place = self.outbox.requests.index(load)
            imports = [Request({"type": "checkpoint.import", "data": page}, None) for page in self._pages]
            self.outbox.requests[place:place] = imports
            self._pages = ()
        elif lost := self._lost:
            load.frame["checkpoint"], self._lost = "", None
            lost(failure)

    def _receive_call(self, frame: Frame) -> None:
        call = frame["call"]
        if call in self._results:
            # A reconnect sends unanswered calls again. Running this one would pay the player twice.
            if result := self._results[call]:
                self._send_result(call, result, frame.get("play"))
            return
        self._results[call], self._running[call] = None, frame.get("play")
        if len(self._results) > REMEMBERED_CALLS:
            del self._results[next(iter(self._results))]
        if frame.get("play") == self.play:
            self._run(frame)
        else:
            self.finish(call, {"ok": False, "error": "The game was loading."})

    def _send_result(self, call: str, result: Frame, play: str | None) -> None:
        def answered(answer: Frame) -> None:
            # The command did run, and saying so without its value is better than an unknown outcome.
            if answer.get("code") in ("frame_too_large", "too_deep", "bad_frame") and len(result) > 1:
                logger.warning("A command's result is sent without its value: %s", answer["message"])
                self._send_result(call, {"ok": result["ok"]}, play)

        self.outbox.requests.append(Request({"type": "command.result", "call": call, **result}, play, answered))
