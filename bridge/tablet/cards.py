"""Works out how a call is drawn, so that no client has to: a chip's label, and the fields of a card."""

import re
from collections.abc import Callable
from typing import Any

import orjson

from bridge.protocol.outgoing import Card, CardRow, CommandPart

Words = Callable[[str], str]
"""Gives one of the tablet's messages in the player's language."""

_LABEL_CHARS = 200


def ready_to_draw(part: CommandPart, words: Words) -> CommandPart:
    status = "repeat" if part.get("repeat") and part["status"] == "ok" else part["status"]
    # A bare "Yes" would not say to what.
    values = (
        f"{_spaced(name)}: {_value(value, words)}" if type(value) is bool else _plain(value)
        for name, value in part["args"].items()
    )
    label = " · ".join([_title(part), *values])
    drawn = part | {"label": label[:_LABEL_CHARS], "status_text": words(f"call.{status}")}
    make = _question if part["status"] == "confirm" else part["status"] == "ok" and _CARDS.get(part.get("show", ""))
    # A card that cannot be made from the result gives way to a chip.
    if make and (card := make(part, words)):
        drawn["card"] = card | {"header": f"{card['header']} · {words('call.repeat')}"} if status == "repeat" else card
    return drawn


def _question(part: CommandPart, words: Words) -> Card | None:
    rows = [CardRow(label=_spaced(name), text=_value(value, words)) for name, value in part["args"].items()]
    return Card(kind="confirm", header=words("call.confirm"), title=_title(part), rows=rows)


def _item(part: CommandPart, words: Words) -> Card | None:
    fields = _fields(part)
    name = fields.get("name", fields.get("item", next(iter(part["args"].values()), None)))
    if name is None:
        return None
    rows = [CardRow(text=_plain(fields["description"]))] if fields.get("description") else []
    count = f"×{_plain(fields.get('count', 1))}"
    return Card(kind="item", header=words("received"), title=_plain(name), count=count, rows=rows)


def _document(part: CommandPart, words: Words) -> Card | None:
    fields = _fields(part, text=str)
    if not isinstance(text := fields.get("text"), str):
        return None
    rows = [CardRow(text=line) for line in text.split("\n") if line]
    return Card(kind="document", header=_plain(fields.get("title", _title(part))), rows=rows)


def _tasks(part: CommandPart, words: Words) -> Card | None:
    fields = _fields(part, tasks=list)
    if not isinstance(fields.get("tasks"), list):
        return None
    tasks = (task if isinstance(task, dict) else {"text": task} for task in fields["tasks"])
    rows = [CardRow(text=_plain(task.get("text", task)), done=bool(task.get("done"))) for task in tasks]
    count = f"{sum(row['done'] for row in rows)}/{len(rows)}"
    return Card(kind="tasks", header=_plain(fields.get("title", words("tasks"))), count=count, rows=rows)


_CARDS = {"item": _item, "document": _document, "tasks": _tasks}


def _fields(part: CommandPart, **bare: type) -> dict[str, Any]:
    """Returns the arguments, and over them the result. `bare` names the field that a result of that type is."""
    value = part.get("value")
    result = value if isinstance(value, dict) else {key: value for key, kind in bare.items() if isinstance(value, kind)}
    return {key: each for key, each in (*part["args"].items(), *result.items()) if each is not None}


def _title(part: CommandPart) -> str:
    return _spaced(part["name"][:1].upper() + part["name"][1:])


def _value(value: object, words: Words) -> str:
    return words(f"value.{_plain(value)}") if type(value) is bool else _plain(value)


def _plain(value: object) -> str:
    whole = int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1 << 53 else value
    return whole if isinstance(whole, str) else orjson.dumps(whole).decode()


def _spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|_", " ", name)
