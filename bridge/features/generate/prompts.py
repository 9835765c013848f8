"""The requests for an answer outside the conversation.

The conversation is quoted as a transcript. Sent as chat messages, it would teach the model to go on chatting.
"""

import sys
from collections.abc import Sequence
from functools import partial

from bridge.commands.values import dump
from bridge.prompt import notes
from bridge.prompt.answers import KEY, AnswerSchema
from bridge.prompt.sections import Elastic, Place, Priority, Section
from bridge.providers.tokens import count_text
from bridge.providers.types import Message

PLAYER = "Player"

_LINE_CHARS = 600

_HEADING = "The chat so far:"
_FOR_THE_GAME = "You work inside a game. The game's program reads your answer, so give the answer alone."
_IN_CHARACTER = "The game now asks you something outside the chat. Answer it as yourself, with the answer alone."
_SUGGEST = "You suggest what the player of a game could type next in a chat with one of its characters."


def line(speaker: str, text: str) -> str:
    return f"{notes.quoted(' '.join(speaker.split()))}: {notes.quote(notes.shorten(text, _LINE_CHARS))}"


def transcript(lines: Sequence[str], tokens: int) -> str:
    """Returns as many of the last lines as fit."""
    kept: list[str] = []
    tokens -= count_text(_HEADING) + 1
    for each in reversed(lines):
        if (tokens := tokens - count_text(each) - 1) < 0:
            break
        kept.append(each)
    return "\n".join([_HEADING, *reversed(kept)]) if kept else ""


def for_the_game(task: str) -> list[Message]:
    return [Message("system", _FOR_THE_GAME), Message("user", task)]


def in_character(lines: Sequence[str], task: str) -> list[Section]:
    return [
        Section("outside the chat", _IN_CHARACTER, Place.SYSTEM),
        Section("transcript", Elastic(sys.maxsize, partial(transcript, lines)), Place.AFTER_HISTORY, Priority.RECALL),
        Section("task", f"\n{task}", Place.END),
    ]


def task(prompt: str, schema: AnswerSchema | None) -> str:
    """DeepSeek's JSON mode needs the word JSON in the request."""
    if schema is None:
        form = "Write only that text, in the language of the request, with no heading or comment."
        form = "只写出这段文字本身，不加标题和说明。" if notes.is_chinese(prompt) else form
    elif schema.wanted.keys() == {"enum"}:
        choices = ", ".join(map(dump, schema.wanted["enum"]))
        form = f'Reply in JSON as {{"{KEY}": …}}, where the answer is exactly one of: {choices}'
    else:
        form = f"Reply with one JSON object that fits this JSON Schema: {dump(schema.asked)}"
    return _paragraphs(notes.quoted(prompt), form)


def suggestions(name: str, chat: str, count: int, locale: str) -> list[Message]:
    if notes.is_chinese(chat.splitlines()[-1]) if chat else locale.lower().startswith("zh"):
        wish = f"替玩家写 {count} 句接下来对 {name} 说的中文：用玩家的口吻，每句不超过十五个字，意思各不相同。"
    else:
        language = "the language of the chat" if chat else f"the language of the locale {dump(locale[:16])}"
        wish = (
            f"Write {count} different messages that the player could send to {name} next, "
            f"in the player's own voice and in {language}, each under ten words."
        )
    form = f"Reply in JSON as {dump({'suggestions': ['…'] * count})}"
    return [Message("system", _SUGGEST), Message("user", _paragraphs(chat, f"{wish}\n{form}"))]


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
