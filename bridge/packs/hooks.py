"""Runs the packs' hooks. One that vetoes raises `vetoed`; one that is broken in any way raises `hook_failed`."""

import asyncio
import logging
from collections.abc import Callable, Container, Iterable
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

from bridge.config.toml import nearest
from bridge.errors import BridgeError
from bridge.packs.context import Context, Refuse, changes, close
from bridge.packs.decorators import HookDeclaration
from bridge.packs.display import Display, Sentences
from bridge.packs.invoke import Crash, invoke
from bridge.packs.plain import NotPlain, is_text, plain
from bridge.packs.scope import Outcome, PackScope
from bridge.packs.signature import BadSignature, is_context, parameters_of

log = logging.getLogger(__name__)

ARGUMENTS = {
    "input": ("text",),
    "before_request": ("messages",),
    "after_request": ("text",),
    "before_command": ("name", "args"),
    "after_command": ("name", "args", "result"),
    "before_display": ("text",),
    "report": ("bubble", "reason"),
    "login": ("ticket",),
}
"""The arguments of each kind of hook. A hook may replace its last argument."""


class _Misuse(Exception):
    """A hook broke a rule of its kind."""


class Hook:
    def __init__(self, declaration: HookDeclaration) -> None:
        """Raises `BadSignature` if the function cannot be this kind of hook."""
        if declaration.point not in ARGUMENTS:
            raise BadSignature(f"there is no hook {declaration.point!r}. {nearest(declaration.point, ARGUMENTS)}")
        if not (isinstance(declaration.timeout_s, int | float) and 0 < declaration.timeout_s < 1e9):
            raise BadSignature("timeout_s should be a number of seconds above 0.")
        parameters = parameters_of(declaration.function)
        self.declaration = declaration
        self._contexts = [parameter.name for parameter in parameters if is_context(parameter)]
        self._names = [parameter.name for parameter in parameters if not is_context(parameter)]
        wanted = ARGUMENTS[declaration.point]
        if len(self._names) != len(wanted):
            raise BadSignature(
                f"a {declaration.point} hook takes ({', '.join(wanted)}), and a Context if it needs one."
            )
        if set(self._names) == set(wanted):
            self._names = list(wanted)

    async def run(self, scope: PackScope, check: Callable[[Any], Any], *args: Any) -> Any:
        """Runs the hook and returns its checked result. If it returns None, its last argument is the result."""
        declaration = self.declaration
        context = Context(scope) if self._contexts else None
        named = dict(zip(self._names, args, strict=True)) | dict.fromkeys(self._contexts, context)
        trace = None
        try:
            async with asyncio.timeout(declaration.timeout_s) as limit:
                value = await invoke(declaration.function, **named)
            if limit.expired():  # The hook swallowed the cancellation.
                raise TimeoutError
            if context and changes(context) != Outcome(True):
                raise _Misuse("changed state or facts, which only a command can do")
            # A login hook that returns nothing must not make the ticket a player's id.
            return check(args[-1] if value is None and declaration.point != "login" else value)
        except Refuse as refusal:
            raise BridgeError("vetoed", refusal.reason or "The game does not allow that.") from None
        except TimeoutError:
            cause = f"took more than {declaration.timeout_s:g} s"
        except _Misuse as error:
            cause = str(error)
        except NotPlain as error:
            cause = f"made data that cannot be saved: {error}"
        except Exception as error:
            cause, trace = "crashed", error.__cause__ if type(error) is Crash else error
        finally:
            if context:
                close(context)
        log.error(
            "%s: the %s hook %s %s.",
            declaration.place,
            declaration.point,
            declaration.function.__name__,
            cause,
            exc_info=trace,
        )
        # This message may reach a player or a model, so the file and the cause stay in the log.
        raise BridgeError("hook_failed", f"A {declaration.point} hook of the game failed. The bridge's log says why.")


