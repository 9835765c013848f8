"""Plays a small game at random against the real server, and checks after every step that nothing has come apart.

Steps do not wait for the bridge to come to rest, so saves, loads and crashes land in mid-reply and mid-command.
One thread is a group, whose members repeat each other's calls and must not hear of another's secret or thread.
A seed fixes the dice but not the timing: a failure prints its steps, and may take a few runs to come back.

    BRIDGE_SEEDS=500 pytest tests/story/test_inventory_property.py      # or a range: BRIDGE_SEEDS=17-18
"""

import asyncio
import copy
import json
import logging
import os
import random
import shutil
from collections import Counter

import pytest

from bridge.client import Client
from bridge.client.saved import read_saved
from bridge.errors import BridgeError
from bridge.protocol.pushes import Sequenced, Snapshot
from bridge.server import Bridge
from bridge.storage import archive
from tests.support import inventory_game as inventory
from tests.support import inventory_story as story
from tests.support.game import unpacked
from tests.support.inventory_game import AUDIT, ITEMS, Game, Model, World
from tests.support.proxy import Proxy
from tests.support.vendor import Vendor

SEEDS = range(*map(int, os.environ.get("BRIDGE_SEEDS", "16").split("-")))
STEPS = 70
SLOT, CONTACTS = "main", ("default", "default", "ada", "crew", "crew")
MEMBERS = ["ada", "bo"]
MAYBE = ("unknown", "running")
WEIGHTS = {
    "say": 16, "release": 10, "confirm": 5, "rules": 5, "save": 9, "load": 7, "retry": 5, "branch": 4, "cancel": 2,
    "pause": 3, "cut": 3, "lose": 3, "down": 2, "restart": 2, "crash": 2, "relaunch": 1, "travel": 1, "audit": 2,
    "insist": 3, "hour": 9, "write": 9, "withdraw": 1, "upload": 3, "sync": 3, "commute": 1,
}  # fmt: skip


