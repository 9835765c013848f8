"""Merges the game's facts into few `state.set` frames, and leaves out the values that the bridge already holds."""

import asyncio
import copy
import logging
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from bridge.client import wire
from bridge.client.outbox import Answer
from bridge.errors import BridgeError

log = logging.getLogger("bridge.client")

BURST, FRAME_GAP_S = 10, 0.25
"""After a burst, facts take 240 of the 600 frames a minute that a hosted bridge allows by default."""
WATCHED_S = 0.5
"""How often a fact that keeps changing is sent while no turn is running."""
STEADY_S = 2.0
"""How often it is sent once the bridge has said that no message waits for it."""
UNNEEDED_S = 60.0
"""How often it is sent once the bridge has said that nothing else could need it."""

_CAUSED_BY_A_FACT = ("not_pinned", "state_too_large", "frame_too_large", "too_deep", "bad_frame")

Key = tuple[str | None, str]
"""A fact's contact and name."""


@dataclass
class Fact:
    key: Key
    value: Any
    hidden: bool
    encoded: bytes
    """Values are compared in this form, because `True == 1` in Python."""
    change: int
    """Facts that were set in one call share this number, and are accepted or refused together."""
    answer: asyncio.Future[Answer] = field(default_factory=asyncio.Future)
    overwritten: bool = False
    """Whether it changed again before it was sent."""
    changed_at: float = 0
    """When it was last overwritten."""


