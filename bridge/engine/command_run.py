"""Takes one call from its arguments to its result: hooks, rules, the player's consent, and the game or a pack."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, cast

import orjson

from bridge.commands.binding import bind
from bridge.commands.call import Call, Refusal
from bridge.commands.registry import Registry
from bridge.commands.rules import broken_rule, check_rules, depends_on_earlier_calls
from bridge.commands.values import spell_call
from bridge.engine.catalog import CommandCatalog
from bridge.engine.decider import Decider
from bridge.engine.feature import Feature
from bridge.engine.gateway import ModelGateway
from bridge.engine.pack_runner import PackRunner
from bridge.engine.reply import ReplyContext
from bridge.engine.results import Results, result_entry
from bridge.errors import BridgeError
from bridge.packs.commands import PackCommand
from bridge.packs.scope import Outcome, PackScope
from bridge.protocol.outgoing import CommandCall
from bridge.protocol.shapes import CommandSpec
from bridge.slot.clients import Client, ClientRegistry
from bridge.storage.entries import pick
from bridge.storage.schema import AnyEntry, CallStage, CallStatus, Stage, Verdict
from bridge.storage.state import RAN
from bridge.storage.unfinished import Part

logger = logging.getLogger(__name__)

_CALL_FRAME_BYTES = 640
"""What a `command.call` takes beside its arguments, at most."""
_NEXT_STAGES: Mapping[CallStage | None, Sequence[CallStage]] = {
    None: ("confirm", "held", *RAN),  # It waits for earlier calls, hooks and rules.
    "confirm": ("held",),  # It waits for the player. It reserves nothing, so the rules are checked again.
    "held": RAN,  # It waits for a game that is paused or away, or for another thread's Python command.
}
"""A call's lifecycle. It may end at any stage. Once the game or a pack has it, its use is spent."""


@dataclass(frozen=True, slots=True)
class CommandServices:
    """The parts of a slot that a call passes through."""

    catalog: CommandCatalog
    clients: ClientRegistry
    packs: PackRunner
    results: Results
    models: ModelGateway
    features: Sequence[Feature]


class TurnCalls(Protocol):
    """The other calls of the same turn."""

    def runs_of(self, spec: CommandSpec) -> int: ...

    def settle(self, call: str, verdict: Verdict) -> None: ...

    def submit_for(self, parent: "CommandRun", call: Call, part_of: str | None) -> "CommandRun": ...


class _Stop(Exception):
    """Ends the call with this status, code and message, and the rule that it broke, if any."""


