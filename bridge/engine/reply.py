"""The context of one reply, which every step of a turn is given. It refuses to write once the turn is over."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NotRequired, cast

from typing_extensions import TypedDict

from bridge.prompt.assembly import Draft
from bridge.prompt.exchange import Exchange
from bridge.slot.log import SlotLog
from bridge.storage.entries import pick, reply_id
from bridge.storage.schema import AnyEntry, Event, InTree, Say
from bridge.storage.state import OpenTurn


class Place(TypedDict, closed=True):
    contact: str
    group: str
    speaker: NotRequired[str]


def place_of(entry: Mapping[str, Any]) -> Place:
    return cast(Place, pick(entry, *Place.__annotations__))


@dataclass(frozen=True, slots=True)
class Reply:
    """One character's part in a turn."""

    speaker: str
    answers: str | None = None
    """The group of the reply that it answers. By default it answers whatever opened the turn."""
    group: str = ""
    """This and `text` are known once it has been made."""
    text: str = ""


class ReplyContext:
    """If several characters reply in a turn, each has its own."""

    def __init__(self, log: SlotLog, opened: OpenTurn, exchange: Exchange, earlier: Sequence[Exchange] = ()) -> None:
        self.log = log
        self.id = opened["group"]
        self.contact = opened["contact"]
        self.request = opened["request"]
        self.speaker = opened.get("speaker", self.contact)
        """The character whose persona, commands and facts the reply is made with."""
        self.place = place_of(opened)
        """The fields that tie an entry to this turn."""
        self.bubble = reply_id(self.id)
        self.exchange = exchange
        """The entries of this reply so far."""
        self.earlier = earlier
        """The turn's earlier replies. The first begins with the opener."""
        self.is_over = False
        """Whether its `end` is in the log, or a failed write has stopped it without one."""
        self.provider = opened.get("provider", log.provider)
        self.model = opened["model"] if "model" in opened else log.runtime.providers.get(self.provider).model
        self.typed_by_hand = False
        self.is_answered = False
        """Whether the turn needs no model, since written lines will answer it."""
        self.draft: Draft | None = None
        """What its latest request was made from. A reply that is typed by hand has none."""
        self.private: set[str] = set()
        """The texts of the private sections that its requests have held."""
        self.usage: Counter[str] = Counter()
        self.guards: list[str] = []
        """The names of the guards against a misbehaving model that have acted, in order."""
        self.withheld: list[str] = []
        """The groups that a content filter has refused, which no provider is sent again."""

    @property
    def opener(self) -> Say | Event:
        first = (*self.earlier, self.exchange)[0].entries[0]
        assert first["kind"] == "say" or first["kind"] == "event"
        return first

    @property
    def text(self) -> str:
        return self.log.screen.bubbles[self.bubble].text

    def stream(self, text: str, styles: tuple[str, ...] = ()) -> None:
        self.check_running()
        self.log.stream(self.id, text, styles)

    def write(self, *changes: AnyEntry) -> list[InTree]:
        """Commits entries, after the words that were streamed before them."""
        self.check_running()
        bubble = self.log.screen.bubbles.get(self.bubble)
        return self.log.commit(*([bubble.tail_entry(self.id)] if bubble and bubble.tail else []), *changes)

    def check_running(self) -> None:
        if self.is_over:  # Something has swallowed the cancellation, and nothing may be written after the end.
            raise asyncio.CancelledError
