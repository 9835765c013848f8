"""Keeps the chat in step with the game's variables through saves, loads, rollbacks and new games.

The chat's position is itself a variable of the game, and is written in the same instant as anything that a command
changes. So wherever Ren'Py puts the variables back to, that one names the chat that goes with them. Finding a value
there that this module did not write last is the only sign of a load that it needs.
"""

from __future__ import annotations

import hashlib
from typing import Any, Callable, Protocol

from .client import Client
from .commands import Command, Convert
from .frames import Frame, encode, logger
from .link import Locate
from .outbox import Request
from .saved import read_saved

EXPORT_S = 2.0
"""The longest that a save waits for the chat's history."""
REMEMBERED_ANSWERS = 128


class Archive:
    """What a save holds once, outside rollback. Save files name this class, so it must keep its name and module."""

    refresh: Callable[[Archive], None] | None = None

    def __init__(self) -> None:
        self.checkpoint = ""
        self.pages: list[str] = []
        """The export of that checkpoint, with which the save loads on another machine."""
        self.answers: dict[str, Any] = {}
        """The latest values from `generate`."""

    def __getstate__(self) -> dict[str, Any]:
        # Ren'Py has no callback before a save. This runs in every one, an autosave's thread included.
        try:
            if Archive.refresh:
                Archive.refresh(self)
        except Exception:
            logger.exception("The save is made without the latest chat history")
        return {**vars(self), "answers": dict(self.answers)}


class Variables(Protocol):
    """The game's variables that belong to the tablet."""

    position: tuple[str, str]
    """The client's `saved` string, and a digest of all requests so far. The digest tells two moments apart even when
    the bridge has not yet answered what was said between them."""
    archive: Archive


class Story:
    def __init__(
        self, variables: Variables, read_facts: Callable[[], dict[tuple[str, bool], object]], adopt: Convert
    ) -> None:
        """`read_facts` gives each watched value, by its name and whether it is hidden."""
        self.commands: dict[str, Command] = {}
        self.calls_run = 0
        self.in_command = False
        self.problem: Frame | None = None
        """The last error that the player should see."""
        self.started = False
        self.client: Client
        self._variables, self._read_facts, self._adopt = variables, read_facts, adopt
        self._position: tuple[str, str] | None = None
        self._sent_facts: dict[tuple[str, bool], str] = {}

    def connect(self, locate: Locate, slot: str, locale: str) -> None:
        self.client = Client(locate, slot, locale, [each.spec for each in self.commands.values()], self._run)
        self.started, Archive.refresh = True, self._export

    def follow(self) -> None:
        """Rewinds the chat if the game has been rewound, and tells the bridge the facts that have changed."""
        self._follow_position()
        self._send_facts()
        self._record()

    def poll(self) -> bool:
        """Applies what the bridge has sent, and returns whether there was anything."""
        if self._variables.position != self._position:
            self.follow()
        try:
            return self.client.poll()
        finally:
            self._record()

    def request(self, fields: Frame, then: Callable[[Frame], None] | None = None) -> Request:
        """Makes a request that a rollback takes back. With no `then`, a refusal goes to the log."""

        def log_refusal(answer: Frame) -> None:
            if answer["type"] == "error" and answer["code"] != "abandoned":
                logger.warning("The bridge refused %s: %s", fields["type"], answer.get("detail") or answer["message"])

        self.follow()
        request = self.client.request(fields, then or log_refusal)
        self._record(_digest(self._variables.position[1], fields))
        return request

    def generate(self, fields: Frame, wait: Callable[[Request], None], default: object) -> object:
        """Returns the model's value. A rollback or a load runs the statement again, and then gets the same one."""
        self.follow()
        answers = self._variables.archive.answers
        key = _digest(self._variables.position[1], [fields, sorted(self._sent_facts.items())])
        if key not in answers:
            request = self.client.request({"type": "generate", **fields})
            wait(request)
            if request.answer is None:
                self.client.outbox.requests.remove(request)
                logger.warning("generate got no answer in time")
            elif request.answer["type"] == "error":
                logger.warning("generate failed: %s", request.answer.get("detail") or request.answer["message"])
            else:
                answers[key] = request.answer.get("value")
                if len(answers) > REMEMBERED_ANSWERS:
                    del answers[next(iter(answers))]
        self._record(key)
        return self._adopt(answers[key]) if key in answers else default

    def _follow_position(self) -> None:
        if self._variables.position == self._position:
            return

        def lost(failure: Frame) -> None:
            logger.warning("The chat of this save is not to be had, and starts afresh: %s", failure["message"])
            self.problem = failure

        def answered(answer: Frame) -> None:
            if answer["type"] == "error" and answer["code"] != "abandoned" and not self.client.loading:
                logger.warning("The chat could not be loaded: %s", answer.get("detail") or answer["message"])
                self.problem = answer

        self.problem, self._sent_facts = None, {}
        self.client.load(self._variables.position[0], answered, pages=self._variables.archive.pages, lost=lost)

    def _record(self, digest: str | None = None) -> None:
        position = self.client.saved, digest or self._variables.position[1]
        if position != self._variables.position:
            self._variables.position = position
        self._position = position

    def _send_facts(self) -> None:
        changed: dict[bool, Frame] = {}
        for (name, hidden), value in self._read_facts().items():
            if self._sent_facts.get((name, hidden)) != (text := encode(value)):
                self._sent_facts[name, hidden] = text
                changed.setdefault(hidden, {})[name] = value
        for hidden, values in changed.items():
            self.client.request({"type": "state.set", "values": values, "hidden": hidden}, _log_refused_facts)

    def _run(self, call: Frame) -> None:
        result: Frame = {"ok": False, "error": f"{call['name']} is not available here."}
        if command := self.commands.get(call["name"]):
            self.calls_run += 1
            self.in_command = True
            try:
                result = command.run(call["args"], self._adopt)
            finally:
                self.in_command = False
        try:
            self._send_facts()  # The rules of the next call are checked against them.
        finally:
            self.client.finish(call["call"], result)

    def _export(self, archive: Archive) -> None:
        checkpoint = read_saved(self._variables.position[0])[0]
        if checkpoint != archive.checkpoint and (pages := self.client.export(checkpoint, EXPORT_S)):
            archive.checkpoint, archive.pages = checkpoint, pages


def _digest(earlier: str, value: object) -> str:
    return hashlib.sha256((earlier + encode(value)).encode(errors="replace")).hexdigest()[:24]


def _log_refused_facts(answer: Frame) -> None:
    if answer["type"] == "error" and answer["code"] != "abandoned":
        logger.warning("The bridge refused the watched variables: %s", answer["message"])