class Facts:
    def __init__(self, binary: bool, send: Callable[[dict[str, Any], Callable[[Answer], None]], None]) -> None:
        self._binary, self._send = binary, send
        self._unsent: dict[Key, Fact] = {}
        self._sent: dict[Key, Fact] = {}
        self._current: set[Key] = set()
        """The sent facts that nobody else can have changed since."""
        self._unneeded: set[Key] = set()
        self._unwatched: set[Key] = set()
        self._refused: set[Key] = set()
        self._changes = self._unanswered = self._moves = 0
        self._connected = self._in_turn = self._changing = False
        self._sent_at = self._free_at = -math.inf
        self._timer: asyncio.TimerHandle | None = None

    def merge(self, values: Mapping[str, Any], contact: str | None, hidden: bool) -> list[asyncio.Future[Answer]]:
        """Returns, for each fact, the answer that says that this value or a later one is on disk."""
        frame = {"type": "state.set", "contact": contact, "hidden": hidden}
        encoded = {name: wire.encode({**frame, "values": {name: values[name]}}, self._binary) for name in values}
        self._changes += 1
        answers = []
        for name, data in encoded.items():
            key = (contact, name)
            fact = self._unsent.get(key) or self._on_bridge(key, data)
            if fact is None:
                fact = self._unsent[key] = Fact(key, copy.deepcopy(values[name]), hidden, data, self._changes)
                self._schedule(self._free_at)
            elif fact.encoded != data:
                fact.value, fact.hidden, fact.encoded = copy.deepcopy(values[name]), hidden, data
                fact.change, fact.overwritten, fact.changed_at = self._changes, True, time.monotonic()
            answers.append(fact.answer)
        return answers

    def flush(self) -> list[asyncio.Future[Answer]]:
        """Sends the unsent facts now, ahead of a request that may depend on them. Returns their answers."""
        answers = [fact.answer for fact in self._unsent.values()]
        self._send_unsent()
        if not self._changing:
            # A game that sets a few facts before each of its requests is never made to wait.
            self._free_at = -math.inf
        return answers

    def unsent(self) -> list[dict[str, Any]]:
        return [_frame([fact]) for fact in self._unsent.values()]

    def follow(self, *, connected: bool, in_turn: bool) -> None:
        """Records whether the link is up and a turn is running, which decide when facts are due."""
        if (connected, in_turn) != (self._connected, self._in_turn):
            self._connected, self._in_turn = connected, in_turn
            self._schedule(self._free_at)
        if not connected:
            self.invalidate()

    def checkpoint_moved(self) -> None:
        """Counts a change of checkpoint. Each of our frames causes one at most, so more may mean that a fact was
        changed.
        """
        self._moves += 1
        if self._moves > self._unanswered:
            self.invalidate()

    def invalidate(self) -> None:
        """Stops assuming that the bridge holds the sent values. Each fact's next value is sent even if it is
        unchanged.
        """
        self._current.clear()
        if self._unwatched:
            self._unneeded.clear()
            self._unwatched.clear()
            self._schedule(self._free_at)
        self._moves = 0

    def forget(self) -> None:
        """Forgets the sent facts, so that none is compared with a new value or sent again."""
        self._sent.clear()
        self.invalidate()

    def drop(self, error: BridgeError) -> None:
        """Fails the unsent facts, which belong to a playthrough that the game has left."""
        for fact in self._unsent.values():
            fact.answer.set_result(error)
        self._unsent.clear()
        self.forget()

    def _on_bridge(self, key: Key, encoded: bytes) -> Fact | None:
        return self._sent[key] if key in self._current and self._sent[key].encoded == encoded else None

    def _schedule(self, when: float) -> None:
        if self._timer:
            self._timer.cancel()
        if self._unsent and self._connected:
            self._timer = asyncio.get_running_loop().call_later(max(0, when - time.monotonic()), self._send_if_due)

    def _send_if_due(self) -> None:
        steady = not self._in_turn and all(fact.overwritten for fact in self._unsent.values())
        due = self._sent_at + (STEADY_S if self._unsent.keys() <= self._unwatched else WATCHED_S)
        # A fact that has stopped changing is still sent soon.
        if self._unsent and self._unsent.keys() <= self._unneeded:
            due = min(self._sent_at + UNNEEDED_S, *(fact.changed_at + STEADY_S for fact in self._unsent.values()))
        if steady and time.monotonic() < due:
            self._schedule(due)
        else:
            self._send_unsent()

    def _send_unsent(self) -> None:
        if not self._unsent:
            return
        facts, self._unsent = list(self._unsent.values()), {}
        self._sent_at = time.monotonic()
        self._changing = any(fact.overwritten for fact in facts)
        # A fact that keeps changing gets no new burst, or it would never settle at the steady rate.
        self._free_at = max(self._free_at, self._sent_at - (0 if self._changing else BURST * FRAME_GAP_S))
        frames: dict[object, list[Fact]] = {}
        # A fact that was refused last time goes in a frame of its own.
        suspects = {fact.change for fact in facts if fact.key in self._refused}
        for fact in facts:
            if same := self._on_bridge(fact.key, fact.encoded):
                _share_answer(same, fact)
            else:
                self._sent[fact.key] = fact
                self._current.add(fact.key)
                frames.setdefault((fact.key[0], fact.hidden, fact.change in suspects and fact.change), []).append(fact)
        for frame in frames.values():
            self._send_frame(frame)

    def _send_frame(self, facts: list[Fact]) -> None:
        self._unanswered += 1
        self._free_at += FRAME_GAP_S
        frame = _frame(facts)
        if any(fact.overwritten for fact in facts):
            frame["changing"] = True
        self._send(frame, partial(self._settle, facts))

    def _settle(self, facts: list[Fact], answer: Answer) -> None:
        self._unanswered -= 1
        keys = {fact.key for fact in facts}
        unneeded = not isinstance(answer, BridgeError) and answer.unneeded
        self._unneeded = self._unneeded | keys if unneeded else self._unneeded - keys
        unwatched = not isinstance(answer, BridgeError) and answer.unwatched
        self._unwatched = self._unwatched | keys if unwatched else self._unwatched - keys
        self._moves = max(0, self._moves - (not isinstance(answer, BridgeError)))
        if self._moves > self._unanswered:
            self.invalidate()
        if not isinstance(answer, BridgeError):
            self._refused -= keys
        elif answer.code in _CAUSED_BY_A_FACT and len({fact.change for fact in facts}) > 1:
            return self._send_halves(facts, answer)
        else:
            self._current -= keys
            if answer.code in _CAUSED_BY_A_FACT:
                self._refused |= keys
            if answer.code not in ("abandoned", "closed"):
                log.warning("The facts %s were refused: %s", [name for _, name in keys], answer.message)
        for fact in facts:
            fact.answer.set_result(answer)

    def _send_halves(self, facts: list[Fact], error: BridgeError) -> None:
        """Finds the fact that the bridge refuses, so that those which were merged with it do not fail too."""
        changes = sorted({fact.change for fact in facts})
        halves: tuple[list[Fact], list[Fact]] = ([], [])
        for fact in facts:
            latest = self._sent.get(fact.key)
            if latest is fact:
                halves[fact.change >= changes[len(changes) // 2]].append(fact)
            elif latest:
                _share_answer(latest, fact)
            else:
                fact.answer.set_result(error)
        for half in filter(None, halves):
            self._send_frame(half)


def _frame(facts: list[Fact]) -> dict[str, Any]:
    values = {fact.key[1]: fact.value for fact in facts}
    return {"type": "state.set", "values": values, "contact": facts[0].key[0], "hidden": facts[0].hidden}


def _share_answer(source: Fact, target: Fact) -> None:
    source.answer.add_done_callback(lambda done: target.answer.set_result(done.result()))
