"""The record of what has run for one message, which decides whether a call merely repeats another."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bridge.commands.coerce import listed, same
from bridge.commands.registry import name_key, name_keys
from bridge.commands.schemas import resolve
from bridge.protocol.shapes import CommandSpec
from bridge.storage.state import DONE


@dataclass(eq=False, slots=True)
class Effect:
    """A call, whether it ran or was answered with the outcome of an earlier one."""

    call: str
    name: str
    args: dict[str, Any]
    """The validated arguments, before any hook changed them."""
    outcome: Mapping[str, Any] | None = None
    """The fields of its result, once it has one."""
    speaker: str | None = None
    """In a group, the member who made it."""
    by_pack: bool = False
    """A Python command made it, so it counts only towards `max_per_turn`."""
    built_in: bool = False
    read_only: bool = False
    response: int = -1
    """The number of the response that made it, within the present version of the reply."""
    count: int = 1
    """How often that response has made the same call, this one included."""
    formats: set[str] = field(default_factory=set)
    """The formats in which that response wrote it."""
    first: "Effect | None" = None
    """The call whose outcome it gets instead of running."""

    @property
    def stands(self) -> bool:
        """Whether it has, or may have, changed the world. Any other call may be made again."""
        outcome = (self.first or self).outcome
        return not (self.by_pack or self.read_only) and outcome is not None and outcome["status"] in DONE

    def outcome_for(self, speaker: str | None) -> Mapping[str, Any]:
        """Other members of a group get only the status, as the value may be private."""
        assert self.outcome
        return self.outcome if speaker == self.speaker else {"status": self.outcome["status"]}

    def outdates(self, other: "Effect") -> bool:
        """Returns whether this call makes it worthwhile to run `other` again.

        That is so if both are the same command (on, off, on), or if `other` returned a value that may have changed.
        """
        returned = other.outcome is not None and other.outcome.get("value") is not None
        return self.built_in == other.built_in and (returned or name_key(self.name) == name_key(other.name))


def same_call(spec: CommandSpec, args: dict[str, Any], other: Effect) -> bool:
    """An omitted argument equals its default, and `allowed` values match loosely."""
    if name_key(other.name) not in name_keys(spec):
        return False
    for key in args.keys() | other.args.keys():
        default = resolve(spec.parameters.get("properties", {}).get(key), spec.parameters).get("default")
        ours, theirs = args.get(key, default), other.args.get(key, default)
        if not (same(ours, theirs) or (key in spec.allowed and listed(ours, [theirs]))):
            return False
    return True


class Effects:
    def __init__(self, retried: Sequence[Effect] = (), edited: Sequence[Effect] = ()) -> None:
        """`retried` has run for these same words, and `edited` for the words that they replaced."""
        self._retried = retried
        self._edited = edited
        self._own: list[Effect] = []
        self._response = 0

    def next_response(self) -> None:
        self._response += 1

    def twin(self, spec: CommandSpec, args: dict[str, Any], via: str) -> str | None:
        """Returns the id of a call that this response has written in another format.

        A call that is written n times in one format and m in another is made max(n, m) times.
        """
        twin = next((each for each in self._in_response(spec, args) if via not in each.formats), None)
        if twin:
            twin.formats.add(via)
        return twin.call if twin else None

    def add(self, spec: CommandSpec, effect: Effect) -> None:
        """Records a call, and sets its `first` unless it is to run."""
        effect.response, effect.count = self._response, len(self._in_response(spec, effect.args)) + 1
        if not (spec.repeatable or effect.read_only):
            edited = _alike(spec, effect.args, (each for each in self._edited if each.stands))
            effect.first = (
                self._in_earlier_response(spec, effect)
                or self._for_same_words(spec, effect.args)
                or next(iter(edited[effect.count - 1 :]), None)
            )
        self._own.append(effect)

    def settle(self, call: str, result: Mapping[str, Any]) -> None:
        """Records a result, even a late one."""
        for effect in (*self._own, *self._retried, *self._edited):
            if effect.call == call:
                effect.outcome = result

    def retract(self, kept: Collection[str]) -> None:
        """Forgets this response's calls, which were reasoning. The answer usually makes those that are `kept` again."""
        self._own = [each for each in self._own if each.response < self._response or each.call in kept]
        for effect in self._own:
            effect.formats = set()

    def is_shown(self, repeat: Effect) -> bool:
        """Returns whether this version of the reply already has a chip for the call that is repeated."""
        return any(repeat.first in (each, each.first) for each in self._own if each is not repeat)

    def runs_in_retries(self, spec: CommandSpec) -> int:
        named = (each for each in self._retried if name_key(each.name) in name_keys(spec))
        return sum(bool(each.outcome and each.outcome["status"] in DONE) for each in named)

    def is_done(self, spec: CommandSpec) -> bool:
        """Returns whether an earlier version of the reply has settled every call of this command."""
        return not spec.repeatable and self._for_same_words(spec, {}) is not None

    def _in_response(self, spec: CommandSpec, args: dict[str, Any]) -> list[Effect]:
        return _alike(spec, args, (each for each in self._own if each.response == self._response))

    def _in_earlier_response(self, spec: CommandSpec, call: Effect) -> Effect | None:
        # A built-in command acts on its caller's own memory, so two members' calls are never the same.
        standing = (each for each in self._own if each.response < self._response and each.stands)
        earlier = [each for each in standing if not each.built_in or each.speaker == call.speaker]
        if not (alike := _alike(spec, call.args, earlier)):
            return None
        # Look only after the latest such call. Otherwise a model that restates all its calls would run them again.
        last = alike[-1]
        between = (each for each in earlier if each.response > last.response and not each.first)
        return None if any(each.outdates(last) for each in between) else last.first or last

    def _for_same_words(self, spec: CommandSpec, args: dict[str, Any]) -> Effect | None:
        """Any run of the command will do. One with the same arguments is best, and then one that has no chip yet."""
        shown = [each.first for each in self._own]
        runs = (each for each in self._retried if each.stands and name_key(each.name) in name_keys(spec))
        return min(runs, key=lambda each: (not same_call(spec, args, each), each in shown), default=None)


def _alike(spec: CommandSpec, args: dict[str, Any], effects: Iterable[Effect]) -> list[Effect]:
    return [each for each in effects if same_call(spec, args, each)]
