"""The interactive console. Finished lines scroll up, and the streaming reply is drawn above an open prompt."""

import asyncio
import contextlib
import secrets
from collections.abc import Coroutine, Iterator
from typing import Any

from prompt_toolkit import PromptSession, print_formatted_text
from prompt_toolkit.application import in_terminal
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import FormattedText
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.patch_stdout import patch_stdout
from prompt_toolkit.utils import get_cwidth

from bridge.cli.terminal.lines import Line, error_line, safe
from bridge.cli.terminal.slash import SlashCommands, as_message, is_command, split
from bridge.cli.terminal.tablet import Tablet
from bridge.commands.values import spell_call
from bridge.errors import BridgeError
from bridge.protocol.pushes import Checkpoint, Snapshot, TurnEnd, TurnStart
from bridge.protocol.shapes import Shape
from bridge.storage.terms import folded

TEXT_STYLES = {"good": "ansigreen", "bad": "ansiyellow", "error": "ansired", "quiet": "dim"}
SPEAKER_STYLES = {"player": "bold", "ai": "bold ansicyan"}


class ScreenConsole:
    def __init__(self, tablet: Tablet) -> None:
        self._tablet, self._client, self._words = tablet, tablet.client, tablet.words
        self._slash = SlashCommands(tablet, self)
        self._typed: asyncio.Queue[str | None] = asyncio.Queue()
        self._question: str | None = None
        self._hidden = False
        self._waiting: dict[str, str] = {}
        self._unprinted: list[Line] = []
        self._session: PromptSession[None] = PromptSession(
            self._live,
            completer=_Completer(self._slash),
            complete_while_typing=Condition(lambda: is_command(self._session.default_buffer.text)),
            is_password=Condition(lambda: self._hidden),
            key_bindings=self._keys(),
            erase_when_done=True,
        )
        # One redraw for each token of a fast model would take longer than the reply.
        self._session.app.min_redraw_interval = 0.03

    def show(self, *lines: Line) -> None:
        if lines and not self._unprinted and self._session.app.is_running:
            self._session.app.create_background_task(self._print_above_prompt())
        self._unprinted += lines

    async def question(self, prompt: str, *, hidden: bool = False) -> str | None:
        self._question, self._hidden = prompt, hidden
        self._session.app.invalidate()
        try:
            answer = await self._typed.get()
        finally:
            self._question, self._hidden = None, False
        self.show(Line("player", "" if hidden else answer or "", prompt))
        return answer

    async def run(self, greeting: list[Line]) -> int:
        self._tablet.follow_story()
        self.show(*greeting, *self._tablet.recent())
        self._print()
        self._client.subscribe(self._on_frame)

        def start() -> None:
            self._print()
            self._background(self._work())
            self._background(self._follow_link())
            self._background(self._tablet.mark_read())

        try:
            with patch_stdout(), contextlib.suppress(EOFError, KeyboardInterrupt):
                await self._session.prompt_async(pre_run=start)
        finally:
            self._print()
        return 0

    def _background(self, job: Coroutine[Any, Any, object]) -> None:
        async def guarded() -> None:
            try:
                await job
            except Exception as error:
                if not self._session.app.is_done:
                    self._session.app.exit(exception=error)

        self._session.app.create_background_task(guarded())

    async def _print_above_prompt(self) -> None:
        async with in_terminal():
            self._print()

    def _print(self) -> None:
        lines, self._unprinted = self._unprinted, []
        if lines:
            print_formatted_text(_styled(lines), end="", output=self._session.output)

    def _on_frame(self, frame: Shape) -> None:
        if isinstance(frame, TurnStart | TurnEnd):
            self._waiting.pop(frame.request, None)
        elif isinstance(frame, Snapshot):
            self._waiting = {turn.request: turn.text for turn in frame.turns if turn.status == "waiting" and turn.text}
        self.show(*self._tablet.new_lines(frame))
        # Words that are half typed stay with the contact they were meant for.
        moved = not self._session.default_buffer.text and self._tablet.follow_story()
        if moved or (isinstance(frame, Snapshot | Checkpoint | TurnEnd) and frame.unread):
            self._background(self._tablet.mark_read())
        self._session.app.invalidate()

    async def _follow_link(self) -> None:
        while True:
            await self._client.until(lambda: not self._client.connected)
            self._session.app.invalidate()
            await self._client.until(lambda: self._client.connected)

    async def _work(self) -> None:
        while not self._slash.quitting:
            if line := (await self._typed.get() or "").strip():
                await self._showing_errors(self._handle_line(line))
        self._session.app.exit()

    async def _showing_errors(self, job: Coroutine[Any, Any, object]) -> None:
        try:
            await job
        except BridgeError as error:
            self.show(error_line(error))

    async def _handle_line(self, line: str) -> None:
        if is_command(line):
            self.show(Line("player", "/key" if split(line)[0] == "key" else line, "> "))
            await self._slash.run(line)
            self._background(self._tablet.mark_read())  # It may have opened another thread.
        elif part := self._tablet.to_confirm():
            if (allow := self._words.allows(line)) is None:
                return self.show(Line("bad", self._words("yes_or_no")))
            await self._client.confirm(part.call, allow)
        elif self._tablet.story.picks(line, self._tablet.contact):
            self._background(self._showing_errors(self._choose(line)))
        else:
            # This is not awaited, because /quit must still work while the link is down.
            self._background(self._showing_errors(self._say(as_message(line))))

    async def _choose(self, number: str) -> None:
        try:
            await self._tablet.choose(number)
        except BridgeError as error:
            if error.code not in ("choice_closed", "no_choices"):  # The number was sent twice.
                raise

    def _story_lines(self) -> list[Line]:
        story, name = self._tablet.story, self._tablet.name
        if typists := story.typists():
            return [Line("quiet", self._words("isTyping", name=name(each))) for each in typists]
        if choices := story.lines():
            return [*choices, Line("quiet", self._words("pick"))]
        return [Line("quiet", self._words("locked"))] if story.is_locked(self._tablet.contact) else []

    async def _say(self, text: str) -> None:
        request = secrets.token_hex(12)
        self._waiting[request] = text
        self._session.app.invalidate()
        try:
            await self._client.request({"type": "say", "id": request, "text": text, "contact": self._tablet.contact})
        except BridgeError:
            self._waiting.pop(request, None)
            raise

    def _live(self) -> FormattedText:
        streaming = (bubble for bubble in self._client.bubbles if bubble.status == "streaming")
        lines = [line for bubble in streaming for line in self._tablet.lines(bubble)]
        lines += self._tablet.model_status() if self._client.connected else [Line("bad", self._words("offline"))]
        if self._client.connected and self._tablet.turns():
            lines.append(Line("quiet", self._words("busy")))
        lines += self._tablet.waiting_elsewhere()
        lines += [Line("quiet", self._words("waiting", text=text)) for text in self._waiting.values()]
        lines += self._story_lines()
        plain = f"{self._tablet.name(self._tablet.contact)}> " if self._tablet.story.is_known else "> "
        part = self._tablet.to_confirm()
        prompt = self._question or (self._words("allow", call=spell_call(part.name, part.args)) if part else plain)
        rows, columns = self._session.output.get_size()
        return FormattedText([*_last_rows(_styled(lines), max(rows - 4, 1), columns), ("bold", safe(prompt))])

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()

        @keys.add("enter")
        def submit(event: KeyPressEvent) -> None:
            line = event.current_buffer.text
            secret = self._hidden or (is_command(line.strip()) and split(line.strip())[0] == "key")
            event.current_buffer.reset(append_to_history=not secret)
            self._typed.put_nowait(line)

        @keys.add("c-c")
        @keys.add("<sigint>")
        def interrupt(event: KeyPressEvent) -> None:
            if self._question is not None:
                event.current_buffer.reset()
                self._typed.put_nowait(None)
            elif self._tablet.turns() and self._client.connected:
                self._background(self._showing_errors(self._client.cancel(contact=self._tablet.contact)))
            elif event.current_buffer.text:
                event.current_buffer.reset()
            else:
                event.app.exit()

        return keys


