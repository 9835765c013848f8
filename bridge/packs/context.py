"""The `Context` through which a command or hook reaches its playthrough."""

import asyncio
import logging
import threading
from collections.abc import Callable, Coroutine, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, Literal

import orjson

from bridge.commands.registry import name_key
from bridge.errors import BridgeError
from bridge.packs.plain import plain
from bridge.packs.scope import Outcome, PackScope, entry_of
from bridge.protocol import requests
from bridge.protocol.typed import typed_question
from bridge.storage.entries import new_id
from bridge.storage.passages import strings_in
from bridge.storage.schema import Listing, Waiting

logger = logging.getLogger(__name__)

When = Mapping[str, Any] | Sequence[Mapping[str, Any]] | None


class Refuse(Exception):
    """Raise it to fail a command, with a reason for the model, or to veto from a hook."""

    def __init__(self, reason: str = "") -> None:
        super().__init__(reason)
        self.reason = str(reason).encode(errors="replace").decode()


class Context:
    """Give a command or hook an argument of this type to reach the playthrough that it runs in."""

    def __init__(self, scope: PackScope) -> None:
        self.slot = scope.slot
        """The playthrough."""
        self.contact = scope.contact
        """The character that the player is talking to. In a group, it is the member who is replying."""
        self.thread = scope.thread or scope.contact
        """The thread that the reply is in: a group, or else `contact`."""
        self.locale = scope.locale
        # The state is copied now, on the event loop, so that a thread never reads what a turn is changing.
        self._saved = orjson.dumps(dict(scope.state))
        self._state: dict[str, Any] | None = None
        self._facts: dict[str, Any] = orjson.loads(orjson.dumps(dict(scope.facts)))
        self._new_facts: dict[tuple[str | None, str], tuple[Any, bool]] = {}
        self._contacts = scope.contacts
        self._check_members = scope.check_members
        self._check_message = scope.check_message
        self._listings: list[Listing] = []
        self._generated: list[str] = []
        """The texts that models have written for it."""
        self._scheduled: list[Waiting] = []
        self._unscheduled: list[str] = []
        self._game = {name_key(name): name for name in scope.game_commands}
        self._call_game = scope.call_game
        self._generate = scope.generate
        self._loop = asyncio.get_running_loop()
        self._loop_thread = threading.get_ident()
        self._calls: set[asyncio.Task[Any]] = set()
        self._closed = self._has_read_facts = False
        self._last = Outcome(False)

    @property
    def state(self) -> dict[str, Any]:
        """The slot's saved JSON data, shared by all packs. Changes are kept only if the command succeeds."""
        if self._state is None:
            self._state = orjson.loads(self._saved)
        return self._state

    @property
    def facts(self) -> Mapping[str, Any]:
        """What is true in the world, hidden facts included. Change it with `set_fact`."""
        self._has_read_facts = True
        return MappingProxyType(self._facts)

    def set_fact(self, key: str, value: Any, hidden: bool = False, contact: str | None = None) -> None:
        """Tells the model about the world; None removes the fact. A `hidden` one serves only conditions and packs.

        With a `contact`, the fact is that character's alone, and for it overrides a shared fact of the same name.
        """
        if contact is not None and not (isinstance(contact, str) and contact):
            raise TypeError(f"contact is a contact's id, not {contact!r}")
        if not isinstance(key, str) or not key:
            raise TypeError(f"a fact's key is text, not {key!r}")
        value = plain(value, f"the fact {key!r}", convert=True)
        self._new_facts[plain(contact, "contact"), plain(key, "a fact's key")] = (value, bool(hidden))
        if contact not in (None, self.contact):
            return
        if value is None:
            self._facts.pop(key, None)
        else:
            self._facts[key] = plain(value, key)

    def show_contact(self, contact: str, visible: bool = True) -> None:
        """Has tablets list a contact, or with `visible=False` leave it out, if the command succeeds."""
        if contact not in self._contacts:
            raise ValueError(f"there is no contact {contact!r}")
        self._listings.append(Listing(contact=contact, visible=bool(visible)))

    def post(
        self,
        text: str,
        *,
        when: When = None,
        contact: str | None = None,
        role: Literal["ai", "player", "notice"] = "ai",
        speaker: str | None = None,
        attachment: Mapping[str, str] | str | None = None,
    ) -> str:
        """Sends a written line once `when` holds, if the command succeeds. Returns an id for `cancel_scheduled`."""
        contact = contact or self.thread
        if role == "ai" and contact == self.thread != self.contact:
            speaker = speaker or self.contact
        fields = {"contact": contact, "role": role, "when": when, "speaker": speaker, "attachment": attachment}
        generated = any(each in f"{text} {attachment}" for each in self._generated)
        return self._schedule(requests.Post, text, generated=generated, **fields)

    def event(
        self,
        text: str,
        *,
        when: When = None,
        contact: str | None = None,
        reply: bool = False,
        to: str | list[str] | None = None,
        once: bool = False,
    ) -> str:
        """Works like `post`, but tells the character what has happened. With `reply`, the character then speaks."""
        contact = contact or self.thread
        return self._schedule(requests.Event, text, contact=contact, reply=reply, when=when, to=to, once=once)

    def cancel_scheduled(self, request: str) -> None:
        """Withdraws a message that still waits, if the command succeeds."""
        self._unscheduled.append(plain(str(request), "the id"))

    def _schedule(self, kind: type[requests.Post | requests.Event], text: str, **fields: Any) -> str:
        """Checks a message as the same frame from a game would be checked, and keeps it until the command ends."""
        if not (isinstance(text, str) and (text.strip() or fields.get("attachment"))):
            raise ValueError(f"a message needs text, not {text!r}")
        frame = kind.model_validate(plain({"id": new_id(), "text": text, **fields}, "the message", convert=True))
        if frame.contact not in self._contacts:
            raise ValueError(f"there is no contact {frame.contact!r}")
        speakers = frame.addressees if isinstance(frame, requests.Event) else [frame.speaker] if frame.speaker else []
        self._check_members(frame.contact, speakers)
        try:
            self._check_message(text, len(self._scheduled))
        except BridgeError as error:
            raise ValueError(error.message) from None
        self._scheduled.append(Waiting(request=frame.id, when=frame.when or {}, item=entry_of(frame)))
        return frame.id

    def game_has(self, name: str) -> bool:
        """Returns whether a connected game has registered that command."""
        return self._call_game is not None and name_key(name) in self._game

    def call(self, name: str, /, **args: Any) -> Coroutine[Any, Any, Any]:
        """Await it to run one of the game's commands and get its value. A failure raises `Refuse`."""
        self._check_async("call")
        return self._call(name, plain(args, f"the arguments of {name}", convert=True))

    def call_sync(self, name: str, /, **args: Any) -> Any:
        """Works like `call`, in a function that is not async."""
        return self._wait("call", partial(self._call, name, plain(args, f"the arguments of {name}", convert=True)))

    def generate(
        self, prompt: str, schema: Any = None, *, choices: Sequence[str] | None = None, contact: str | None = None
    ) -> Coroutine[Any, Any, Any]:
        """Await it for one answer from the model: text, one of `choices`, or a value of `schema`.

        `schema` is a type, such as `bool`, an Enum or a dataclass, or a JSON Schema. With `contact`, that character
        answers. A failure raises `Refuse`.
        """
        self._check_async("generate")
        return self._ask(*typed_question(prompt, schema, choices, contact))

    def generate_sync(
        self, prompt: str, schema: Any = None, *, choices: Sequence[str] | None = None, contact: str | None = None
    ) -> Any:
        """Works like `generate`, in a function that is not async."""
        return self._wait("generate", partial(self._ask, *typed_question(prompt, schema, choices, contact)))

    def _check_async(self, method: str) -> None:
        if threading.get_ident() != self._loop_thread:
            # Nothing could await the coroutine there, and the door would silently stay shut.
            raise TypeError(f"in a plain def, use ctx.{method}_sync(...); ctx.{method}(...) is for async def")

    def _wait(self, method: str, work: Callable[[], Coroutine[Any, Any, Any]]) -> Any:
        if threading.get_ident() == self._loop_thread:
            raise TypeError(f"in an async def, use await ctx.{method}(...); ctx.{method}_sync(...) would wait for ever")
        if self._closed:
            raise Refuse("The command is over.")
        return asyncio.run_coroutine_threadsafe(self._in_task(work()), self._loop).result()

    async def _in_task(self, work: Coroutine[Any, Any, Any]) -> Any:
        task = asyncio.create_task(work)
        self._calls.add(task)
        task.add_done_callback(self._calls.discard)
        return await task

    async def _ask(self, frame: requests.Generate, convert: Callable[[Any], Any]) -> Any:
        if self._closed or self._generate is None:
            raise Refuse("No model can be asked from here.")
        try:
            value = await self._generate(frame)
            self._generated += [] if frame.choices else filter(None, map(str.strip, strings_in(value)))
            return convert(value)
        except BridgeError as error:
            # The reason may reach a model or a player, so the cause stays in the log.
            logger.warning("ctx.generate failed in slot %r with %s: %s", self.slot, error.code, error.message)
            self._last = Outcome(False)
            raise Refuse("That cannot be decided right now.") from error

    async def _call(self, name: str, args: dict[str, Any]) -> Any:
        # A thread cannot be stopped. Without this, one that outlived a load would act on the loaded world.
        if self._closed:
            raise Refuse("The command is over.")
        if self._call_game is None or not self.game_has(name):
            self._last = Outcome(False)
            raise Refuse(f"The game has no command {name} right now.")
        has_read = self._has_read_facts or self._state is not None
        self._last = outcome = await self._call_game(self._game[name_key(name)], args, has_read)
        if not outcome.ok:
            raise Refuse(outcome.error or f"{name} failed.")
        return outcome.value


def last_call(context: Context | None) -> Outcome:
    """Returns how the game answered last. It is a failure if the game was never asked, or a model has failed since."""
    return context._last if context else Outcome(False)


def close(context: Context) -> None:
    context._closed = True
    for task in list(context._calls):
        task.cancel()


def changes(context: Context) -> Outcome:
    """Returns what the function changed, as a successful outcome. Raises `NotPlain` for state that
    cannot be saved.
    """
    outcome = Outcome(True, listings=context._listings, scheduled=context._scheduled, unscheduled=context._unscheduled)
    if context._state is not None:
        before, after = orjson.loads(context._saved), plain(context._state, "ctx.state")
        # Values are compared as JSON, since in Python 1 == True.
        outcome.state = {
            key: after.get(key)
            for key in before | after
            if orjson.dumps(before.get(key)) != orjson.dumps(after.get(key))
        }
    for (contact, key), (value, hidden) in context._new_facts.items():
        if contact:
            outcome.contact_facts.append({"contact": contact, "values": {key: value}, "hidden": hidden})
        else:
            (outcome.hidden_facts if hidden else outcome.facts)[key] = value
    return outcome
