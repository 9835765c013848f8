"""Runs Python commands in the background, so that one can give a late result after its turn has ended."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Any

from bridge.engine.results import Results
from bridge.errors import BridgeError
from bridge.packs.commands import PackCommand
from bridge.packs.scope import Outcome, PackScope
from bridge.slot.log import SlotLog

_OVERTIME = 10
"""A command may run for this many of its timeouts before it is cancelled."""


class PackRunner:
    def __init__(self, log: SlotLog, results: Results, on_result: Callable[[], None]) -> None:
        self._log = log
        self._results = results
        self._on_result = on_result
        self._released = asyncio.Event()
        """This is set while no command has the slot's state to itself."""
        self._released.set()

    def must_wait(self, command: PackCommand) -> bool:
        """Commands that take a `Context` run one at a time, or two threads could both read "not paid yet"."""
        return command.takes_context and not self._released.is_set()

    async def wait_for_state(self, command: PackCommand) -> None:
        """Call `start` after this without waiting for anything else."""
        while self.must_wait(command):
            await self._released.wait()

    def start(
        self, call: str, command: PackCommand, args: dict[str, Any], scope: Callable[[], PackScope], made: list[str]
    ) -> None:
        """`made` collects the calls that the game carries out for it."""
        released = asyncio.Event()
        if command.takes_context:
            self._released = released
        task = self._log.spawn(self._run(call, command, args, scope, made, released))
        task.add_done_callback(lambda _: released.set())

    async def _run(
        self,
        call: str,
        command: PackCommand,
        args: dict[str, Any],
        make_scope: Callable[[], PackScope],
        made: list[str],
        released: asyncio.Event,
    ) -> None:
        log = self._log
        timeout_s = command.spec.timeout_s or log.runtime.config.limits.command_timeout_s
        with contextlib.suppress(BridgeError):
            await log.journal.safe()
            running = asyncio.ensure_future(command.run(args, scope := make_scope()))
            try:
                timeouts = 0
                while not (await asyncio.wait([running], timeout=timeout_s))[0]:
                    timeouts += 1
                    if call not in log.state.calls:  # Its turn has given up on it.
                        released.set()
                        if timeouts >= _OVERTIME:
                            return
            finally:
                running.cancel()
            outcome = running.result()
            async with log.locked():
                # It worked on a copy, and a late result must not undo what other commands have done since.
                if any(log.state.pack.get(key) != scope.state.get(key) for key in outcome.state):
                    outcome = Outcome(False, error="The world changed while it ran, so it had no effect.")
                try:
                    await self._results.take(call, outcome, "pack", made)
                finally:
                    self._on_result()