class Play:
    def __init__(self, seed, vendor, folder):
        self.rng = rng = random.Random(seed)
        self.game = Game(random.Random(f"game {seed}"))
        self.model = Model(random.Random(f"model {seed}"), self.game)
        self.vendor, vendor.responder = vendor, self.model.respond
        provider = rng.choice(["deepseek", "doubao"])
        # No trimming, so that an audit finds the whole play in the request.
        section = {"max_messages": 10_000, "max_context_tokens": 500_000, "thinking": rng.random() < 0.3}
        self.config = vendor.config(
            {provider: {**section, "command_format": rng.choice(["tool", "tag"])}},
            provider=provider,
            contacts={each: {"secrets": story.secrets(each)} for each in ("default", *MEMBERS)}
            | {"crew": {"members": MEMBERS}},
            tablet={"bubble_cap": rng.choice([4, 50])},
        )
        self.folders = (folder / str(number) for number in range(1000))
        self.saves, self.cloud, self.other_machine = [(World(), "")], [], None
        self.tasks, self.trail, self.moments, self.counts = [], [], {}, Counter()
        self.linked, self.paused, self.rules_changes = True, False, 0
        self.watch, self.doomed = story.Watch(lambda: self.bridge.slots.find(SLOT)), []

    async def run(self):
        await self.start_bridge(next(self.folders))
        async with Proxy(self.bridge.url) as self.proxy:
            try:
                await self.start_game(None)
                for step in self.rng.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS):
                    async with asyncio.timeout(20):
                        await self.step(step)
                for save in self.saves:
                    async with asyncio.timeout(20):
                        self.trail.append(f"last load of {save[1]}")
                        await self.mend()
                        await self.load_now(save)
                        await self.audit()
                await self.check_exports()
            finally:
                await self.client.__aexit__()
                await self.bridge.__aexit__(None, None, None)
                await asyncio.gather(*self.tasks, return_exceptions=True)

    async def step(self, name):
        self.trail.append(f"{name} at {self.client.checkpoint} with {sorted(self.game.world.inventory)}")
        await getattr(self, name)()
        await asyncio.sleep(0)
        self.check_inventory()
        if not self.linked and name not in ("down", "lose") and self.rng.random() < 0.4:
            self.trail.append("mend")
            await self.mend()
        if self.linked:
            for _ in range(self.rng.choice([0, 1, 3, 40, 40])):
                await self.round_trip()
                self.check_inventory()
                if self.stuck():
                    break
            await self.check_tablet()
        self.check_inventory()

    # What must hold

    def check_inventory(self):
        assert not self.game.faults
        assert not self.watch.faults
        assert not self.vendor.rejected, self.vendor.rejected[0].rejection
        for task in [task for task in self.tasks if task.done()]:
            self.tasks.remove(task)
            task.result()
        self.note_moment()
        moments, self.moments, entries = self.moments, {}, inventory.read_log(self.log)
        for (checkpoint, held), finished in moments.items():
            said = inventory.said_by_log(entries, checkpoint)
            self.agree("log", said, held)
            story.check_letters(inventory.way_to(entries, checkpoint))
            # A call that the save calls finished loads with the result that came later, so the world must have it.
            named, *listed = read_saved(checkpoint)[0].split("+")
            calls = {entry["call"]: entry["args"] for entry in entries.values() if entry["kind"] == "call"}
            unfinished = [n for n, status in said.items() if status == "running" and n not in finished]
            assert named.endswith("~") or not unfinished, f"{checkpoint} lacks its ~ for {unfinished}."
            assert not {calls.get(call, {}).get("n") for call in listed} & set(unfinished), checkpoint

    def note_moment(self):
        """The game might have saved now. Noted after every frame, and not only between steps."""
        self.moments.setdefault((self.client.checkpoint, tuple(self.game.world.inventory)), set(self.game.finished))

    def agree(self, source, said, held, whole=True):
        lacking = [n for n, status in said.items() if status == "ok" and n not in held]
        assert not lacking, f"The {source} says that {lacking} were given, and the player lacks them."
        untold = {n: said.get(n) for n in held if (whole or n in said) and said.get(n) not in ("ok", *MAYBE)}
        assert not untold, f"The player holds what the {source} says was not given: {untold}."
        self.counts.update(f"{source} {status}" for status in said.values())

    async def check_tablet(self):
        frames = []
        newcomer = Client(self.bridge.url, SLOT)
        newcomer.subscribe(frames.append)
        async with newcomer:
            fresh = next(frame for frame in frames if isinstance(frame, Snapshot))
        await self.round_trip()
        # Frames go on arriving, so the snapshot is compared with the tablet as it was at that very `seq`.
        if earlier := [view for epoch, seq, view in self.views if epoch == fresh.epoch and seq <= fresh.seq]:
            assert earlier[-1] == (fresh.bubbles, {turn.turn for turn in fresh.turns if turn.status == "running"})
            self.counts["tablet compared"] += 1

    async def check_exports(self):
        pages = json.loads(await self.client.export_checkpoint())["pages"]
        whole = b"".join(archive.export(self.bridge.runtime.store, SLOT))
        assert "SECRET" not in unpacked(pages) and b"SECRET" not in whole + self.log.read_bytes()

    async def rest(self):
        await self.mend()
        await self.client.pause(False)
        self.paused = False
        while True:
            await self.release()
            await self.confirm()
            await self.round_trip()
            if not (self.client.turns or self.game.busy or any(not task.done() for task in self.tasks)):
                break

    async def audit(self):
        """Lets all come to rest, and then looks at what the model is told."""
        self.model.generous = False
        await self.rest()
        told = {}
        for contact, to in [("default", None), ("ada", None), *(("crew", member) for member in MEMBERS)]:
            reply = await self.client.ask(AUDIT, contact=contact, to=to)
            assert reply.status == "done"
            told |= inventory.said_to_model(self.vendor.requests[-1].body["messages"])
        self.model.generous = True
        self.check_inventory()
        story.check_letters(inventory.way_to(inventory.read_log(self.log), self.client.checkpoint), at_rest=True)
        self.agree("model", told, self.game.world.inventory)
        # No bubble shows what was done on a branch that has been left.
        shown = inventory.said_by_bubbles(await self.client.history(limit=1000))
        self.agree("history", shown, self.game.world.inventory, whole=False)

    # The player

    async def say(self):
        contact = self.rng.choice(CONTACTS)
        if self.rng.random() < 0.85:
            self.soon(
                self.client.say(f"Gift {len(self.trail)}, please. ONLY FOR {contact}", contact=contact), "queue_full"
            )
        else:
            text = f"Gift {len(self.trail)} is due: it is the player's birthday."
            self.soon(self.client.event(text, contact=contact, reply=True), "queue_full")

    async def confirm(self):
        for bubble in self.client.bubbles:
            for part in bubble.parts or []:
                if part.type == "command" and part.status == "confirm":
                    if allow := self.rng.random() < 0.7:
                        self.game.confirmed.add(part.args["n"])
                    self.soon(self.client.confirm(part.call, allow), "unknown_call")

    async def retry(self):
        if mine := [bubble for bubble in self.client.bubbles if bubble.role == "player" and bubble.text != AUDIT]:
            bubble = self.rng.choice([mine[-1], *mine[-3:]])
            words = self.rng.choice([None, f"{bubble.text} Please!"])
            self.soon(self.client.retry(bubble.id, text=words), "unknown_bubble")

    async def insist(self):
        """Waits for the gifts before retrying, which the dice alone would seldom do."""
        await self.say()
        await self.rest()
        await self.retry()
        await self.rest()

    async def branch(self):
        if forks := [bubble for bubble in self.client.bubbles if bubble.branches]:
            bubble = self.rng.choice(forks)
            step = {"type": "branch.set", "bubble": bubble.id, "index": self.rng.randrange(bubble.branches.count)}
            self.soon(self.client.request(step), "unknown_bubble")

    async def cancel(self):
        self.soon(self.client.cancel())

    # The game

    async def release(self):
        self.model.release()
        self.game.release()

    async def pause(self):
        self.paused = not self.paused
        self.soon(self.client.pause(self.paused))

    async def rules(self):
        allowed = [thing for thing in ("medal", *ITEMS) if self.rng.random() < 0.6]
        facts = {"quest.done": "medal" in allowed, "givable": [item for item in allowed if item in ITEMS]}

        async def tell(client):
            self.rules_changes += 1
            world, change = self.game.world, self.rules_changes
            world.banned = {thing: first for thing, first in world.banned.items() if thing not in allowed}
            await client.set_state(facts, hidden=self.rng.random() < 0.5)
            if change == self.rules_changes:
                for thing in {"medal", *ITEMS} - set(allowed):
                    world.banned.setdefault(thing, self.model.serial + 1)

        self.soon(tell(self.client))

    async def hour(self):
        self.soon(self.client.set_state({"hour": self.rng.choice(story.HOURS)}, hidden=self.rng.random() < 0.5))

    async def write(self):
        """Sends a post, an event or an event with a reply, which waits for its hour."""
        number, hour, kind = len(self.trail), self.rng.choice(story.HOURS), self.rng.choice(["post", "event", "event"])
        frame = {"type": kind, "text": story.letter(number, hour), "when": {"hour": hour}}
        frame |= {"contact": self.rng.choice(CONTACTS), "reply": self.rng.random() < 0.7}
        if self.rng.random() < 0.2:
            frame["id"] = f"doomed {number}"
            self.doomed.append(frame["id"])
        self.soon(self.client.request(frame))

    async def withdraw(self):
        for request in self.doomed:
            self.soon(self.client.cancel_scheduled(request))

    async def save(self):
        checkpoint = await self.client.save() if self.linked and self.rng.random() < 0.3 else self.client.checkpoint
        self.saves.append((copy.deepcopy(self.game.world), checkpoint))
        self.counts["saved in mid-command"] += bool(self.game.busy)
        self.counts["saved with two replies under way"] += sum(t.status == "running" for t in self.client.turns) > 1
        self.counts["saved in mid-reply"] += self.model.holding

    async def load(self):
        self.soon(self.load_now(self.rng.choice([*self.saves, *self.saves[-2:] * 3])))

    async def load_now(self, save):
        self.trail.append(f"  loads {save[1]!r} with {sorted(save[0].inventory)}")
        self.restore(save[0])
        await self.client.load(save[1])

    async def relaunch(self):
        """Quits without saving, and starts again from a save."""
        world, checkpoint = self.rng.choice(self.saves)
        await self.mend()
        await self.client.__aexit__()
        self.restore(world)
        await self.start_game(checkpoint)

    async def travel(self):
        """Carries the last saves to a machine with no data."""
        await self.mend()
        self.saves = self.saves[-3:]
        carried = [await self.client.export_checkpoint(checkpoint) for _, checkpoint in self.saves]
        self.check_inventory()
        await self.client.__aexit__()
        await self.restart(next(self.folders))
        self.restore(World())
        await self.start_game(None)
        for export in carried:
            await self.client.import_checkpoint(export)
        await self.load_now(self.saves[-1])

    # A careless cloud sync

    async def upload(self):
        if self.shared.exists():
            self.cloud.append(self.shared.read_bytes())

    async def sync(self):
        """Writes any earlier upload, or the start of one, over the log or beside it."""
        if self.cloud and self.log.exists():
            data = self.rng.choice(self.cloud)
            target = self.shared.with_name(self.rng.choice(["log.jsonl", "log.jsonl", "log (conflict).jsonl"]))
            target.write_bytes(data[: self.rng.choice([0, self.rng.randrange(len(data) + 1), None, None])])

    async def commute(self):
        """Goes on from the last save on a second machine, which gets the log alone. Every save must load there."""
        await self.mend()
        self.check_inventory()
        await self.client.__aexit__()
        await self.bridge.__aexit__(None, None, None)
        left, folder = self.shared, self.other_machine or next(self.folders)
        if left.exists():
            (folder / "saves" / SLOT).mkdir(parents=True, exist_ok=True)
            shutil.copy(left, folder / "saves" / SLOT)
        self.other_machine = self.folder
        await self.start_bridge(folder)
        self.proxy.aim(self.bridge.url)
        self.restore(self.saves[-1][0])
        await self.start_game(self.saves[-1][1])

    # The link and the bridge

    async def cut(self):
        if self.rng.random() < 0.7:
            await self.lose()
            await self.mend()
        else:
            self.proxy.cut()

    async def down(self):
        self.proxy.down()
        self.linked = False

    async def lose(self):
        self.proxy.lose(**{self.rng.choice(["to_client", "to_bridge"]): True})
        self.linked = False
        await self.rng.choice([self.release, self.say])()
        async with Client(self.bridge.url, SLOT) as bystander:
            for _ in range(self.rng.choice([0, 10])):
                await bystander.history(limit=1)

    async def mend(self):
        if not self.linked:
            self.proxy.cut()
            self.proxy.up()
            self.linked = True
        await self.round_trip()

    async def restart(self, folder=None):
        await self.bridge.__aexit__(None, None, None)
        await self.start_bridge(folder or self.folder)
        self.proxy.aim(self.bridge.url)

    async def crash(self):
        """The next bridge gets the log as it is at this instant, with no goodbye in it."""
        await self.down()
        folder = next(self.folders)
        if self.log.exists():
            for name in ("kept", "saves"):  # The bridge writes them in the other order.
                shutil.copytree(self.folder / name, folder / name, ignore=shutil.ignore_patterns("*.new"))
        await self.restart(folder)

    # Plumbing

    async def start_bridge(self, folder):
        self.folder, self.log = folder, folder / "kept" / f"{SLOT}.entries"
        self.shared = folder / "saves" / SLOT / "log.jsonl"
        self.bridge = Bridge(self.config, self.vendor.env, folder, host="127.0.0.1", port=0)
        self.bridge.slots.middleware.append(self.watch)
        await self.bridge.__aenter__()

    async def start_game(self, checkpoint):
        binary = self.rng.random() < 0.5
        self.client = client = Client(
            self.proxy.url, SLOT, commands=[*self.game.commands(), story.VAULT], checkpoint=checkpoint, binary=binary
        )
        self.views, self.paused = [], False

        def record(frame):
            self.note_moment()
            if "SECRET" in repr(frame) or "UNTOLD" in repr(frame):
                self.watch.faults.append(f"A client was sent a secret: {frame}")
            if isinstance(frame, Sequenced):
                epoch = frame.epoch if isinstance(frame, Snapshot) else self.views[-1][0]
                running = {turn.turn for turn in client.turns if turn.status == "running"}
                self.views.append((epoch, frame.seq, (client.bubbles, running)))

        client.subscribe(record)
        await client.__aenter__()

    def restore(self, world):
        self.game.world, self.game.first_of_this_play = copy.deepcopy(world), self.model.serial + 1
        self.model.latest.clear()

    def soon(self, request, *excusable):
        """A game does not stand still until the bridge answers."""

        async def send():
            try:
                await request
            except BridgeError as error:
                if error.code not in ("abandoned", "closed", *excusable):
                    raise

        self.tasks.append(asyncio.create_task(send()))

    async def round_trip(self):
        await self.client.history(limit=1)

    def stuck(self):
        """Whether nothing more will happen until the next step."""
        asking = "confirm" in inventory.said_by_bubbles(self.client.bubbles).values()
        return not self.client.turns or self.model.holding or self.game.busy or asking


@pytest.mark.parametrize("seed", SEEDS)
async def test_the_inventory_the_talk_and_the_tablet_agree(seed, tmp_path, monkeypatch, record_property, caplog):
    caplog.set_level(logging.DEBUG, "bridge")
    monkeypatch.setattr("bridge.client.link.FIRST_DELAY_S", 0.002)
    monkeypatch.setattr("bridge.client.link.LONGEST_DELAY_S", 0.02)
    async with Vendor() as vendor:
        play = Play(seed, vendor, tmp_path)
        try:
            await play.run()
        finally:
            print(*play.trail, play.log, play.counts, play.watch.counts, sep="\n")
    record_property("counts", {**play.counts, **play.watch.counts, "repeats": play.model.repeats})
    assert "SECRET" not in caplog.text
    # A play in which nothing was tried or compared would pass every check above.
    assert play.model.serial and play.counts["tablet compared"] >= STEPS // 6
