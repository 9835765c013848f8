"""Fits sections and a conversation into one request. It is pure: it changes nothing, and waits for nothing."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field

from bridge.commands.registry import Registry
from bridge.commands.teaching import tool_schemas
from bridge.errors import BridgeError
from bridge.prompt.exchange import Exchange, joined
from bridge.prompt.history import current_turn, kept_turns
from bridge.prompt.sections import Elastic, Place, Priority, Section
from bridge.providers.base import Provider
from bridge.providers.tokens import REQUEST_OVERHEAD, count_message, count_tools
from bridge.providers.types import Message, Prompt

_SHARES = {Priority.SITUATION: 1, Priority.SUMMARY: 2, Priority.EXAMPLES: 6, Priority.RECALL: 3}
"""A section of each priority may take one part in so many of the room that is left."""
_LEAST_RESERVE = 90
"""Less room than this would not hold one quote, and is better spent on the conversation."""
_SHORT_MESSAGE = 60
_IN_CHAT = (Place.BEFORE_HISTORY, Place.AFTER_HISTORY, Place.NOW, Place.END)
NO_COMMANDS = Registry()


@dataclass(frozen=True, slots=True)
class Draft:
    """All that a request would hold if it had the room."""

    sections: Sequence[Section]
    commands: Registry = NO_COMMANDS
    past: list[Exchange] = field(default_factory=list)
    current: Exchange = field(default_factory=lambda: Exchange(""))

    @property
    def private(self) -> bool:
        return any(each.private and each.text for each in self.sections)

    def text_of(self, name: str) -> str:
        return next((each.text for each in self.sections if each.name == name and isinstance(each.text, str)), "")


@dataclass(slots=True)
class Request:
    prompt: Prompt
    sections: dict[Section, str]
    """The sections that it holds, with their texts."""
    tokens: int
    """The estimate, which errs on the high side."""
    half_room: int
    """A `most_room` that halves whatever this turn could do without."""
    next_room: int
    """The room that the next turn will have for its history, if the player's message is short."""
    dropped: list[Exchange]
    """The oldest exchanges, which no longer fit."""
    why: str
    """The name of the limit that they exceeded."""
    follows_cut: bool = False
    """Whether any exchange has left this context, now or earlier."""

    def text_at(self, place: Place) -> str:
        return _text_at(self.sections, place)


def fit(draft: Draft, provider: Provider, bound: int, most_room: int | None = None) -> Request:
    """Builds a request of at most `bound` tokens, of which at most `most_room` go to other than its required sections.

    Raises `context_too_long` if those sections and the current turn do not fit.
    """
    tools = tool_schemas(draft.commands) if provider.call_format == "tool" else []
    texts = {each: each.text for each in draft.sections if isinstance(each.text, str) and each.text}
    kept = {each: text for each, text in texts.items() if each.priority is Priority.REQUIRED}
    required = REQUEST_OVERHEAD + count_tools(tools) + sum(map(_tokens, kept.values()))
    bound = min(bound, required + (most_room or bound))
    now = current_turn(provider, draft.current, bound - required)
    if (room := bound - required - now.tokens) < 0:
        raise BridgeError(
            "context_too_long",
            f"The system prompt, commands and facts take about {required} tokens, and this turn about {now.tokens}; "
            f"together they pass {bound}. Shorten them, or raise providers.{provider.name}.max_context_tokens.",
        )

    reserved: list[tuple[Section, Elastic, int]] = []
    optional = (each for each in draft.sections if each.priority is not Priority.REQUIRED)
    for section in sorted(optional, key=lambda each: -each.priority):
        share = room // _SHARES[section.priority]
        if isinstance(elastic := section.text, Elastic):
            tokens = min(elastic.most_tokens, share) if share >= _LEAST_RESERVE else 0
            reserved.append((section, elastic, tokens))
            room -= tokens
        elif section in texts and _tokens(elastic) <= share:
            kept[section] = elastic
            room -= _tokens(elastic)

    after_note = any(each.place is Place.BEFORE_HISTORY for each in kept)
    history, why = kept_turns(provider, draft.past, room, after_note=after_note)
    spare = room - sum(each.tokens for each in history)
    for section, elastic, tokens in reserved:
        spare += tokens
        if text := elastic.within(min(elastic.most_tokens, spare - _tokens(" "))):
            kept[section] = text
            spare -= _tokens(text)

    kept = {each: kept[each] for each in draft.sections if each in kept}
    before, after, situation, end = (_note(kept, place) for place in _IN_CHAT)
    # A model that is reminded of something after its own reply only repeats that reply.
    turn = now.messages[:-1] if end and now.messages and now.messages[-1].role == "assistant" else now.messages
    chat = [*before, *(message for each in history for message in each.messages), *after, *situation, *turn, *end]
    messages = [Message("system", _text_at(kept, Place.SYSTEM)), *joined(chat)]
    prompt = Prompt(messages, tools, draft.commands.specs, private=draft.private)
    dropped, next_room = draft.past[: len(draft.past) - len(history)], room + max(now.tokens - _SHORT_MESSAGE, 0)
    half_room = (bound - spare - required + min(now.tokens, _SHORT_MESSAGE)) // 2
    return Request(prompt, kept, bound - spare, half_room, next_room, dropped, why)


def measure(prompt: Prompt) -> int:
    return REQUEST_OVERHEAD + count_tools(prompt.tools) + sum(map(count_message, prompt.messages))


def _text_at(sections: dict[Section, str], place: Place) -> str:
    gap = "\n\n" if place is Place.SYSTEM else "\n"
    return gap.join(text for section, text in sections.items() if section.place is place)


def _note(sections: dict[Section, str], place: Place) -> list[Message]:
    return [Message("system", text)] if (text := _text_at(sections, place)) else []


@functools.lru_cache(maxsize=256)
def _tokens(text: str) -> int:
    return count_message(Message("system", text))