class Hooks:
    """Hooks of one kind run in the order they were defined, each on what the one before it left."""

    def __init__(self, hooks: Iterable[Hook] = ()) -> None:
        self._at: dict[str, list[Hook]] = {}
        for hook in hooks:
            self._at.setdefault(hook.declaration.point, []).append(hook)

    def has(self, point: str) -> bool:
        return point in self._at

    async def input(self, text: str, scope: PackScope) -> str:
        for hook in self._at.get("input", ()):
            text = await hook.run(scope, _text, text)
        return text

    async def before_request(self, messages: list[dict[str, Any]], scope: PackScope) -> list[dict[str, Any]]:
        for hook in self._at.get("before_request", ()):
            messages = await hook.run(scope, _messages, [dict(message) for message in messages])
        return messages

    async def after_request(self, text: str, scope: PackScope) -> str:
        for hook in self._at.get("after_request", ()):
            text = await hook.run(scope, _text, text)
        return text

    async def before_command(self, name: str, args: dict[str, Any], scope: PackScope) -> dict[str, Any]:
        for hook in self._at.get("before_command", ()):
            args = await hook.run(scope, _args, name, deepcopy(args))
        return args

    async def after_command(self, name: str, args: dict[str, Any], outcome: Outcome, scope: PackScope) -> Outcome:
        for hook in self._at.get("after_command", ()):
            result = {"ok": outcome.ok, "value": deepcopy(outcome.value), "error": outcome.error}
            outcome = await hook.run(scope, partial(_outcome, outcome), name, deepcopy(args), result)
        return outcome

    async def before_display(self, text: str, scope: PackScope) -> str:
        """Filters a text that is not streamed, such as a form's label."""
        display = self.display(scope)
        return await display.feed(text) + await display.finish() if display else text

    def filter_words(self, value: Any, *, unless: Container[str] = (), mask: bool = False) -> Any:
        """Passes the texts in JSON data through the word filters. Other hooks are for prose, and would spoil an id.

        With `mask`, even a filter that blocks only masks.
        """
        filters = [each for hook in self._at.get("before_display", ()) if (each := hook.declaration.word_filter)]

        def filtered(item: Any) -> Any:
            if isinstance(item, list):
                return list(map(filtered, item))
            if isinstance(item, dict):
                return {filtered(key): filtered(each) for key, each in item.items()}
            for each in filters if isinstance(item, str) and item not in unless else ():
                item = each.whole(item, mask=mask)
            return item

        return filtered(value) if filters else value

    def display(self, scope: PackScope) -> Display | None:
        """Returns a new filter for one stream, or None if no hook wants to see it."""
        stages = [
            words.stream() if (words := hook.declaration.word_filter) else Sentences(partial(hook.run, scope, _text))
            for hook in self._at.get("before_display", ())
        ]
        return Display(stages) if stages else None

    async def report(self, bubble: dict[str, Any], reason: str, scope: PackScope) -> None:
        """Runs every `report` hook, even after one has failed, and then raises the first failure."""
        faults = []
        for hook in self._at.get("report", ()):
            try:
                await hook.run(scope, lambda _: None, deepcopy(bubble), reason)
            except BridgeError as fault:
                faults.append(fault)
        if faults:
            raise faults[0]

    async def login(self, ticket: str) -> str | None:
        """Returns the player's id from the first `login` hook that recognises the ticket, or None."""
        for hook in self._at.get("login", ()):
            try:
                player: str | None = await hook.run(PackScope("", "", "en", {}, {}), _player, ticket)
            except BridgeError as error:
                error.retry = error.code == "hook_failed"  # The login platform may be down for a moment.
                raise
            if player is not None:
                return player
        return None


def _player(value: Any) -> str | None:
    if value is not None and type(value) is not int and not is_text(value):
        raise _Misuse(f"should return a player's id or None, not this {type(value).__name__}")
    return None if value is None else str(value)


def _text(value: Any) -> str:
    if not is_text(value):
        raise _Misuse(f"should return text or None, not this {type(value).__name__}")
    return str(value)


def _args(value: Any) -> Any:
    if not isinstance(value, dict):
        raise _Misuse(f"should return a dict of arguments or None, not this {type(value).__name__}")
    return plain(value, "args", convert=True)


def _messages(value: Any) -> Any:
    roles = ("system", "user", "assistant", "tool")
    if not (
        isinstance(value, list)
        and value
        and all(isinstance(item, dict) and item.get("role") in roles and is_text(item.get("content")) for item in value)
    ):
        raise _Misuse(f"should leave a list of dicts, each with a role ({', '.join(roles)}) and text as its content")
    return value


def _outcome(before: Outcome, result: Any) -> Outcome:
    if not isinstance(result, dict) or not result.keys() <= {"ok", "value", "error"}:
        raise _Misuse("should return None or a dict with the keys ok, value and error")
    if result.get("ok", before.ok) != before.ok:
        # The command has already run, so a changed `ok` would make the conversation disagree with the game.
        raise _Misuse("changed ok. To stop a command, raise Refuse in a before_command hook")
    error = result.get("error", before.error)
    value = plain(result.get("value", before.value), "value", convert=True)
    return replace(before, value=value, error=None if error is None else _text(error))
