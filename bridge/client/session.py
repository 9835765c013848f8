"""The client's rules of `docs/protocol.md`: what is sent again, what a load drops, which checkpoint to save."""

import asyncio
import copy
import inspect
import logging
import secrets
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any, Self, TypeVar

from bridge.client import wire
from bridge.client.commands import Calls, GameCommand
from bridge.client.facts import Facts
from bridge.client.link import Link
from bridge.client.outbox import Answer, Outbox, Pending
from bridge.client.saved import read_saved, write_saved
from bridge.client.view import View
from bridge.errors import BridgeError
from bridge.protocol import FINISHED, PROTOCOL
from bridge.protocol.pushes import Checkpoint, CommandCall, Error, Ok, Snapshot, TurnEnd, TurnStart, Welcome
from bridge.protocol.shapes import Shape

log = logging.getLogger("bridge.client")

LAST_FACTS_S = 2.0
"""How long closing the client waits for the bridge to take the facts that were still unsent."""

T = TypeVar("T")
Token = str | Callable[[], str | Awaitable[str | None] | None] | None


def new_id() -> str:
    return secrets.token_hex(12)


class Session:
    def __init__(
        self,
        url: str,
        slot: str,
        *,
        token: Token = None,
        commands: Iterable[GameCommand] = (),
        checkpoint: str | None = None,
        locale: str | None = None,
        binary: bool = False,
    ) -> None:
        """`checkpoint` is loaded before anything is shown. A `token` function is asked at each connect."""
        self._greeting = {"type": "hello", "protocol": PROTOCOL, "slot": slot, "client": new_id(), "locale": locale}
        self._token, self._binary = token, binary
        first, unsent = read_saved(checkpoint or "")
        self._first_checkpoint = None if checkpoint is None else first
        self._view = View(checkpoint=first)
        self._outbox = Outbox()
        self._calls = Calls(commands, self._send_result)
        self._facts = Facts(binary, lambda frame, done: self._outbox.put(self._pending(frame, done)))
        self._link = Link(url, binary, self._outbox, self._hello, self._receive, self._wake)
        self._paused = False
        self._open_thread: str | None = None
        self._transient: dict[str, dict[str, Any]] = {}
        """The fields of the transient `contact.set` requests that have succeeded, by contact."""
        self._loading: Pending | None = None
        self._wants_snapshot = False
        self._listeners: list[Callable[[Shape], object]] = []
        self._waiters: dict[asyncio.Future[Any], Callable[[], Any]] = {}
        self._task: asyncio.Task[None] | None = None
        self._ended: BaseException | None = BridgeError("closed", "Use the client inside `async with`.")
        self._send_again(unsent)

    async def __aenter__(self) -> Self:
        self._ended = None
        self._task = asyncio.create_task(self._run())
        try:
            await self.until(lambda: self.connected)
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            if self.connected and (answers := self._facts.flush()):
                await asyncio.wait(answers, timeout=LAST_FACTS_S)
        finally:
            self._end(BridgeError("closed", "The client was closed."))
            tasks = self._calls.abandon()
            if self._task:
                self._task.cancel()
                tasks.append(self._task)
            await asyncio.gather(*tasks, return_exceptions=True)

    @property
    def connected(self) -> bool:
        return self._link.up

    @property
    def checkpoint(self) -> str:
        """What to store in the game's save file at this instant. It agrees with what the handlers have done."""
        unanswered = [each.frame for each in self._outbox.pending.values() if each.frame["play"] in (None, self._play)]
        finished = [frame["call"] for frame in unanswered if frame["type"] == "command.result"]
        checkpoint = FINISHED.join([self._view.checkpoint, *finished])
        if self._loading:
            checkpoint = self._loading.frame.get("checkpoint", "")
        return write_saved(checkpoint, [*unanswered, *self._facts.unsent()])

    @property
    def _play(self) -> str | None:
        return self._loading.frame["id"] if self._loading else self._view.play

    def subscribe(self, listener: Callable[[Shape], object]) -> Callable[[], None]:
        """Calls `listener` with each frame, after it has been applied. Returns the function that stops this."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    async def until(self, condition: Callable[[], T | None]) -> T:
        """Waits for `condition()` to be true, trying now and after each frame, and returns its value."""
        if value := condition():
            return value
        if self._ended:
            raise self._ended
        waiter: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiters[waiter] = condition
        try:
            return await waiter
        finally:
            del self._waiters[waiter]

    async def request(self, frame: Mapping[str, Any] | Shape) -> Ok:
        """Sends any request, with a random `id` if it has none, and again after a reconnect until it is answered."""
        if self._ended:
            raise self._ended
        fields = frame.model_dump() if isinstance(frame, Shape) else dict(frame)
        future: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()

        def done(answer: Answer) -> None:
            if self._loading is pending:
                self._loading = None
            if fields.get("type") in ("generate", "suggest") and pending.frame["play"] not in (None, self._play):
                answer = BridgeError("cancelled", "The slot was rewound before the answer came.")
            if fields.get("transient") and isinstance(answer, Ok):
                given = {key: value for key, value in fields.items() if value is not None and key != "id"}
                self._transient.setdefault(fields["contact"], {}).update(copy.deepcopy(given))
            if not future.done():
                future.set_result(answer)

        unsent: list[dict[str, Any]] = []
        if fields.get("type") == "checkpoint.load" and isinstance(fields.get("checkpoint"), str):
            fields["checkpoint"], unsent = read_saved(fields["checkpoint"])
        pending = self._pending(fields, done)
        if fields.get("type") in ("checkpoint.load", "slot.delete"):
            self._loading = pending
            self._leave_play()
            self._outbox.drop_unsent()
        elif fields.get("type") == "pause":
            self._paused = fields.get("paused") is True
        self._facts.flush()
        if fields.get("type") == "state.set":
            self._facts.forget()
        self._outbox.put(pending)
        self._send_again(unsent)
        if isinstance(answer := await future, BridgeError):
            raise answer
        return answer

    def _pending(self, fields: dict[str, Any], done: Callable[[Answer], None]) -> Pending:
        # The id comes first, where the bridge finds it even in a frame that it cannot read.
        fields = {"id": None, **fields} | {"id": fields.get("id") or new_id(), "play": fields.get("play") or self._play}
        return Pending(fields, wire.encode(fields, self._binary), done)

    def _send_result(self, result: dict[str, Any]) -> None:
        def done(answer: Answer) -> None:
            if isinstance(answer, BridgeError) and answer.code in ("frame_too_large", "too_deep", "bad_frame"):
                # The command did run. Reporting that without the value is better than a timeout and an unknown
                # outcome.
                log.warning("A command's result is sent without its value: %s", answer.message)
                bare = {key: result[key] for key in ("type", "call", "ok")}
                self._outbox.put(self._pending(bare, lambda _: None))

        self._facts.flush()
        try:
            self._outbox.put(self._pending(result, done))
        except BridgeError as error:
            done(error)

    def _tell_open_thread(self) -> None:
        if self._open_thread is not None and not self._ended:  # It is only a hint, so a refusal is ignored.
            self._outbox.put(self._pending({"type": "thread.open", "contact": self._open_thread}, lambda _: None))

    def _send_again(self, unsent: list[dict[str, Any]]) -> None:
        for frame in unsent:
            self._outbox.put(self._pending(frame, lambda _: None))

    def _leave_play(self) -> None:
        self._calls.abandon()
        self._facts.drop(BridgeError("abandoned", "The game was loaded before this state.set was sent."))

    def _ask_for_snapshot(self) -> None:
        self._wants_snapshot = True
        self._link.drop()

    async def _hello(self) -> dict[str, Any]:
        try:
            token = self._token() if callable(self._token) else self._token
            token = await token if inspect.isawaitable(token) else token
        except Exception as error:
            # The network fault that dropped the link has probably cut off the sign-in service too, so try again.
            raise BridgeError("no_token", f"The token function raised {type(error).__name__}.", retry=True) from error
        hello = {
            **self._greeting,
            "token": token,
            # These are always sent, because a restarted bridge has forgotten them.
            "commands": self._calls.specs(),
            "paused": self._paused,
        }
        if self._view.epoch is None:
            hello["checkpoint"] = self._first_checkpoint
        elif not self._wants_snapshot:
            hello["resume"] = {"epoch": self._view.epoch, "seq": self._view.seq}
        return hello

    def _receive(self, frame: Shape) -> None:
        play = self._play
        self._view.apply(frame)
        if isinstance(frame, Welcome) and frame.max_frame_bytes:
            self._outbox.max_frame_bytes = frame.max_frame_bytes
        match frame:
            case Ok() | Error():
                self._outbox.answer(frame)
            case Welcome(resumed=False):  # The bridge may have restarted, and other requests may name these contacts.
                for fields in reversed(self._transient.values()):
                    self._outbox.put(self._pending(fields, lambda _: None), first=True)
                self._tell_open_thread()
            case Snapshot():
                self._wants_snapshot = False
                self._facts.invalidate()
                if frame.reason == "load" and play not in (None, self._play):  # Another client has loaded the game.
                    self._leave_play()
            case Checkpoint() | TurnStart() | TurnEnd():
                self._facts.checkpoint_moved()
            case CommandCall():
                self._calls.receive(frame, in_play=frame.play == play)
        for listener in list(self._listeners):
            try:
                listener(frame)
            except Exception:
                log.exception("A frame listener raised")
        self._wake()

    def _wake(self) -> None:
        self._facts.follow(connected=self.connected, in_turn=bool(self._view.turns))
        for waiter, condition in list(self._waiters.items()):
            try:
                if not waiter.done() and (value := condition()):
                    waiter.set_result(value)
            except Exception as error:
                waiter.set_exception(error)

    async def _run(self) -> None:
        try:
            await self._link.run()
        except Exception as error:
            self._end(error)

    def _end(self, error: Exception) -> None:
        self._ended = self._ended or error
        failure = error if isinstance(error, BridgeError) else BridgeError("closed", f"Stopped by {error!r}.")
        self._facts.drop(failure)
        self._outbox.fail(failure)
        for waiter in self._waiters:
            if not waiter.done():
                waiter.set_exception(error)
