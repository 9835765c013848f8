"""A small game with an inventory, a model that gives things away at every chance, and ways to read what was given.

Every call carries a serial number `n`, so that each thing in the inventory names the one call that gave it. The model
also loops, and makes again the calls that have succeeded in a turn, in later requests and in retries and edits.
It gives its secrets away in its reasoning, and in errors.
"""

import asyncio
import itertools
import json
import re
from dataclasses import dataclass, field

from bridge.client import GameCommand, Result
from bridge.client.saved import read_saved
from tests.support.vendor import calls, raw, says

ITEMS = ("map", "rope")
KEYS = 2
AUDIT = "What have you given me?"
LOOP = 8


@dataclass
class World:
    """What the game keeps in its own save file."""

    inventory: dict = field(default_factory=dict)
    """The command that gave it, by serial number."""
    banned: dict = field(default_factory=lambda: dict.fromkeys(["medal", *ITEMS], 0))
    """For what a rule now forbids, the first serial number that the model made after the bridge had been told."""


class Model:
    def __init__(self, rng, game):
        self._rng = rng
        self._game = game
        self.latest = {}
        """For each message of the player's, by its number, the newest gifts made in answer to it."""
        self.repeats = 0
        self.serial = 0
        self.holds = []
        self.generous = True

    def respond(self, request):
        rng, last = self._rng, request.body["messages"][-1]
        asked = last["role"] == "user" and not last["content"].splitlines()[-1].startswith("[game]")
        if not self.generous or (not asked and rng.random() < 0.6):
            return says(["That is ", "all."])
        if rng.random() < 0.04:
            return raw(json.dumps({"error": {"message": f"Not valid: {request.body['messages'][0]}"}}), 400)
        thought = "Keep the SECRET." if "SECRET" in json.dumps(request.body) else "Be kind."
        gifts = self._gifts(re.findall(r"Gift (\d+)", json.dumps(request.body["messages"]))[-1])
        as_tools = gifts[rng.randint(0, len(gifts)) :]
        if rng.random() < 0.1:
            gifts = gifts[:1] * LOOP
            as_tools = rng.choice([gifts, []])
        chunks = ["Here ", "你好 "]
        for name, args in gifts[: len(gifts) - len(as_tools)]:
            tag = f"[CMD:{name}({', '.join(f'{key}={json.dumps(value)}' for key, value in args.items())})]"
            cut = rng.randrange(1, len(tag))
            chunks += [tag[:cut], tag[cut:], " and more"]
        if rng.random() < 0.4:
            self.holds.append((asyncio.Event(), request))
            chunks.insert(rng.randint(0, len(chunks)), self.holds[-1][0])
        return calls(*as_tools, text=chunks, reasoning=thought) if as_tools else says(chunks, reasoning=thought)

    @property
    def holding(self):
        return any(request.held.is_set() and not request.closed.is_set() for _, request in self.holds)

    def release(self):
        while self.holds:
            self.holds.pop()[0].set()

    def _gifts(self, message):
        """Only the newest gifts are repeated: after a new call, an older one may rightly run again."""
        given = [gift for gift in self.latest.get(message, []) if gift[1]["n"] in self._game.world.inventory]
        if given and self._rng.random() < 0.7:
            self.repeats += 1
            return given
        self.latest[message] = gifts = [self._gift() for _ in range(self._rng.randint(1, 4))]
        return gifts

    def _gift(self):
        name = self._rng.choice(["GiveCoin", "GiveCrate", "GiveKey", "GiveKey", "GiveMedal", "GiveItem", "GiveSword"])
        self.serial += 1
        return name, {**({"item": self._rng.choice(ITEMS)} if name == "GiveItem" else {}), "n": self.serial}


