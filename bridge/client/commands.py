"""Runs the game's commands, and remembers their calls so that each runs only once."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from pydantic import ConfigDict, Field
from pydantic_core import to_jsonable_python

from bridge.protocol.pushes import CommandCall
from bridge.protocol.shapes import CommandSpec

log = logging.getLogger("bridge.client")

REMEMBERED_CALLS = 4096


class GameCommand(CommandSpec):
    """A command's description and the function that runs it."""

    # A misspelt rule (`max_use=1`) would otherwise be dropped, and the command run without it.
    model_config = ConfigDict(extra="forbid")

    handler: Callable[..., Any] = Field(exclude=True)
    """A sync or async function that gets the arguments by name, on the event loop. It returns a value or
    a `Result`.
    """


@dataclass(frozen=True)
class Result:
    """What a handler returns to fail a call (`error`), or to say how it is remembered (`memory_text`)."""

    value: Any = None
    error: str | None = None
    memory_text: str | None = None


class Calls:
    def __init__(self, commands: Iterable[GameCommand], send: Callable[[dict[str, Any]], None]) -> None:
        self.register(commands)
        self._send = send
        self._running: dict[str, asyncio.Task[None]] = {}
        self._answers: dict[str, dict[str, Any] | None] = {}

    def register(self, commands: Iterable[GameCommand]) -> None:
        self.commands = {command.name: command for command in commands}

    def specs(self) -> list[dict[str, Any]]:
        return [command.model_dump(exclude_defaults=True) for command in self.commands.values()]

    def receive(self, call: CommandCall, *, in_play: bool) -> None:
        """Starts a new call, or answers a repeat from memory."""
        if call.call in self._answers:
            if answer := self._answers[call.call]:
                self._send(answer)
            return
        self._answers[call.call] = None
        if len(self._answers) > REMEMBERED_CALLS:
            del self._answers[next(iter(self._answers))]
        if not in_play:
            return self.answer(call.call, Result(error="The game was loading."))
        # Sync handlers get a task too, or they would overtake an async one that was called before them.
        self._running[call.call] = asyncio.create_task(self._run(call))

    def answer(self, call: str, result: Result) -> None:
        answer = self._answers[call] = {
            "type": "command.result",
            "call": call,
            "ok": result.error is None,
            "value": _plain(result.value),
            "error": result.error,
            "memory_text": result.memory_text,
        }
        self._send(answer)

    def abandon(self) -> list[asyncio.Task[None]]:
        """Cancels the running handlers, which would otherwise change a world that has since been loaded."""
        # A handler may itself be what loads the game.
        tasks = [task for task in self._running.values() if task is not asyncio.current_task()]
        self._running.clear()
        for task in tasks:
            task.cancel()
        return tasks

    async def _run(self, call: CommandCall) -> None:
        try:
            result = await self._handle(call)
        finally:
            wanted = self._running.pop(call.call, None) is not None
        if wanted:
            self.answer(call.call, result)

    async def _handle(self, call: CommandCall) -> Result:
        command = self.commands.get(call.name)
        if command is None:
            return Result(error=f"{call.name} is not available here.")
        try:
            value = command.handler(**call.args)
            if inspect.isawaitable(value):
                value = await value
        except Exception:
            # The exception's own words may hold a path or a spoiler, so they stay in the game's log.
            log.exception("The handler of %s raised", call.name)
            return Result(error=f"{call.name} failed in the game.")
        return value if isinstance(value, Result) else Result(value)


def _plain(value: Any) -> Any:
    try:
        return to_jsonable_python(value, fallback=str)
    except ValueError:
        log.exception("A command's value cannot be sent; the call is answered without it")
        return None
