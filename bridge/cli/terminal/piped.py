"""The console for a pipe or a file: one message a line, each answered in plain text before the next is read."""

import asyncio
import io
import os
import sys
from collections.abc import Awaitable, Iterator
from typing import TypeVar

from bridge.cli.terminal import rest
from bridge.cli.terminal.lines import Line, error_line
from bridge.cli.terminal.slash import SlashCommands, as_message, is_command
from bridge.cli.terminal.tablet import Tablet
from bridge.client import Choices
from bridge.commands.values import spell_call
from bridge.config.text import encoding_of
from bridge.engine.slot import Slot
from bridge.errors import BridgeError
from bridge.packs.invoke import Crash, invoke
from bridge.protocol.pushes import BubbleAdd, Ok, Snapshot, TurnEnd, TurnStart
from bridge.protocol.shapes import Shape

RECONNECT_TIMEOUT_S = 20
ANSWERED = ("done", "truncated")

T = TypeVar("T")


class PipedConsole:
    def __init__(self, tablet: Tablet, own: Slot | None) -> None:
        """`own` is the slot, if its bridge runs in this process."""
        self._tablet, self._client = tablet, tablet.client
        self._own = own
        self._offered: Choices | None = None
        self._said = ""
        self._input = _read_lines(sys.stdin.fileno()) if sys.stdin else iter(())
        self._reading: asyncio.Future[str | None] | None = None
        self._unread: list[str] = []
        self._own_turns: set[str] = set()
        self._ends: dict[str, str] = {}
        self._snapshots = 0
        self._failed = False
        self._reader_left = False

    def show(self, *lines: Line) -> None:
        try:
            for line in lines:
                print(*line.safe(), sep="", file=sys.stderr if line.tone == "error" else sys.stdout, flush=True)
        except BrokenPipeError:
            # The reader has left, as `| head` does. Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            self._reader_left = True

    async def question(self, prompt: str, *, hidden: bool = False) -> str | None:
        self.show(Line("quiet", prompt.rstrip()))
        return await self._next_line()

    async def run(self, greeting: list[Line]) -> int:
        self.show(*(line._replace(tone="error") for line in greeting))
        recent = self._tablet.recent()
        if self._tablet.story.is_known:  # It may have begun already.
            self.show(*recent)
            self._show_choices()
        self._client.subscribe(self._on_frame)
        tasks = [asyncio.create_task(self._work()), asyncio.create_task(self._give_up_when_gone())]
        try:
            await next(asyncio.as_completed(tasks))
        finally:
            for task in tasks:
                task.cancel()
        return int(self._failed)

    async def _work(self) -> None:
        slash = SlashCommands(self._tablet, self)
        while not (slash.quitting or self._reader_left):
            await self._wait_for_story()
            if (line := await self._next_line()) is None:
                return
            try:
                if is_command(line := line.strip()):
                    if (ok := await slash.run(line)) and ok.turn:
                        await self._wait_for_turn(self._status_of(ok.turn))
                elif self._tablet.story.picks(line, self._tablet.contact):
                    await self._tablet.choose(line)
                elif line:
                    await self._wait_for_turn(self._ask(as_message(line)))
            except BridgeError as error:
                self._failed = True
                self.show(error_line(error))

    def _on_frame(self, frame: Shape) -> None:
        # A story's command may need the player's leave too, and a bridge of our own has no other player.
        if isinstance(frame, Ok | TurnStart) and frame.turn and (self._own or isinstance(frame, Ok)):
            self._own_turns.add(frame.turn)
        elif isinstance(frame, TurnEnd):
            self._ends[frame.turn] = frame.status
        elif isinstance(frame, Snapshot):
            self._snapshots += 1
        self.show(*self._tablet.new_lines(frame, from_player=False))
        # What the player typed is not repeated, but a choice or a line that the story gave them is new.
        is_players = isinstance(frame, BubbleAdd) and frame.bubble.role == "player" and self._tablet.story.is_known
        if isinstance(frame, BubbleAdd) and is_players and frame.bubble.text != self._said:
            self.show(*self._tablet.lines(frame.bubble))
        self._show_choices()

    def _show_choices(self) -> None:
        if self._offered != (choices := self._client.choices):
            self._offered = choices
            self.show(*self._tablet.story.lines())

    async def _wait_for_story(self) -> None:
        tablet = self._tablet
        if self._own is None:
            await rest.joined_story(self._client, tablet.story)
        elif tablet.story.is_known:
            await self._confirming(rest.own_story(self._client, self._own))
        if tablet.follow_story() and not tablet.story.is_locked(tablet.contact):
            self.show(Line("quiet", tablet.words("now_talking", name=tablet.name(tablet.contact))))

    async def _ask(self, text: str) -> str:
        self._said = text
        try:
            return (await self._client.ask(text, contact=self._tablet.contact)).status
        finally:
            self._said = ""

    async def _status_of(self, turn: str) -> str:
        snapshots = self._snapshots

        def missed() -> bool:
            return self._snapshots > snapshots and all(each.turn != turn for each in self._client.turns)

        await self._client.until(lambda: turn in self._ends or missed())
        return self._ends.get(turn, "cancelled")

    async def _wait_for_turn(self, status: Awaitable[str]) -> None:
        self._failed |= await self._confirming(status) not in ANSWERED
        await self._tablet.mark_read()

    async def _confirming(self, job: Awaitable[T]) -> T:
        confirming = asyncio.create_task(self._confirm())
        try:
            return await job
        finally:
            confirming.cancel()
            await asyncio.gather(confirming, return_exceptions=True)

    async def _confirm(self) -> None:
        def ours() -> bool:  # Another client's turn is for its own player to confirm.
            return any(each.turn in self._own_turns and each.status == "running" for each in self._client.turns)

        answered: set[str] = set()
        while True:
            part = await self._client.until(
                lambda: part if ours() and (part := self._tablet.to_confirm()) and part.call not in answered else None
            )
            answered.add(part.call)
            try:
                line = await self.question(self._tablet.words("allow", call=spell_call(part.name, part.args)))
            except BridgeError:  # Decline the call, or the turn would wait for ever. The next read reports the fault.
                line = None
            allow = self._tablet.words.allows(line or "")
            if allow is None and line:
                # The line is no answer, so the call is declined and the line is kept as the next message.
                self._unread.append(line)
            await self._client.confirm(part.call, bool(allow))

    async def _give_up_when_gone(self) -> None:
        while True:
            await self._client.until(lambda: not self._client.connected)
            try:
                await asyncio.wait_for(self._client.until(lambda: self._client.connected), RECONNECT_TIMEOUT_S)
            except TimeoutError:
                raise BridgeError("unreachable", self._tablet.words("gone", n=RECONNECT_TIMEOUT_S)) from None

    async def _next_line(self) -> str | None:
        if self._unread:
            return self._unread.pop()
        # `invoke`, unlike `asyncio.to_thread`, does not hold up the exit while it waits for input.
        self._reading = self._reading or asyncio.create_task(invoke(next, self._input, None))
        try:
            # The read is shielded, so its line is kept for the next reader if another client answers first.
            line = await asyncio.shield(self._reading)
        except Crash as crash:
            raise BridgeError("bad_input", f"The input cannot be read: {crash.__cause__}. Save it as UTF-8.") from None
        self._reading = None
        return line


def _read_lines(descriptor: int) -> Iterator[str]:
    """Yields each line as it arrives. The encoding is that of the first bytes to arrive."""
    with open(descriptor, "rb", buffering=1 << 16, closefd=False) as data:
        assert isinstance(data, io.BufferedReader)
        yield from (line.removesuffix("\n") for line in io.TextIOWrapper(data, encoding_of(data.peek())))