class _Completer(Completer):
    def __init__(self, slash: SlashCommands) -> None:
        self._slash = slash

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor
        if not is_command(typed):
            return
        name, argument = split(typed)
        if not argument and not typed[-1].isspace():
            for each in self._slash.commands:
                if each.startswith(name):
                    yield Completion(f"/{each}", -len(typed), display_meta=self._slash.describe(each)[1])
            return
        with contextlib.suppress(BridgeError):  # The command itself will report it.
            for choice in self._slash.choices(name):
                if folded(choice).startswith(folded(argument)):
                    yield Completion(choice, -len(argument), display=safe(choice))


def _styled(lines: list[Line]) -> FormattedText:
    fragments = FormattedText()
    for line in lines:
        speaker, text = line.safe()
        fragments += [(SPEAKER_STYLES.get(line.tone, ""), speaker), (TEXT_STYLES.get(line.tone, ""), text), ("", "\n")]
    return fragments


def _last_rows(fragments: FormattedText, count: int, columns: int) -> list[tuple[str, str]]:
    """Wraps the text and returns its last rows, since a reply taller than the window would push the prompt out."""
    rows: list[list[tuple[str, str]]] = [[]]
    width = 0
    for style, text, *_ in fragments:
        for char in text:
            if char == "\n" or width + get_cwidth(char) >= columns:
                rows[-1].append(("", "\n"))
                rows.append([])
                width = 0
            if char != "\n":
                rows[-1].append((style, char))
                width += get_cwidth(char)
    return [fragment for row in rows[-count - 1 :] for fragment in row]
