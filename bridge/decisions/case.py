"""Writes a turn as a case for a model to decide, after worked examples."""

from collections.abc import Sequence
from dataclasses import dataclass

from bridge.commands.schemas import Schema
from bridge.prompt import notes
from bridge.prompt.assembly import Draft, measure
from bridge.prompt.exchange import Exchange, RenderOptions
from bridge.providers.types import Message, Prompt

_LINE_CHARS = 300
_MESSAGE_CHARS = 2000
_AS_TEXT = RenderOptions("", None, _LINE_CHARS, reasoning=False)


@dataclass(frozen=True, slots=True)
class Case:
    earlier: list[str]
    """The lines of the conversation so far, each beginning with `Player:`, `Character:` or `Game:`."""
    new: str
    """The message or event that the character is to answer."""

    @classmethod
    def of(cls, draft: Draft) -> "Case":
        now = _messages(draft.current)
        opener = next((each for each in now if each.role == "user"), now[0] if now else Message("system", ""))
        earlier = [*(each for past in draft.past for each in _messages(past)), *(e for e in now if e is not opener)]
        text = notes.quote(notes.abridge(opener.content.replace(f"{notes.MARK} ", ""), _MESSAGE_CHARS))
        kind = "message" if opener.role == "user" else "event"
        return cls([line for each in earlier for line in _lines(each)], f"New {kind}: {text}")


def few_shot(
    before: list[Message],
    examples: Sequence[tuple[str, str]],
    after: list[Message],
    lines: Sequence[str],
    last: str,
    bound: int,
) -> Prompt:
    """Returns a prompt that ends with a case. To fit the bound, that loses its first `lines`, and then examples go."""
    shown = [each for case, answer in examples for each in (Message("user", case), Message("assistant", answer))]
    while True:
        start = [*before, *shown, *after]
        prompt = Prompt([*start, Message("user", "\n".join([*lines, last]))], constant=len(start), exact=True)
        if measure(prompt) <= bound or not (lines or shown):
            return prompt
        lines, shown = lines[1:], shown if lines else shown[:-2]


def closed_object(**members: Schema) -> Schema:
    return {"type": "object", "properties": members, "required": list(members), "additionalProperties": False}


def game_lines(text: str) -> list[str]:
    return [f"Game: {line.removeprefix(notes.MARK).strip()}" for line in text.splitlines()]


def _messages(exchange: Exchange) -> list[Message]:
    return exchange.render(_AS_TEXT).messages if exchange.entries else []


def _lines(message: Message) -> list[str]:
    if message.role == "system":
        return [notes.abridge(line, _LINE_CHARS) for line in game_lines(message.content)]
    who = "Player" if message.role == "user" else "Character"
    return [f"{who}: {notes.quote(notes.abridge(message.content, _LINE_CHARS))}"]
