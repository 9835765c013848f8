"""The state of a slot that no load rewinds, found by applying every line in the order it was written."""

from dataclasses import dataclass, field
from itertools import chain
from typing import cast

from bridge.storage.entries import ROOT, pick
from bridge.storage.schema import Entry, Stage

FIRST_PLAY = "first"
_MOST_UNANSWERED = 256


@dataclass
class Ledger:
    head: str = ROOT
    load: str = ""
    """The id of the last load."""
    play: str = FIRST_PLAY
    """The id of the request for the last load, or else of that load."""
    read: dict[str, str] = field(default_factory=dict)
    """By contact, the time of the newest bubble that the player has read."""
    provider: str | None = None
    on_switch: str | None = None
    has_game: bool = False
    """Whether a game with commands has ever shared the slot with a tablet."""
    unanswered: dict[str, Stage] = field(default_factory=dict)
    """Calls handed out since the last load that have no result yet. Only these may still change the story."""
    pack_facts: dict[str, None] = field(default_factory=dict)
    """The names of the facts that a pack has ever written."""

    def apply(self, entry: Entry) -> None:
        if entry.get("detached"):
            return
        if "parent" in entry:
            self.head = entry["id"]
        if entry["kind"] == "head":
            self.head = entry["to"]
            if entry["reason"] == "load":
                self.load, self.play, self.unanswered = entry["id"], entry.get("request", entry["id"]), {}
        elif entry["kind"] == "read":
            self.read[entry["contact"]] = entry["through"]
        elif entry["kind"] == "game":
            self.has_game = True
        elif entry["kind"] == "provider":
            self.provider, self.on_switch = entry["provider"], entry["on_switch"]
        elif entry["kind"] == "stage" and entry["stage"] in ("game", "pack"):
            sent = pick(entry, "kind", "call", "name", "contact", "group", "stage")
            self.unanswered[entry["call"]] = cast(Stage, sent)
            if len(self.unanswered) > _MOST_UNANSWERED:
                del self.unanswered[next(iter(self.unanswered))]
        elif entry["kind"] == "result" and entry["status"] != "unknown":
            self.unanswered.pop(entry["call"], None)
            own = (each["values"] for each in entry.get("contact_facts", ()))
            self.pack_facts |= dict.fromkeys(chain(entry.get("facts", ()), entry.get("hidden_facts", ()), *own))
