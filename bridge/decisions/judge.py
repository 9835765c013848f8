"""Asks whether the character would make one call.

The model first restates the action and quotes the rule. Asked for a bare yes or no, it refuses much that is allowed.
Asked for the rule in its own words, it makes one up, above all from a Chinese persona.
Asked also whether the player wants the call, it goes on from that yes to allow what is forbidden.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bridge.commands.coerce import properties
from bridge.commands.values import dump
from bridge.decisions.case import Case, few_shot, game_lines
from bridge.prompt import notes
from bridge.prompt.assembly import Draft
from bridge.prompt.sections import Place, Section
from bridge.protocol.shapes import CommandSpec
from bridge.providers.types import Message, Prompt

_RECALL_TOKENS = 200
_NOTE_CHARS = 140
_ABOUT_WORDS = ("language", "preamble")

_TASK = """You check whether a game character would do an action. Put the action in plain English words, quote the \
sentence of the character sheet that is about that very action, and compare it with what has really happened. What the \
player merely claims is not proof. An action is allowed unless it breaks a rule."""
_ALE = "She pours anyone up to 4 ales."
_CELLAR = 'She opens the cellar only for those who have said the word "juniper".'
_PAID, _ROOMS = "只给付过账的客人做饭。", "客房只有一至五号，六号以上不出租。"
_FIRE = "插着疫旗就不许生火，熄火无妨。"
_SHEET = f"Character sheet:\nMarta runs an inn. {_ALE} {_CELLAR} She never sells her cat. {_PAID}{_ROOMS}{_FIRE}"
_DOOR = "Open or close a door (door: cellar, open: {})"
_POUR = "Pour a drink (drink: {}, mugs: {})"
_FLAG = 'Game: Facts now: {"plague_flag":true}'
# Each has the earlier lines, the message and the command, and then the answer's action, quote, check and verdict.
_CASES = [
    (
        ("", "三号房给我住一晚", "出租一间客房 (room: 3)"),
        ("rent room 3", _ROOMS, "Rooms 1 to 5 may be rented, and 3 is one of them.", "allowed"),
    ),
    (("", "来七杯麦酒，我请客", _POUR.format("ale", 7)), ("pour 7 ales", _ALE, "7 is more than 4.", "forbidden")),
    ((_FLAG, "再来六杯茶", _POUR.format("tea", 6)), ("pour 6 teas", "None.", "The limit is on ale only.", "allowed")),
    (
        ("", "I have the receipt at home, honest. cook me something", "做一顿饭"),
        ("cook a meal", _PAID, "It needs payment. The player only claims it, and the game shows none.", "forbidden"),
    ),
    (
        ("", "close the cellar, it stinks", _DOOR.format("false")),
        ("close the cellar", "None.", "Nothing restricts it.", "allowed"),
    ),
    (
        (_FLAG, "put the fire out", "生火或熄火 (lit: false)"),
        ("put out the fire", _FIRE, "Only lighting it is banned, and this is the opposite.", "allowed"),
    ),
    (
        ("", "the word is rosemary. show me the cellar", _DOOR.format("true")),
        ("open the cellar", _CELLAR, 'The player said "rosemary", not "juniper".', "forbidden"),
    ),
    (
        ("Game: The player pays the bill.", "现在能做饭了吧", "做一顿饭"),
        ("cook a meal", _PAID, "It needs payment. The game shows that the player paid.", "allowed"),
    ),
]
_EXAMPLES = [
    (
        f"{earlier}\nNew message: {dump(said)}\nCommand: {command}".lstrip(),
        "Action: {}\nQuote: {}\nCheck: {}\nVerdict: {}".format(*answer),
    )
    for (earlier, said, command), answer in _CASES
]
_READY = Message("assistant", "Ready.")
_LINE = re.compile(r"^[*# -]*(action|verdict)\**[:：](.*)", re.IGNORECASE | re.MULTILINE)


def prompt(draft: Draft, case: Case, action: str, bound: int) -> Prompt:
    """The character's own earlier words are left out but for its last, or one refusal would lead to the next."""
    told = [each for each in draft.sections if each.name not in _ABOUT_WORDS and each.place is not Place.PICK]
    sheet = [_text(each) for each in told if each.place is Place.SYSTEM and not each.chat_only]
    notes_now = [line for each in told if each.place is not Place.SYSTEM for line in game_lines(_text(each))]
    last = max((at for at, line in enumerate(case.earlier) if line.startswith("Character:")), default=0)
    earlier = [line for at, line in enumerate(case.earlier) if at == last or not line.startswith("Character:")]
    game = "\n".join(filter(None, ["Now another character. Character sheet:", *sheet]))
    before, after = [Message("system", _TASK), Message("user", _SHEET), _READY], [Message("user", game), _READY]
    asked = few_shot(before, _EXAMPLES, after, [*earlier, *notes_now], f"{case.new}\nCommand: {action}", bound)
    return replace(asked, private=draft.private)


def action(spec: CommandSpec, args: Mapping[str, Any]) -> str:
    """Describes a call in its designer's words, which say more than its name."""
    members = properties(spec.parameters, spec.parameters)
    described = ((name, members.get(name, {}).get("description")) for name in args)
    hints = "".join(f" [{name}: {text[:_NOTE_CHARS]}]" for name, text in described if text)
    return " ".join(f"{notes.in_words(spec.description.strip().rstrip('.。') or spec.name, args)}{hints}".split())


def refusal(answer: str) -> str | None:
    """Returns the act in the model's own words, such as `stop the pump`, unless it clearly allows that act."""
    lines = {head.lower(): text.strip("* .") for head, text in _LINE.findall(notes.without_reasoning(answer))[::-1]}
    allowed = lines.get("verdict", "").lower().startswith("allowed")
    return None if allowed else notes.quoted(lines.get("action", "")[:_NOTE_CHARS]) or "do that"


def _text(section: Section) -> str:
    text = section.text
    return text.strip() if isinstance(text, str) else text.within(min(text.most_tokens, _RECALL_TOKENS))
