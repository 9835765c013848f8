"""Defines `@command` and `@hook`. They only record declarations, which the loader reads once the file has run."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar, overload

from bridge.packs.display import WordFilter

Function = TypeVar("Function", bound=Callable[..., Any])
Point = Literal[
    "input", "before_request", "after_request", "before_command", "after_command", "before_display", "report", "login"
]


@dataclass(eq=False, slots=True)
class CommandDeclaration:
    place: str
    function: Callable[..., Any]
    options: dict[str, Any]
    cleaner: Callable[[Any], Any] | None


@dataclass(eq=False, slots=True)
class HookDeclaration:
    place: str
    function: Callable[..., Any]
    point: Point
    timeout_s: float = 5
    word_filter: WordFilter | None = None
    """For `before_display`, this filters raw chunks. Without it, `function` is given sentences."""


Declaration = CommandDeclaration | HookDeclaration | Path
"""A path is a data file that a pack has read."""

DECLARATIONS = "__bridge_notes__"
collected: ContextVar[list[Declaration] | None] = ContextVar("collected", default=None)


def declare(declaration: Declaration) -> None:
    if (declarations := collected.get()) is not None:
        declarations.append(declaration)
    if not isinstance(declaration, Path) and inspect.isfunction(declaration.function):
        # An installed library runs its decorators only once, so a reload finds the declarations on the function.
        setattr(declaration.function, DECLARATIONS, (*getattr(declaration.function, DECLARATIONS, ()), declaration))


def _place(function: Any) -> str:
    code = getattr(inspect.unwrap(function), "__code__", None)
    if code is None:
        raise TypeError(f"@command and @hook go on a function, not on {function!r}")
    return f"{code.co_filename}:{code.co_firstlineno}"


@overload
def command(function: Function, /) -> Function: ...
@overload
def command(
    *,
    name: str | None = None,
    description: str | None = None,
    confirm: bool = False,
    when: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    hidden_until_available: bool = False,
    allowed: Mapping[str, str] | None = None,
    max_uses: int | None = None,
    cooldown_s: float | None = None,
    repeatable: bool = False,
    max_per_turn: int | None = None,
    only_if_asked: bool = False,
    no_memory: bool = False,
    timeout_s: float | None = None,
    aliases: Sequence[str] = (),
    renamed_from: Sequence[str] = (),
    cleaner: Callable[[Any], Any] | None = None,
) -> Callable[[Function], Function]: ...
def command(function: Any = None, /, *, cleaner: Callable[[Any], Any] | None = None, **options: Any) -> Any:
    """Lets the model call a function. Its signature and docstring are what the model is told.

    Args:
        name: Default: the function's, so that `open_door` is `OpenDoor`.
        description: Default: the docstring.
        confirm: Ask the player first.
        when: The condition under which it may run, such as `{"door": "open", "trust": {">=": 60}}`.
        hidden_until_available: Keep its name and description from the model while `when` does not hold.
        allowed: For an argument, the fact that lists its permitted values.
        max_uses: Runs in one line of play.
        cooldown_s: Seconds between two runs.
        repeatable: Run it every time that it is called, as for a die. Otherwise a turn's repeats do not run again.
        max_per_turn: Runs in one turn, its retries included, whatever the arguments.
        only_if_asked: Before it runs, check with one more request to the model that the player asked for it.
        no_memory: Keep its results out of summaries and recall.
        timeout_s: Seconds to wait for it.
        aliases: Other names that the model may use.
        renamed_from: Its names before a patch. Their uses and cooldown in older saves count as its own.
        cleaner: Turns its value into the text that summaries and recall see.
    """
    if isinstance(function, str):
        raise TypeError(f"write @command(name={function!r})")

    def register(function: Function) -> Function:
        declare(CommandDeclaration(_place(function), function, options, cleaner))
        return function

    return register if function is None else register(function)


def hook(point: Point, /, *, timeout_s: float = 5) -> Callable[[Function], Function]:
    """Runs a function at one point of every turn. It may return a replacement, or raise `Refuse` to veto.

    If it crashes or takes longer than `timeout_s`, what it guards does not happen.
    """
    if not isinstance(point, str):
        raise TypeError('say where the hook runs, as in @hook("input")')

    def register(function: Function) -> Function:
        declare(HookDeclaration(_place(function), function, point, timeout_s))
        return function

    return register
