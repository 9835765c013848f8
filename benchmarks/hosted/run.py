"""Connects the players, keeps them talking through each fault, and then checks every promise."""

import asyncio
import contextlib
import random
import signal
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from benchmarks.hosted.players import Crowd, Game
from benchmarks.hosted.site import MESSAGES_PER_MINUTE, TOTAL_TOKENS, Site
from benchmarks.hosted.vendor import Vendor
from bridge.client import Client
from bridge.errors import BridgeError
from bridge.storage.postgres import LEASE_S
from tests.support.hosted import token


@dataclass(frozen=True)
class Plan:
    players: int = 2000
    streams: int = 200
    chunks: int = 60
    gap_s: float = 0.1
    steady_s: float = 30
    player_tokens: int = 2000
    """Few enough that the players with three slots run out."""
    deadline_s: float = 720


SHORT = Plan(players=90, streams=9, chunks=10, steady_s=2, player_tokens=1500, deadline_s=280)


class Run:
    def __init__(self, plan: Plan, site: Site, vendor: Vendor) -> None:
        self.plan, self.site, self.vendor = plan, site, vendor
        self.figures: dict[str, Any] = {}
        self._empty_bytes = 0
        self.broken: dict[str, int] = {}
        """For each promise, how often it was broken."""
        # Lifetimes differ, so that all through the run some tokens expire in mid-turn.
        lives = random.Random(0)
        self.games = [Game(site.url, f"p{n:05}", "main", lives.uniform(20, 900)) for n in range(plan.players)]
        greedy = range(plan.players, plan.players + max(1, plan.streams // 20))
        self.greedy = [Game(site.url, f"p{n:05}", slot, 900) for n in greedy for slot in "abc"]
        self.hasty = [Game(site.url, "p99999", slot, 900) for slot in "abc"]
        self.everyone = self.games + self.greedy + self.hasty

    async def play(self) -> None:
        await self._connect()
        await self._bad_tokens()
        await self._haste()
        turn_s = self.plan.chunks * self.plan.gap_s
        crowds = [Crowd(self.games, self.plan.streams, turn_s)]
        try:
            await asyncio.sleep(turn_s)
            await self._steady()
            crowds.append(Crowd(self.greedy, len(self.greedy), 0))
            for fault in (self._pause, self._kill, self._restart_database, self._drain):
                await fault()
                await asyncio.sleep(turn_s / 2)
            # What a killed bridge had set aside counts as spent only after five minutes. Until then its player waits.
            await self.site.ask("UPDATE bridge_holds SET taken = taken - 3600 RETURNING id")
            await _until(lambda: any(game.endings["budget_spent"] for game in self.greedy))
            await asyncio.gather(*(crowd.stop() for crowd in crowds))
            await self._last_of_the_budget(crowds)
        finally:
            for task in (task for crowd in crowds for task in crowd.tasks):
                task.cancel()
        await self._audit()

    def _note(self, **figures: Any) -> None:
        self.figures |= figures
        print(figures, file=sys.stderr, flush=True)

    async def _connect(self) -> None:
        for game in self.greedy:  # in turn, so that each one's slots are on different bridges
            await game.client.__aenter__()
        await asyncio.gather(*(game.talk() for game in self.greedy[:3]))
        before, door = self.site.resident_bytes(), asyncio.Semaphore(30)

        async def enter(game: Game) -> None:
            async with door:
                await game.client.__aenter__()

        await asyncio.gather(*map(enter, self.games + self.hasty))
        self._empty_bytes = before
        self._note(connected=sum(game.client.connected for game in self.everyone))

    async def _bad_tokens(self) -> None:
        await self.games[0].talk()
        player, let_in = self.games[0].player, 0
        for bad in (token(player, -1), token(player, key=None, algorithm="none"), token(player, key="x" * 64), None):
            with contextlib.suppress(BridgeError):
                async with Client(self.site.url, "main", token=bad):
                    let_in += 1
        for slot in ("main", f"{player}/main", f"../{player}/main"):
            async with Client(self.site.url, slot, token=token("intruder")) as client:
                let_in += bool(client.bubbles)
        self.broken["bad or foreign tokens let in"] = let_in

    async def _haste(self) -> None:
        verdicts = await asyncio.gather(*(game.talk(wait=False) for game in self.hasty for _ in range(4)))
        self.broken["messages past the limit for a minute"] = max(0, verdicts.count("taken") - MESSAGES_PER_MINUTE)

    async def _steady(self) -> None:
        async def readings() -> dict[str, float]:
            ((stored, written),) = await self.site.ask(
                "SELECT pg_total_relation_size('bridge_batches'), pg_current_xact_id()::text::bigint"
            )
            turns = sum(game.endings["done"] for game in self.everyone)
            return {**self.site.cpu_s(), "stored": stored, "written": written, "turns": turns, "at": time.monotonic()}

        for game in self.games:
            game.first_word_s.clear()
        before, streaming = await readings(), []
        while time.monotonic() - before["at"] < self.plan.steady_s or not any(g.first_word_s for g in self.games):
            streaming.append(self.vendor.streaming)
            await asyncio.sleep(0.25)
        used = {key: value - before[key] for key, value in (await readings()).items()}
        turns, waits = max(1, used["turns"]), sorted(wait for game in self.games for wait in game.first_word_s)
        self._note(
            streaming={"median": statistics.median(streaming), "most": max(streaming)},
            turns_per_s=round(turns / used["at"], 1),
            first_word_ms={f"p{p}": round(1000 * waits[len(waits) * p // 100]) for p in (50, 99)},
            cpu_ms_per_turn={key: round(1000 * used[key] / turns, 1) for key in ("bridges", "postgres", "proxy")},
            commits_per_turn=round(used["written"] / turns, 1),
            stored_bytes_per_turn=round(used["stored"] / turns),
            kib_per_player=round((self.site.resident_bytes() - self._empty_bytes) / len(self.games) / 1024),
        )

    async def _strike(self, number: int, signal_number: int) -> dict[str, float]:
        """How long the players whose slots that bridge owned took to be back in play."""
        asked, names = time.monotonic(), await self.site.slots_of(number)
        # One whose token ran out since the question may be on another bridge already.
        struck = [game for game in self.everyone if game.name in names and game.arrivals[-1] < asked]
        began = time.monotonic()
        assert struck, "the bridge had no players"
        self.site.bridges[number].send_signal(signal_number)
        waits = [at - began for at in await asyncio.gather(*(game.back_after(began) for game in struck))]
        return {"players": len(struck), "median_s": round(statistics.median(waits), 1), "most_s": round(max(waits), 1)}

    async def _drain(self) -> None:
        async def cancelled() -> int:
            statement = "SELECT count(*) FROM bridge_batches WHERE position(%s in lines) > 0"
            return int((await self.site.ask(statement, b'"status":"cancelled"'))[0][0])

        before, began = await cancelled(), time.monotonic()
        moved = await self._strike(2, signal.SIGTERM)
        code, took_s = await self.site.bridges[2].wait(), round(time.monotonic() - began, 1)
        cut = await cancelled() - before
        self._note(drained={"players": moved["players"], "exit_code": code, "s": took_s, "turns_cut": cut})

    async def _kill(self) -> None:
        self._note(killed=await self._strike(0, signal.SIGKILL))
        await self.site.start_bridge(0)

    async def _pause(self) -> None:
        began = time.monotonic()
        self._note(paused=await self._strike(1, signal.SIGSTOP))
        await asyncio.sleep(began + LEASE_S + 1 - time.monotonic())
        self.site.bridges[1].send_signal(signal.SIGCONT)  # with turns half done, in slots that are no longer its own
        await asyncio.sleep(1.5)  # two of the proxy's checks

    async def _restart_database(self) -> None:
        began = time.monotonic()
        await asyncio.to_thread(self.site.postgres.crash)
        await asyncio.sleep(1)
        await asyncio.to_thread(self.site.postgres.start)
        back = time.monotonic()
        await _until(lambda: any(game.last_ok > back for game in self.everyone))
        self._note(database={"down_s": round(back - began, 1), "first_ok_s": round(time.monotonic() - back, 1)})

    async def _last_of_the_budget(self, crowds: list[Crowd]) -> None:
        """Books all but a little of the total as spent, and lets everybody rush for the rest."""
        await _until(lambda: not self.vendor.streaming and not any(game.client.turns for game in self.everyone))
        await asyncio.sleep(1)
        left, before = self.plan.streams * 100, self.vendor.billed.total()
        ((counted,),) = await self.site.ask("SELECT sum(amount) FROM bridge_meters WHERE account = ''")
        self.broken["tokens served but not counted"] = max(0, before - round(counted))
        await self.site.ask("DELETE FROM bridge_holds")
        await self.site.ask("UPDATE bridge_meters SET amount = %s WHERE account = ''", TOTAL_TOKENS - left)
        crowds.append(Crowd(sorted(self.games, key=lambda game: len(game.acknowledged)), self.plan.streams, 0))
        await asyncio.gather(*crowds[-1].tasks)
        over = self.vendor.billed.total() - before - left
        self.broken["total budget passed by more than a turn"] = int(over > self.vendor.dearest)
        self._note(total_budget={"left": left, "passed_by": over, "dearest_turn": self.vendor.dearest})

    async def _audit(self) -> None:
        games, vendor = self.everyone, self.vendor
        overs = [billed - self.plan.player_tokens for billed in vendor.billed.values()]
        self.broken |= {
            "acknowledged messages lost or doubled": sum(await asyncio.gather(*(game.misplaced() for game in games))),
            "commands run twice": sum(count > 1 for game in games for count in game.runs.values()),
            "texts seen by another player or their model": sum(game.foreign for game in games) + vendor.mixed,
            "player budgets passed by more than a turn": sum(over > vendor.dearest for over in overs),
            "tracebacks in a bridge's log": len(crashes := self.site.crashes()),
        }
        sys.stderr.writelines(f"{line}\n" for line in crashes[:3])
        self._note(
            acknowledged=sum(len(game.acknowledged) for game in games),
            commands_run=sum(game.runs.total() for game in games),
            reconnects=sum(len(game.arrivals) - 1 for game in games),
            endings=dict(sum((game.endings for game in games), Counter[str]())),
            player_budget={
                "limit": self.plan.player_tokens,
                "reached": sum(o >= 0 for o in overs),
                "passed_by": max(overs),
            },
        )


async def _until(condition: Callable[[], object]) -> None:
    while not condition():
        await asyncio.sleep(0.05)


async def run(plan: Plan) -> Run:
    with contextlib.closing(Vendor(plan.chunks, plan.gap_s)) as vendor:
        async with asyncio.timeout(plan.deadline_s), Site(await vendor.start(), plan.player_tokens) as site:
            whole = Run(plan, site, vendor)
            try:
                await whole.play()
            finally:
                await asyncio.gather(*(game.client.__aexit__() for game in whole.everyone))
            return whole