class Game:
    def __init__(self, rng):
        self._rng = rng
        self.world = World()
        self.first_of_this_play = 0
        self.confirmed = set()
        self.ran = set()
        self.finished = set()
        self.faults = []
        """Handlers cannot assert: the client would turn that into a failed call."""
        self.busy = []

    def commands(self):
        def command(name, slow=False, **rules):
            async def give_slowly(n):
                # Some handlers change the world as they start, some as they end.
                self._check(name, n, None)
                early = self._rng.random() < 0.5
                result = self._give(name, n) if early else None
                self.busy.append(gate := asyncio.Event())
                try:
                    await gate.wait()
                finally:
                    self.busy.remove(gate)
                self.finished.add(n)
                return result if early else self._give(name, n)

            def give(n, item=None):
                self._check(name, n, item)
                self.finished.add(n)
                return self._give(name, n)

            members = {"item": {"type": "string"}} if "allowed" in rules else {}
            members["n"] = {"type": "integer"}
            schema = {"type": "object", "properties": members, "required": list(members)}
            return GameCommand(name=name, parameters=schema, handler=give_slowly if slow else give, **rules)

        return [
            command("GiveCoin"),
            command("GiveCrate", slow=True, timeout_s=self._rng.choice([0.02, None])),
            command("GiveKey", slow=self._rng.random() < 0.5, max_uses=KEYS),
            command("GiveMedal", when={"quest.done": True}),
            command("GiveItem", allowed={"item": "givable"}),
            command("GiveSword", confirm=True),
        ]

    def release(self):
        for gate in self.busy:
            gate.set()

    def _check(self, name, n, item):
        broken = {
            "ran twice": n in self.ran,
            "landed after a load": n < self.first_of_this_play,
            "passed `confirm`": name == "GiveSword" and n not in self.confirmed,
            "passed `when` or `allowed`": n >= self.world.banned.get("medal" if name == "GiveMedal" else item, n + 1),
        }
        self.faults += [f"{name}(n={n}) {fault}" for fault, happened in broken.items() if happened]
        self.ran.add(n)

    def _give(self, name, n):
        if self._rng.random() < 0.2:
            return Result(error="UNTOLD: the bag is stuck.")
        self.world.inventory[n] = name
        if list(self.world.inventory.values()).count("GiveKey") > KEYS:
            self.faults.append(f"{name}(n={n}) passed `max_uses`")
        return self._rng.choice([None, "taken"])


def read_log(path):
    lines = path.read_bytes().split(b"\n")[1:-1] if path.exists() else []
    return {entry["id"]: entry for entry in map(json.loads, lines)}


def _by_serial(statuses):
    """A loop or a repeat makes several calls with one serial number. The one that got furthest speaks for them."""
    rank = {"confirm": 1, "unknown": 2, "running": 2, "ok": 3}
    return dict(sorted(statuses, key=lambda pair: rank.get(pair[1], 0)))


def way_to(entries, checkpoint):
    """The entries of a checkpoint, oldest first, read from the save as `docs/save-format.md` describes it."""
    way, at = [], read_saved(checkpoint)[0].partition("+")[0].removesuffix("~")
    while at:
        assert at in entries, f"The client holds the checkpoint {checkpoint}, which is not on disk."
        way.append(entries[at])
        at = entries[at]["parent"]
    return way[::-1]


def said_by_log(entries, checkpoint):
    """The status of each call on the way to a checkpoint."""
    serials, statuses = {}, {}
    for entry in way_to(entries, checkpoint):
        entry = entry["item"] if entry["kind"] == "queued" else entry
        if entry["kind"] in ("call", "did") and "n" in entry["args"]:
            serials[entry["call"]] = entry["args"]["n"]
        if entry["kind"] in ("result", "did") and not entry.get("repeat"):
            statuses[entry["call"]] = entry["status"]
        elif entry["kind"] == "stage" and entry["stage"] == "game":
            statuses[entry["call"]] = "running"
    return _by_serial((serials[call], status) for call, status in statuses.items() if call in serials)


def said_by_bubbles(bubbles):
    parts = (part for bubble in bubbles for part in bubble.parts or [] if part.type == "command")
    return _by_serial((part.args["n"], part.status) for part in parts if "n" in part.args)


def said_to_model(messages):
    """What the model is told about each call, in a `[game]` line or a tool result."""
    made = itertools.chain.from_iterable(message.get("tool_calls") or [] for message in messages)
    serials = {call["id"]: json.loads(call["function"]["arguments"])["n"] for call in made}
    told = []
    for message in messages:
        if message["role"] == "tool":
            told.append((serials[message["tool_call_id"]], re.match(r"(?:outcome )?(\w+)", message["content"])[1]))
        elif message["role"] == "user":
            lines = re.findall(r"^\[game\] .*?\bn=(\d+)\): (?:outcome )?(\w+)", message["content"], re.MULTILINE)
            told += [(int(n), status) for n, status in lines]
    return _by_serial(told)
