"""The clients of a slot, and the commands that they and the packs offer."""

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

from bridge.commands.registry import Registry
from bridge.packs.loader import Packs
from bridge.protocol import IN_FLIGHT
from bridge.protocol.outgoing import CommandCall
from bridge.protocol.shapes import CommandSpec
from bridge.slot.feed import Peer
from bridge.slot.runtime import Runtime
from bridge.storage.journal import Journal

REPLACED = 4001
GAME_WAIT_S = 6.0
"""A little more than the longest pause between two of a client's attempts to reconnect."""


@dataclass(eq=False)
class Client:
    """A game or a tablet. It outlives its socket for a while, so that it can reconnect and answer its calls."""

    id: str | None
    """The `client` of its `hello`."""
    peer: Peer | None = None
    commands: Registry = field(default_factory=Registry)
    locale: str | None = None
    max_frame_bytes: int | None = None
    paused: bool = False
    holds_facts: bool = False
    """Whether it has been told that nobody needs the facts which it keeps changing."""
    unheard: bool = False
    """Whether the bridge is busy with one of its frames, so that a result may be waiting unread behind it."""
    unanswered: dict[str, CommandCall] = field(default_factory=dict)
    unsure: bool = False
    """Whether those calls went to a socket that has since closed."""
    superseded: bool = False
    """Another client has registered while it was away, as when a game quits from its pause menu and starts again."""
    expiry: asyncio.TimerHandle | None = None

    @property
    def frozen(self) -> bool:
        """Whether the timeouts of its calls are suspended."""
        return self.unheard or (self.paused and not self.superseded)

    @property
    def listening(self) -> bool:
        return self.peer is not None and not self.paused

    def send_call(self, journal: Journal, frame: CommandCall) -> None:
        self.unanswered[frame["call"]] = frame
        if self.peer:
            journal.when_safe(partial(self.peer.send, frame))

    def resend_calls(self, journal: Journal) -> None:
        """Repeats the calls that may have been lost with this client's last socket."""
        if self.peer and self.unsure and not self.paused:
            self.unsure = False
            for left, frame in enumerate(self.unanswered.values(), 1 - len(self.unanswered)):
                # The head is past all of them, so it agrees with the world only once the last has run.
                checkpoint = journal.head + IN_FLIGHT * bool(left)
                journal.when_safe(partial(self.peer.send, frame | {"checkpoint": checkpoint}))


class ClientRegistry:
    def __init__(self, runtime: Runtime) -> None:
        self.all: list[Client] = []
        """The client that registered commands last is at the end."""
        self.failed_loads: deque[tuple[str, str]] = deque(maxlen=16)
        """The id of each, and the play that went on. The requests that were behind it name the one for the other."""
        self._runtime = runtime
        self._registries: dict[tuple[object, ...], Registry] = {}
        self._packs: Packs | None = None
        self._change = asyncio.Event()
        self._game_due = 0.0

    def find(self, client_id: str | None) -> Client | None:
        return next((client for client in self.all if client_id is not None and client.id == client_id), None)

    def join(self, peer: Peer, client_id: str | None) -> Client:
        client = self.find(client_id)
        if client is None:
            self.all.append(client := Client(client_id))
        if client.peer:
            client.peer.close(REPLACED, "A newer socket has the same client.")
        if client.expiry:
            client.expiry.cancel()
        client.peer, client.unsure, client.superseded = peer, True, False
        self._changed()
        return client

    def leave(self, peer: Peer) -> None:
        for client in [client for client in self.all if client.peer is peer]:
            client.peer = None
            if client.id is None or not (client.commands.specs or client.unanswered):
                self.all.remove(client)
            else:
                self._expire_later(client)
            self._changed()

    def register(self, client: Client, specs: Iterable[CommandSpec]) -> None:
        client.commands = Registry(specs)
        self.all.sort(key=lambda other: other is client)
        for other in self.all if client.commands.specs else ():
            if other.expiry and other.frozen and not other.peer:
                other.expiry.cancel()
                other.superseded = True
                self._expire_later(other)
        self._changed()

    def forget_absent(self) -> None:
        """Drops the disconnected clients after a load, since their calls and commands belong to the abandoned play."""
        self.close()
        self.all = [client for client in self.all if client.peer]
        self._changed()

    def owner(self, name: str) -> Client | None:
        return next((client for client in reversed(self._ranked()) if client.commands.find(name)), None)

    def game_specs(self, without: Client | None = None) -> list[CommandSpec]:
        return [spec for client in self._ranked() if client is not without for spec in client.commands.specs]

    def registry(self, names: list[str] | None, built_in: tuple[CommandSpec, ...] = ()) -> Registry:
        """Returns the named commands. Of two with one name, a game's beats a pack's, which beats a built-in one."""
        if self._packs is not self._runtime.packs:
            self._packs, self._registries = self._runtime.packs, {}
        key = (None if names is None else tuple(names), *map(id, built_in))
        if key not in self._registries:
            own = Registry(self._packs.specs + self.game_specs()).only(names)
            self._registries[key] = Registry([*built_in, *own.specs]) if built_in else own
        return self._registries[key]

    def notify(self) -> None:
        """Wakes every `wait`, so that each waiting call checks its client again."""
        self._change.set()
        self._change = asyncio.Event()

    async def wait(self, seconds: float, *, frozen: bool) -> float:
        """Waits until something changes or the time is up. Returns the time left, which is all of it if `frozen`."""
        if frozen:
            await self._change.wait()
            return seconds
        clock = asyncio.get_running_loop().time
        deadline = clock() + seconds
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout_at(deadline):
                await self._change.wait()
                return deadline - clock()
        return 0

    def expect_game(self) -> None:
        """Gives an absent game a short while from now to register its commands."""
        self._game_due = 0.0 if self.game_specs() else time.monotonic() + GAME_WAIT_S

    async def wait_for_game(self) -> None:
        """Returns once an expected game has registered its commands, or its time is up."""
        left = self._game_due - time.monotonic()
        while left > 0 and not self.game_specs():
            left = await self.wait(left, frozen=False)

    def close(self) -> None:
        for client in self.all:
            if client.expiry:
                client.expiry.cancel()

    def _ranked(self) -> list[Client]:
        return sorted(self.all, key=lambda client: client.peer is not None)

    def _changed(self) -> None:
        self._registries = {}
        self.notify()

    def _expire_later(self, client: Client) -> None:
        config = self._runtime.config
        seconds = config.storage.idle_unload_s if client.frozen else config.limits.command_timeout_s
        client.expiry = asyncio.get_running_loop().call_later(seconds, self._expire, client)

    def _expire(self, client: Client) -> None:
        if client.unanswered and not client.frozen:  # One of its commands has a longer timeout of its own.
            self._expire_later(client)
        else:
            self.all.remove(client)
            self._changed()
