"""Makes a command of a plain function. Its signature gives the schema, and its docstring the description."""

from __future__ import annotations

import enum
import inspect
import types
import typing
from typing import Annotated, Any, Callable, Literal, Union

from .frames import Frame, encode, logger

RULES = (
    "confirm", "when", "allowed", "max_uses", "cooldown_s", "repeatable", "max_per_turn", "only_if_asked", "no_memory",
    "timeout_s", "aliases", "hidden_until_available", "renamed_from",
)  # fmt: skip
_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}
_UNIONS = (Union, getattr(types, "UnionType", Union))

Convert = Callable[[Any], Any]


class Failed(Exception):
    """Raise this in a command that cannot be done. The model is told its words."""


class Command:
    def __init__(self, function: Callable[..., object], name: str | None = None, **rules: object) -> None:
        """Raises `TypeError` for a rule or a parameter that cannot be used."""
        self.name = name or function.__name__
        if unknown := sorted(set(rules) - set(RULES)):
            raise TypeError(f"{self.name} has the unknown rule {unknown[0]}. The rules are: {', '.join(RULES)}.")
        self._function = function
        self._converters: dict[str, Convert] = {}
        hints = typing.get_type_hints(function, include_extras=True)
        properties, required = {}, []
        for key, parameter in inspect.signature(function).parameters.items():
            where = f"The parameter {key} of {self.name}"
            if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise TypeError(f"{where} must be an ordinary one, that can be passed by name.")
            properties[key], self._converters[key] = _read_hint(hints.get(key), where)
            if parameter.default is parameter.empty:
                required.append(key)
        self.spec: Frame = {
            "name": self.name,
            "description": inspect.getdoc(function) or "",
            "parameters": {"type": "object", "properties": properties, "required": required},
            **rules,
        }

    def run(self, args: Frame, adopt: Convert) -> Frame:
        """Returns the fields of the result. Each argument goes through `adopt` on its way to the function."""
        try:
            given = {key: adopt(convert(args[key])) for key, convert in self._converters.items() if key in args}
            value = self._function(**given)
        except Failed as failure:
            return {"ok": False, "error": str(failure)}
        except Exception:
            # The exception's own words may hold a path or a spoiler, so they stay in the game's log.
            logger.exception("The command %s raised", self.name)
            return {"ok": False, "error": f"{self.name} failed in the game."}
        try:
            encode(value)
        except (TypeError, ValueError):
            logger.exception("The value of %s is not JSON, and is left out", self.name)
            value = None
        return {"ok": True, "value": value}


def _read_hint(hint: Any, where: str) -> tuple[Frame, Convert]:
    """Returns an annotation's schema, and the function that turns JSON into a value of that type."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        schema, convert = _read_hint(arguments[0], where)
        for note in arguments[1:]:
            schema.update(note if isinstance(note, dict) else {"description": str(note)})
        return schema, convert
    if origin in _UNIONS and len(arguments) == 2 and type(None) in arguments:
        schema, convert = _read_hint(next(each for each in arguments if each is not type(None)), where)
        return {"anyOf": [schema, {"type": "null"}]}, lambda value: None if value is None else convert(value)
    if origin is Literal and len(kinds := {type(each) for each in arguments}) == 1 and kinds <= set(_TYPES):
        kind = kinds.pop()
        return {"type": _TYPES[kind], "enum": list(arguments)}, kind
    # In a script, `list` is Ren'Py's subclass of it.
    if isinstance(origin, type) and issubclass(origin, list) and arguments:
        schema, convert = _read_hint(arguments[0], where)
        return {"type": "array", "items": schema}, lambda values: [convert(each) for each in values]
    if isinstance(hint, enum.EnumMeta):
        return {"type": "string", "enum": list(hint.__members__)}, hint.__members__.__getitem__
    if isinstance(hint, type) and hint in _TYPES:
        return {"type": _TYPES[hint]}, hint
    raise TypeError(f"{where} needs an annotation: int, float, bool, str, a Literal, an Enum, or a list[...] of those.")
