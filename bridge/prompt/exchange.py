"""Renders one group of entries (a turn, an event or a post) as messages for one provider."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from bridge.commands.call import ToolCall
from bridge.commands.teaching import spell
from bridge.commands.values import dump
from bridge.config.model import CommandFormat
from bridge.prompt import notes
from bridge.providers.tokens import count_message
from bridge.providers.types import Message, Thought
from bridge.storage.kinds import kind_of
from bridge.storage.schema import Call, InThread, Post, Result, Step, Text, Verdict

_SENDERS = {"player": "The player", "ai": "You", "notice": "The game"}


@dataclass(frozen=True, slots=True)
class RenderOptions:
    """The options that decide how the history is rendered for a provider."""

    provider: str
    format: CommandFormat | None
    """The format in which it writes calls. With None it writes none, and is told only what came of them."""
    result_chars: int
    reasoning: bool
    """Whether earlier reasoning goes back to it."""
    tools: bool = True
    """Whether its own tool calls go back as tool calls."""
    fresh: bool = False
    """Whether this is the one turn in which `no_memory` results are shown."""
    text_chars: int | None = None
    """The most characters of a message, an event or a post."""

    def verdict(self, result: Verdict | None) -> str:
        return notes.verdict(result, self._chars(result))

    def report(self, name: str, args: dict[str, Any], result: Verdict | None) -> str:
        """Describes a call together with its result."""
        if self.format is None:
            return notes.deed(name, args, result, self._chars(result))
        return f"{notes.signature(name, args)}: {self.verdict(result)}"

    def _chars(self, result: Verdict | None) -> int:
        forgotten = result and result.get("no_memory") and (not self.fresh or _is_retold(result))
        return 0 if forgotten else self.result_chars


@dataclass(slots=True)
class Rendered:
    messages: list[Message]
    """The messages. A `system` one is a note from the game, which later joins the next user message."""
    tokens: int
    count: int
    """How many messages it makes, without notes at its end."""


@dataclass(slots=True)
class Exchange:
    group: str
    entries: list[InThread] = field(default_factory=list)
    withheld: bool = False
    aside: str = ""
    """Notes that follow the opening line, in the same message."""
    _cached: tuple[tuple[RenderOptions, int, bool], Rendered] | None = None

    @property
    def provider(self) -> str | None:
        return next((entry["provider"] for entry in reversed(self.entries) if entry["kind"] == "end"), None)

    def accepted_by(self, provider: str) -> bool:
        return any(entry["kind"] == "step" and entry["provider"] == provider for entry in self.entries)

    def render(self, options: RenderOptions) -> Rendered:
        key = (options, len(self.entries), self.withheld)
        if self._cached is None or self._cached[0] != key:
            messages = list(self._bare_results() if self.withheld else _messages(self.entries, options))
            if self.aside and not self.withheld:
                messages = _with_aside(messages, self.aside)
            count = len(joined(messages)) - bool(messages and messages[-1].role == "system")
            self._cached = key, Rendered(messages, sum(map(count_message, messages)), count)
        return self._cached[1]

    def _bare_results(self) -> Iterator[Message]:
        """Yields only the outcomes of a withheld exchange. Its words were filtered, but its commands did run."""
        for entry in self.entries:
            if (entry["kind"] == "result" or entry["kind"] == "did") and entry["status"] in ("ok", "unknown"):
                yield _note(f"{entry['name']}: {notes.verdict(entry, 0)}")


def joined(messages: list[Message]) -> list[Message]:
    """Puts notes into user messages. Many chat templates refuse a system message anywhere but first."""
    out: list[Message] = []
    waiting: list[str] = []
    for message in messages:
        if message.role == "system":
            waiting.append(message.content)
            continue
        if waiting and message.role == "user":
            message = Message("user", "\n".join([*waiting, message.content]))
        elif waiting:
            out.append(Message("user", "\n".join(waiting)))
        waiting = []
        out.append(message)
    return [*out, Message("user", "\n".join(waiting))] if waiting else out


def calling_response(entries: list[InThread]) -> slice:
    """Returns where the last response that made a call lies among a reply's entries."""
    call = max((at for at, entry in enumerate(entries) if entry["kind"] == "call" and "by" not in entry), default=0)
    steps = [-1, *(at for at, entry in enumerate(entries) if entry["kind"] == "step"), len(entries)]
    return slice(max(at for at in steps if at < call) + 1, min(at for at in steps if at >= call))


def without_untrue_words(entries: list[InThread]) -> list[InThread]:
    kept: list[InThread] = []
    for entry in entries:
        if entry["kind"] == "retract" and entry.get("untrue"):
            response = calling_response(kept)
            kept[response] = [each for each in kept[response] if each["kind"] != "text"]
        else:
            kept.append(entry)
    return kept


def _is_retold(result: Verdict) -> bool:
    return "retold" in result or "ran_at" in result


def _note(text: str) -> Message:
    return Message("system", notes.note(text))


def _with_aside(messages: list[Message], aside: str) -> list[Message]:
    at = next((at for at, message in enumerate(messages) if message.role != "system"), len(messages))
    if at < len(messages) and messages[at].role == "user":
        return [*messages[:at], Message("user", f"{messages[at].content}\n{notes.note(aside)}"), *messages[at + 1 :]]
    return [*messages[:at], _note(aside), *messages[at:]]


