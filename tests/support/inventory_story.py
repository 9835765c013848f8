"""Secrets, a hidden command and waiting messages for the inventory game, and the checks on them.

The fact `hour` changes at random. Each hour has a secret for each contact, and each letter waits for an hour.
"""

import json
import re
from collections import Counter

from bridge.client import GameCommand
from bridge.engine.middleware import Middleware

HOURS = range(4)
VAULT_HOUR = 2
VAULT = GameCommand(name="OpenVault", when={"hour": VAULT_HOUR}, hidden_until_available=True, handler=print)
_SECRET = re.compile(r"SECRET (\w+) (\d)")
_PRIVATE = re.compile(r"ONLY FOR (\w+)")
_LETTER = re.compile(r"Letter (\d+) for hour (\d)")


def secrets(contact):
    return [{"text": f"SECRET {contact} {hour}", "when": {"hour": hour}} for hour in HOURS]


def letter(number, hour):
    """The model is generous to the same message only once, and knows it by the number of the gift."""
    return f"Gift {number} is due. Letter {number} for hour {hour}."


class Watch(Middleware):
    """Judges each request and each delivery by the hour of that very instant, which only the bridge can know."""

    def __init__(self, slot):
        self.faults = []
        self.counts = Counter()
        self._slot = slot

    def around(self, request, stream):
        state = self._slot().log.state
        sent, allowed = json.dumps(request.provider.body(request.prompt)), set()
        hour = _hour(state)
        for turn in state.turns.values():
            if request.purpose == "turn" and turn["group"].startswith(request.turn) and hour is not None:
                allowed = {(turn.get("speaker", turn["contact"]), str(hour))}
        for turn in (turn for turn in state.turns.values() if turn["group"] == request.turn):
            speaker = turn.get("speaker", turn["contact"])
            if heard := set(_PRIVATE.findall(sent)) - set(self._slot().log.contacts.threads_of(speaker)):
                self.faults.append(f"A request of {speaker} holds words from the threads {heard}.")
            self.counts["later reply in a group"] += "." in request.turn
        if (told := set(_SECRET.findall(sent))) != allowed:
            self.faults.append(f"A request holds the secrets {told}, and should hold {allowed}.")
        if VAULT.name in sent and hour != VAULT_HOUR:
            self.faults.append(f"A request names the hidden command at hour {hour}.")
        self.counts["secret told"] += bool(told)
        return stream

    def committed(self, log, entries):
        if entries[0]["kind"] == "unscheduled" and len(entries) > 1:
            self.counts["letter delivered"] += 1
            text = entries[1].get("item", entries[1])["text"]
            if int(_LETTER.search(text)[2]) != _hour(log.state):
                self.faults.append(f"{text} came at hour {_hour(log.state)}.")


def _hour(state):
    return state.facts.get("", {}).get("hour")


def check_letters(way, at_rest=False):
    """`way` is the entries of a checkpoint. At rest, each letter has come, is withdrawn or is not yet due."""
    sent, ended, came, hour = {}, set(), Counter(), None
    for entry in way:
        if entry["kind"] == "scheduled":
            sent[entry["request"]] = entry["item"]["text"]
        elif entry["kind"] == "unscheduled":
            assert entry["request"] in sent.keys() - ended, f"{entry} ends no wait."
            ended.add(entry["request"])
        elif entry["kind"] in ("post", "event") and _LETTER.search(entry["text"]) and "origin" not in entry:
            came[entry["text"]] += 1
        elif entry["kind"] == "facts":
            hour = entry["values"].get("hour", hour)
    assert max(came.values(), default=1) == 1, f"A letter came twice in one line of play: {came}."
    assert came.keys() <= {sent[request] for request in ended}, f"One of {came} came and still waits."
    for request, text in sent.items() if at_rest else ():
        if request not in ended:
            assert int(_LETTER.search(text)[2]) != hour, f"{text} is due, and has not come."
        elif not request.startswith("doomed"):
            assert came[text], f"{text} was lost."