class CommandRun:
    def __init__(
        self,
        turn: ReplyContext,
        calls: TurnCalls,
        services: CommandServices,
        call: str,
        spec: CommandSpec,
        args: dict[str, Any],
    ) -> None:
        self.id = call
        self.spec = spec
        self.args = args
        self.asked = args
        """The arguments before hooks and rules changed them."""
        self.stage: CallStage | None = None
        self.result: Verdict | None = None
        self.over = asyncio.Event()
        self.parent: CommandRun | None = None
        """The Python command that made this call."""
        self.children: list[CommandRun] = []
        self.done_before: list[Part] = []
        """What the game did for earlier runs of this Python command that never finished."""
        self.feature: Feature | None = None
        """The feature whose built-in command this is."""
        self.repeat_of: dict[str, Any] | None = None
        """The outcome of the call that this one repeats. It gets that outcome, and does not run."""
        self.by_designer = False
        """Whether the config or the story chose it, and not the model."""
        self.must_confirm = False
        self.commit_with: Sequence[AnyEntry] = ()
        """Entries that are written in the same step as it is sent, so that no save or retry can part the two."""
        self._turn = turn
        self._calls = calls
        self._services = services
        self._clients = services.clients
        self._runtime = turn.log.runtime
        self._task: asyncio.Task[None] | None = None
        self._sent_or_over = asyncio.Event()
        self._in_pack = False
        self._carried_out: list[str] = []
        """The calls of this Python command that the game has carried out."""

    @property
    def was_sent(self) -> bool:
        return self.stage in RAN

    def start(self, earlier: list["CommandRun"]) -> None:
        self._task = asyncio.create_task(self._run(earlier))

    def confirm(self, allow: bool) -> bool:
        """Returns whether the call was waiting for this answer."""
        if self.stage != "confirm" or self.over.is_set():
            return False
        if allow:
            self._move("held")
            self._clients.notify()
        else:
            self.stop("refused", "declined", "The player declined. Do not ask again unless they do.")
        return True

    def stop(self, status: CallStatus, code: str, message: str, rule: dict[str, Any] | None = None) -> None:
        logger.info("%s %s in slot %r (%s): %s", self.spec.name, status, self._turn.log.name, code, message)
        verdict = Verdict(status=status, code=code, error=message)
        self.conclude(verdict | {"rule": rule} if rule else verdict)

    def answer_repeat(self, first: Mapping[str, Any]) -> None:
        logger.info("%s did not run again in slot %r: it has run for this message", self.spec.name, self._turn.log.name)
        if self.commit_with:
            self._turn.write(*self.commit_with)
        verdict = cast(Verdict, pick(first, "status", "value", "error", "code", "no_memory", "first", "ran_with"))
        # Memory holds the first outcome already, and would take a second one for a second act.
        self.conclude(verdict | {"repeat": True, "memory_text": ""})

    def conclude(self, verdict: Verdict) -> None:
        if self.result is None:
            self._turn.write(result_entry(self._turn.place, self.id, self.spec.name, verdict))
            self.result = verdict
            self._calls.settle(self.id, verdict)
            self.halt()

    def halt(self) -> None:
        """Stops waiting, without writing anything."""
        if self.over.is_set():
            return
        if self._task and self._task is not asyncio.current_task():
            self._task.cancel()
        self._services.results.waiting.pop(self.id, None)
        for client in self._clients.all:
            client.unanswered.pop(self.id, None)
        self._sent_or_over.set()
        self.over.set()
        self._clients.notify()

    async def _run(self, earlier: list["CommandRun"]) -> None:
        try:
            self._in_pack = not self.parent and not self._clients.owner(self.spec.name)
            # Rules, hooks and packs read what earlier calls change, so they wait for their results.
            in_order = self._in_pack or depends_on_earlier_calls(self.spec)
            in_order = in_order or self._runtime.packs.hooks.has("before_command")
            for other in earlier:
                await (other.over if in_order or other._in_pack else other._sent_or_over).wait()
            await self._apply_hooks()
            self._check_rules()
            if self.spec.only_if_asked and not (self.parent or self.by_designer):
                await Decider(self._turn, self._services.catalog, self._services.models).check_asked(self.spec)
            if self.spec.confirm or self.must_confirm:
                await self._ask_player()
            await (self._run_in_pack() if self._in_pack else self._run_in_game())
        except _Stop as stop:
            self.stop(*stop.args)
        except BridgeError as error:
            if not self._turn.log.journal.fault:
                self.stop("refused", error.code, error.message)
        except Exception:
            logger.exception("The call of %s in slot %r crashed", self.spec.name, self._turn.log.name)
            self.stop("unknown" if self.was_sent else "failed", "internal", "The bridge failed.")

    def _move(self, stage: CallStage) -> None:
        if self.over.is_set():  # A hook has swallowed the cancellation.
            raise asyncio.CancelledError
        assert stage in _NEXT_STAGES.get(self.stage, ()), f"A call cannot go from {self.stage} to {stage}."
        entry = Stage(kind="stage", **self._turn.place, call=self.id, name=self.spec.name, stage=stage)
        if self.args != self.asked:
            entry["args"] = self.args
        self._turn.write(*(self.commit_with if stage in RAN else ()), entry)
        self.stage = stage

    def _hold(self) -> None:
        if self.stage is None:
            self._move("held")

    def _send(self, stage: CallStage) -> None:
        """Checks the rules and spends the use in one step, so that of two racing threads only one can pass."""
        self._check_rules()
        self._move(stage)
        self._services.results.waiting[self.id] = self
        self._sent_or_over.set()

    def _gone(self) -> _Stop:
        return _Stop("failed", "command_gone", f"{self.spec.name} is no longer available, so it did not run.")

    def _timeout(self) -> float:
        return self.spec.timeout_s or self._runtime.config.limits.command_timeout_s

    async def _apply_hooks(self) -> None:
        hooks = self._runtime.packs.hooks
        if hooks.has("before_command"):
            scope = self._services.catalog.scope(self._turn.contact, self._turn.speaker)
            args = await hooks.before_command(self.spec.name, self.args, scope)
            bound = bind(Registry([self.spec]), Call(self.spec.name, "json", args))
            if isinstance(bound, Refusal):
                logger.error("A before_command hook left arguments that do not fit: %s", bound.message)
                raise _Stop("refused", "hook_failed", "A hook of the game failed.")
            self.args = bound.args

    def _check_rules(self) -> None:
        contact, catalog = self._turn.speaker, self._services.catalog
        if not (self.parent or self.by_designer) and not catalog.of(contact).find(self.spec.name):
            raise self._gone()
        context = catalog.rule_context(contact)
        checked = check_rules(self.spec, self.args, context, self._calls.runs_of(self.spec))
        if isinstance(checked, Refusal):
            raise _Stop("refused", checked.code, checked.message, broken_rule(checked.code, self.spec, context))
        self.args = checked

    async def _ask_player(self) -> None:
        client = self._clients.owner(self.spec.name)
        self._move("confirm")
        while self.stage == "confirm" and not self.over.is_set():
            # A change of scene ends the question. A dropped link does not, as the client may come back.
            if client and client.peer and not self._clients.owner(self.spec.name):
                raise self._gone()
            await self._clients.wait(0, frozen=True)

    async def _run_in_game(self) -> None:
        client, journal = await self._wait_for_client(), self._turn.log.journal
        if client.max_frame_bytes and len(orjson.dumps(self.args)) + _CALL_FRAME_BYTES > client.max_frame_bytes:
            raise _Stop("refused", "bad_argument", "The arguments are too long for the game.")
        self._send("game")
        frame = CommandCall(
            type="command.call",
            call=self.id,
            name=self.spec.name,
            args=self.args,
            contact=self._turn.contact,
            checkpoint=journal.head,
            play=journal.ledger.play,
        )
        if "speaker" in self._turn.place:
            frame["speaker"] = self._turn.speaker
        client.send_call(journal, frame)
        left = self._timeout()
        while self.result is None:
            if client not in self._clients.all or not client.commands.find(self.spec.name):
                raise _Stop("unknown", "command_gone", "The game removed the command before it answered.")
            if left <= 0:
                raise _Stop("unknown", "command_timeout", "The game did not answer in time.")
            left = await self._clients.wait(left, frozen=client.frozen)

    async def _wait_for_client(self) -> Client:
        """Holds the call while its client is paused or away."""
        name, left = self.spec.name, self._timeout()
        while (client := self._clients.owner(name)) is None or not client.listening:
            if client is None:
                raise self._gone()
            if left <= 0:
                raise _Stop("failed", "command_timeout", "The game is not connected, so it did not run.")
            self._hold()
            left = await self._clients.wait(left, frozen=client.frozen)
        current = client.commands.find(name)
        if current and current is not self.spec:  # A new scene may have registered it with another schema or rules.
            bound = bind(client.commands, Call(name, "json", self.args))
            if isinstance(bound, Refusal):
                raise _Stop("refused", bound.code, bound.message)
            if current.confirm and not self.spec.confirm:
                raise _Stop("failed", "command_gone", f"{name} has changed, so it did not run. Call it again.")
            self.spec, self.args = bound.spec, bound.args
        return client

    async def _run_in_pack(self) -> None:
        packs = self._services.packs
        if packs.must_wait(command := self._pack_command()):
            self._hold()
            await packs.wait_for_state(command)
            command = self._pack_command()
        self._send("pack")
        self.done_before = [
            each for each in self._turn.log.state.parts if each["sent"] and each["of"] == self._spelled()
        ]
        packs.start(self.id, command, self.args, self._pack_scope, self._carried_out)
        left = self._timeout()
        while self.result is None:
            if left <= 0:
                raise _Stop("unknown", "command_timeout", "It did not finish in time.")
            # Its calls to the game have timeouts of their own, which a pause freezes.
            left = await self._clients.wait(left, frozen=any(child.result is None for child in self.children))

    def _spelled(self) -> str:
        return spell_call(self.spec.name, dict(sorted(self.args.items())))

    def _pack_command(self) -> PackCommand:
        """A game's command that has just been removed must not fall through to a pack's, whose rules are unchecked."""
        command, schema = self._runtime.packs.commands.get(self.spec.name), {"parameters"}
        if command is None or command.spec.model_dump(exclude=schema) != self.spec.model_dump(exclude=schema):
            raise self._gone()
        return command

    def _pack_scope(self) -> PackScope:
        return replace(self._services.catalog.scope(self._turn.contact, self._turn.speaker), call_game=self._call_game)

    async def _call_game(self, name: str, args: dict[str, Any], has_read: bool) -> Outcome:
        if self.over.is_set():
            return Outcome(False, error="The turn is over, so the game was not asked.")
        # A command that has read nothing cannot be keeping count, so its calls always run.
        child = self._calls.submit_for(self, Call(name, "json", args), self._spelled() if has_read else None)
        awaited = self._services.results.awaited
        answered = awaited[child.id] = asyncio.get_running_loop().create_future()
        try:
            self._clients.notify()
            await child.over.wait()
            result = child.result or Verdict(
                status="unknown" if child.was_sent else "cancelled", error="The turn is over."
            )
            if result["status"] == "unknown":
                # The pack waits on for a late result. Told of a failure, it would do the same again next time.
                if not self.over.is_set():
                    self.stop("unknown", result["code"], result["error"])
                result = await answered
        finally:
            del awaited[child.id]
        if result["status"] == "ok":
            self._carried_out.append(child.id)
        return Outcome(result["status"] == "ok", result.get("value"), result.get("error"), repeat="repeat" in result)