def _messages(entries: list[InThread], options: RenderOptions) -> Iterator[Message]:
    # The first result stands, so that a late one does not rewrite what a vendor has cached.
    results = {entry["call"]: entry for entry in reversed(entries) if entry["kind"] == "result"}
    steps = [entry for entry in entries if entry["kind"] == "step"]
    finished = any(entry["kind"] == "end" and entry["status"] == "done" for entry in entries)
    response: list[Text | Call] = []
    for entry in without_untrue_words(entries):
        match entry["kind"]:
            case "say":
                if attached := entry.get("attachment"):
                    yield _note(notes.attachment(_SENDERS["player"], attached))
                yield Message("user", notes.quoted(notes.abridge(entry["text"], options.text_chars)))
            case "event" if entry.get("once") and not (options.fresh and "request" in entry):
                yield from [_note(notes.UNPROMPTED)] if "request" in entry else []
            case "event" if entry["text"]:
                yield _note(notes.abridge(entry["text"], options.text_chars))
            case "post":
                yield from _post(entry | {"text": notes.abridge(entry["text"], options.text_chars)})
            case "did" if "by" not in entry:
                lead = "Already done earlier, and still true" if _is_retold(entry) else "Late result"
                yield _note(f"{lead}: {options.report(entry['name'], entry['args'], entry)}")
            case "text" if not entry.get("reasoning"):
                response.append(entry)
            case "call" if "by" not in entry and not _is_merged(entry["call"], results):
                response.append(entry)
            case "retract":
                response = [piece for piece in response if piece["kind"] == "call"]
            case "step":
                yield from _response(response, entry, results, options, last=finished and entry is steps[-1])
                response = []
            case _ if render := kind_of(entry).render:
                response.append(Text(kind="text", contact=entry["contact"], group=entry["group"], text=render(entry)))
    yield from _response(response, None, results, options, last=False)


def _is_merged(call: str, results: dict[str, Result]) -> bool:
    return call in results and results[call].get("merged", False)


def _post(entry: Post) -> Iterator[Message]:
    if entry["role"] == "notice" and entry["text"]:
        yield _note(f"Notice shown to the player: {entry['text']}")
    elif entry["role"] == "player" and entry["text"]:
        yield Message("user", notes.quoted(entry["text"]))
    elif entry["text"]:
        yield Message("assistant", entry["text"])
    if attached := entry.get("attachment"):
        yield _note(notes.attachment(_SENDERS[entry["role"]], attached))


def _response(
    pieces: list[Text | Call], step: Step | None, results: dict[str, Result], options: RenderOptions, *, last: bool
) -> Iterator[Message]:
    """Yields one response and the results of its calls.

    The words of a turn's `last` response are put after those results. Otherwise a result would join the player's next
    message, and a model would take the old request for unanswered and carry it out again.
    """
    own = step if step and step["provider"] == options.provider else None
    calls = [piece for piece in pieces if piece["kind"] == "call"]
    tools = _tool_calls(calls, own, results, options)
    as_tools = {call for call, _ in tools}
    others = [call for call in calls if call["call"] not in as_tools]
    words = "".join(piece["text"] for piece in pieces if piece["kind"] == "text").strip()
    before, after = ("", words) if last and (tools or others) else (words, "")
    written = [_written(call, options.format, own=bool(own)) for call in others if options.format]
    thought = None
    if own and (options.fresh or not own.get("private")):
        kept = own.get("reasoning", ""), own.get("encrypted"), own.get("extra", {})
        thought = Thought(own["provider"], own["model"], *kept, counted=options.reasoning)
    if (content := "\n".join(filter(None, (before, *written)))) or tools:
        yield Message("assistant", content, [tool for _, tool in tools], thought=thought)
    for call, tool in tools:
        yield Message("tool", options.verdict(results.get(call)), tool_call_id=tool.id)
    for other in others:
        yield _note(options.report(other["name"], other["args"], results.get(other["call"])))
    if after:
        yield Message("assistant", after)


def _tool_calls(
    calls: list[Call], own: Step | None, results: dict[str, Result], options: RenderOptions
) -> list[tuple[str, ToolCall]]:
    """Returns the provider's own tool calls, and those that it leaked as text, each with its id in the log."""
    if not (own and options.tools and options.format):
        return []
    made = [
        (tool["call"], ToolCall(tool["id"], tool["name"], tool["arguments"]))
        for tool in own.get("tools", [])
        if not _is_merged(tool["call"], results)
    ]
    leaked = [
        (call["call"], ToolCall(f"call_{call['call']}", call["name"], dump(call["args"])))
        for call in calls
        if options.format == "tool" and call["via"] == "markup" and call["call"] not in dict(made)
    ]
    return made + leaked


def _written(call: Call, format: CommandFormat, *, own: bool) -> str:
    """Returns a call as it is written in the text of an assistant message, or "" if it is not."""
    shown = (format != "tool" or (own and call["via"] == "tag")) and not call.get("unreadable")
    return spell(call["name"], call["args"], format) if shown else ""
