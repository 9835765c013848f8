"""Asks which calls a message is about, whatever the character would make of them.

The model first says what the message means, or it answers "don't open it" with the call that opens it. It then says
what is to be done, or it answers a question about the facts with some unrelated look-up. No example holds a call: a
small model copies the commands of a made-up game, and takes their place in the list for their meaning.
"""

import re
from dataclasses import replace
from typing import Any

from bridge.commands.call import Call
from bridge.commands.coerce import branches, properties
from bridge.commands.registry import Registry
from bridge.commands.schemas import Schema
from bridge.commands.teaching import tool_schemas
from bridge.commands.values import dump
from bridge.decisions.case import Case, closed_object, few_shot, game_lines
from bridge.prompt import notes
from bridge.prompt.answers import BadAnswer, json_in
from bridge.prompt.assembly import Draft
from bridge.prompt.sections import Place
from bridge.providers.types import Message, Prompt

_BACKGROUND_TOKENS = 120
"""The start of a persona often says what its ids mean. More of it would draw the model into the role."""
_TYPES = ["string", "number", "boolean", "object", "array", "null"]

_WANTS_NOTHING = re.compile(
    r"The player (?:thanks|says (?:thanks|not to|they don't))(?:(?! but | and )[^,;])*(?:, (?:as|since|because) .*)?"
)

_TALK = {
    "name": "just_talk",
    "description": "Reply in words only: for thanks, small talk, questions that no function answers, "
    "or when the player says not to do something.",
}
_TASK = """You choose the functions that a game character must call to serve the player's new message.

<tools>
{tools}
</tools>

Answer in JSON: {{"meaning": <what the new message means, in a few English words>, "character_should": <what the \
character should do for the player>, "calls": [{{"name": <function>, "arguments": <object>}}]}}. Make one call, unless \
the player asks for several things."""
_NOTHING = "do nothing"
_CASES = [
    ('New message: "thanks a lot"', "The player says thanks.", "accept the thanks"),
    ('New message: "先别关，我还要用"', "The player says not to turn it off.", _NOTHING),
    (
        'Game: Facts now: {"year":1402}\nNew message: "what year is it again"',
        "The player asks what year it is.",
        "answer from the facts: 1402",
    ),
    ('New event: "It has begun to snow."', "It is snowing.", "remark on it"),
    ('New message: "不用再送了，够多了"', "The player says not to send any more.", _NOTHING),
]
_EXAMPLES = [
    (case, dump({"meaning": meaning, "character_should": should, "calls": [{"name": _TALK["name"]}]}))
    for case, meaning, should in _CASES
]


def prompt(draft: Draft, case: Case, bound: int) -> Prompt:
    """Before the last exchange only the character's words are shown. A small model serves any request that it sees."""
    tools = "\n".join(map(dump, [*(each["function"] for each in tool_schemas(draft.commands)), _TALK]))
    task = [_TASK.format(tools=tools), *(str(each.text) for each in draft.sections if each.place is Place.PICK)]
    task.append(f"Background: {notes.quote(notes.clip(draft.text_of('persona'), _BACKGROUND_TOKENS))}")
    said = max((at for at, line in enumerate(case.earlier) if line.startswith("Player:")), default=0)
    lines = game_lines("\n".join(filter(None, map(draft.text_of, ("facts", "available")))))
    shown = [line for at, line in enumerate(case.earlier) if at >= said or line.startswith("Character:")]
    lines += ["Earlier, and dealt with:", *shown, ""] if shown else []
    start = [Message("system", "\n".join(filter(None, task)))]
    return replace(few_shot(start, _EXAMPLES, [], lines, case.new, bound), schema=_schema(draft.commands))


def read(answer: str, commands: Registry) -> list[Call]:
    """Returns the calls of an answer, apart from any to a command that does not exist.

    A small model may rightly begin with `just_talk`, or say that the player only thanks or forbids, and go on to
    write a call all the same.
    """
    try:
        said = json_in(answer)
        calls = [Call(str(each["name"]), "json", dict(each.get("arguments") or {})) for each in said["calls"]]
        only_talks = calls[0].name == _TALK["name"] or said.get("character_should") == _NOTHING
    except (BadAnswer, LookupError, TypeError, ValueError):
        return []
    if only_talks or _WANTS_NOTHING.fullmatch(str(said.get("meaning"))):
        return []
    return [call for call in calls if commands.successor(call.name)]


def _schema(commands: Registry) -> Schema:
    """It fixes names and types, but no values: a server that forces an allowed value turns door 42 into door 4."""
    calls = [closed_object(name={"const": one.name}, arguments=_arguments(one.parameters)) for one in commands.specs]
    calls.append(closed_object(name={"const": _TALK["name"]}))
    listed = {"type": "array", "minItems": 1, "items": {"anyOf": calls}}
    return closed_object(meaning={"type": "string"}, character_should={"type": "string"}, calls=listed)


def _arguments(root: Schema) -> Schema:
    def typed(member: Any) -> Schema:
        kinds = [each.get("type") for each in branches(member, root)]
        return {"type": list(dict.fromkeys(kinds)) if kinds and all(kinds) else _TYPES}

    members = {name: typed(member) for name, member in properties(root, root).items()}
    required = [name for name in root.get("required", ()) if name in members]
    is_open = bool(root.get("additionalProperties"))
    return closed_object(**members) | {"required": required, "additionalProperties": is_open}
