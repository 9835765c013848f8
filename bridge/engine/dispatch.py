"""Binds a turn's calls to commands, keeps them in order, and catches repeats and loops."""

from collections.abc import Sequence
from typing import Any

from bridge.commands.binding import Bound, bind
from bridge.commands.call import Call, Refusal
from bridge.commands.effects import Effect, Effects, same_call
from bridge.commands.registry import Registry, name_key
from bridge.commands.rules import broken_rule
from bridge.engine.command_run import CommandRun, CommandServices
from bridge.engine.feature import Feature
from bridge.engine.reply import ReplyContext
from bridge.engine.results import verdict_of
from bridge.protocol.shapes import CommandSpec
from bridge.storage import schema
from bridge.storage.entries import new_id
from bridge.storage.schema import AnyEntry, Verdict


class Dispatcher:
    def __init__(self, turn: ReplyContext, services: CommandServices, effects: Effects) -> None:
        self.runs: dict[str, CommandRun] = {}
        self.earlier_runs: list[CommandRun] = []
        """The calls of the turn's earlier replies."""
        self._turn = turn
        self._services = services
        self._catalog = services.catalog
        self._runtime = turn.log.runtime
        self.effects = effects
        self._current: list[CommandRun] = []
        """The calls of the response that is being read."""
        self._held: list[CommandRun] = []
        """Its first repeat of a call, and all that follow. They wait for it to end, since it may be a loop."""
        self._most_alike = 0

    @property
    def looping(self) -> bool:
        """Whether the response being read has made one call more than `limits.same_call` times."""
        return self._most_alike > self._runtime.config.limits.same_call

    def submit(self, call: Call, *, too_many: bool = False) -> str:
        """Returns the id of the call, or of an earlier one that it merely repeats in another format."""
        for feature in self._services.features:
            call = feature.normalise(self._turn.speaker, call)
        bound = bind(self._catalog.of(self._turn.speaker), call)
        if too_many:
            most = self._runtime.config.limits.calls_per_reply
            bound = Refusal("too_many_calls", f"A reply may hold {most} calls. This one and the rest did not run.")
        if isinstance(bound, Bound) and (twin := self.effects.twin(bound.spec, bound.args, call.via)):
            self._turn.guards.append("twin_call")
            return twin
        self._admit(run := self._open(call, bound))
        return run.id

    async def run_for_designer(self, call: Call, commit_with: Sequence[AnyEntry], confirm: bool = True) -> Verdict:
        """Runs a command that the config or the story chose, which need not be one of the contact's."""
        commands = self._catalog.unlocked(self._catalog.everything(), self._turn.speaker)
        run = self._open(call, bind(commands, call))
        run.by_designer, run.commit_with, run.must_confirm = True, commit_with, confirm
        self._admit(run)
        return (await self.drain(whole=True))[0]

    def submit_for(self, parent: CommandRun, call: Call, part_of: str | None) -> CommandRun:
        """Starts a Python command's call to the game, unless a run that never finished has made it."""
        run = self._open(call, bind(Registry(self._services.clients.game_specs()), call), parent, part_of)
        done = (part for part in parent.done_before if (part["name"], part["args"]) == (run.spec.name, run.args))
        if run.result is None and part_of and (part := next(done, None)):
            parent.done_before.remove(part)
            run.answer_repeat({"status": "ok", "value": part["value"], "first": part["call"]})
        elif run.result is None:
            run.start(list(parent.children))
        parent.children.append(run)
        return run

    def runs_of(self, spec: CommandSpec) -> int:
        """Counts the runs of a command in this turn, its retries included. A failed run is not counted."""
        key = name_key(spec.name)
        runs = (*self.earlier_runs, *self.runs.values())
        sent = (run for run in runs if run.was_sent and name_key(run.spec.name) == key)
        now = sum(run.result is None or run.result["status"] != "failed" for run in sent)
        return now + self.effects.runs_in_retries(spec)

    def settle(self, call: str, verdict: Verdict) -> None:
        self.effects.settle(call, verdict)

    def retract(self) -> None:
        """Cancels the unsent calls of this response so far, which has turned out to be reasoning."""
        kept = [run for run in self._current if run.was_sent or (run.result and run.result.get("repeat"))]
        for run in self._current:
            if run not in kept:
                run.conclude({"status": "cancelled"})
        self.effects.retract([run.id for run in kept])
        self._current, self._held, self._most_alike = kept, [], 0

    async def drain(self, *, whole: bool) -> list[Verdict]:
        """Waits for the results of one response's calls. Held and built-in calls run only if it came `whole`."""
        self._turn.check_running()
        whole = whole and not self.looping
        if whole:
            for run in self._held:
                self._start(run)
        elif self._held:
            self._refuse_held()
        runs, self._current, self._held, self._most_alike = self._current, [], [], 0
        for feature in self._services.features:
            await self._run_built_in(
                feature, [run for run in runs if run.feature is feature and not run.repeat_of], whole
            )
        for run in runs:
            await run.over.wait()
        self.effects.next_response()
        return [run.result for run in runs if run.result]

    def halt(self) -> None:
        for run in self.runs.values():
            run.halt()

    def _admit(self, run: CommandRun) -> None:
        self._current.append(run)
        if run.result is None and self._most_alike > 1:
            self._held.append(run)
        elif run.result is None:
            self._start(run)

    def _start(self, run: CommandRun) -> None:
        if run.repeat_of:
            run.answer_repeat(run.repeat_of)
        elif not run.feature:
            run.start([other for other in self._current[: self._current.index(run)] if not other.feature])

    def _refuse_held(self) -> None:
        first, *others = self._held
        why = "Your reply was stopped while repeating a call. The repeats, and all calls after them, did not run."
        first.stop("refused", "looping", why)
        for run in others:
            run.conclude({"status": "refused", "code": "looping", "error": why, "merged": True})

    async def _run_built_in(self, feature: Feature, batch: list[CommandRun], whole: bool) -> None:
        valid = [run for run in batch if run.result is None]
        if not whole:
            for run in valid:
                run.stop("refused", "cut_off", "The reply was cut off, so this did not run.")
        elif valid:
            calls = [Refusal(r.result["code"], r.result["error"]) if r.result else Bound(r.spec, r.args) for r in batch]
            outcomes, entries = await feature.run(self._turn, calls)
            if entries:
                self._turn.write(*entries)
            for run, outcome in zip(valid, outcomes, strict=True):
                run.conclude(verdict_of(outcome, no_memory=run.spec.no_memory))

    def _open(
        self, call: Call, bound: Bound | Refusal, parent: CommandRun | None = None, part_of: str | None = None
    ) -> CommandRun:
        """Logs a call, and refuses it at once if its name or arguments do not fit."""
        turn, call_id = self._turn, new_id()
        if isinstance(bound, Bound):
            spec, args = bound.spec, bound.args
        else:
            known = self._catalog.of(turn.speaker).find(call.name)
            spec = known or CommandSpec.model_construct(name=call.name[:64] or "?")
            args = {str(place): value for place, value in enumerate(call.positional, 1)} | call.args
        run = self.runs[call_id] = CommandRun(turn, self, self._services, call_id, spec, args)
        run.parent, run.feature = parent, None if parent else self._feature_of(spec.name)
        entry = schema.Call(kind="call", **turn.place, call=call_id, name=spec.name, args=args, via=call.via)
        shows = {name_key(name): show for name, show in self._runtime.config.tablet.show.items()}
        if show := shows.get(name_key(spec.name), "hidden" if run.feature else None):
            entry["show"] = show
        if parent:
            entry["by"] = parent.id
            if part_of:
                entry["part_of"] = part_of
            if self._catalog.rule_context(turn.speaker).hides(spec):
                entry["show"] = "hidden"
        if isinstance(bound, Refusal):
            entry["unreadable"] = True
        elif not parent and self._record(run, call.via):  # A pack's calls are the designer's code, and never repeats.
            entry["show"] = "hidden"
        turn.write(entry)
        if isinstance(bound, Refusal):
            run.stop("refused", bound.code, bound.message, self._rule_that_hides(call.name))
        return run

    def _record(self, run: CommandRun, via: str) -> bool:
        """Adds a call to the message's effects. Returns whether it repeats one that its bubble shows already."""
        effect = Effect(run.id, run.spec.name, run.args, speaker=self._turn.place.get("speaker"), formats={via})
        effect.built_in, effect.read_only = bool(run.feature), bool(run.feature and run.feature.read_only)
        self.effects.add(run.spec, effect)
        self._most_alike = max(self._most_alike, 0 if run.spec.repeatable else effect.count)
        if first := effect.first:
            run.repeat_of = {**first.outcome_for(effect.speaker), "first": first.call}
            if not same_call(run.spec, run.args, first):
                run.repeat_of["ran_with"] = first.args
        return bool(first) and self.effects.is_shown(effect)

    def _rule_that_hides(self, name: str) -> dict[str, Any] | None:
        """The model is told that a hidden command does not exist. Its designer needs the real cause."""
        spec = self._catalog.of(self._turn.contact, locked=True).find(name)
        context = self._catalog.rule_context(self._turn.contact)
        return broken_rule("not_available", spec, context) if spec and context.hides(spec) else None

    def _feature_of(self, name: str) -> Feature | None:
        contact = self._turn.speaker
        if self._catalog.of(contact, built_in=False).find(name):
            return None
        owners = (each for each in self._services.features if any(spec.name == name for spec in each.commands(contact)))
        return next(owners, None)
