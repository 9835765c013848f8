"""What the tablet shows now, and the frames that keep a client's copy the same."""

import sys
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping

from bridge.protocol.outgoing import Bubble, BubbleUpdate, Sequenced
from bridge.storage.entries import bubble_of
from bridge.storage.schema import Entry, InThread
from bridge.tablet.projection import OPENS_BUBBLE, Branches, BubbleBuilder, changes_bubble


class Screen:
    def __init__(self, cap: int, branches: Branches, past: Iterable[Entry] = (), live: Collection[str] = ()) -> None:
        """`live` names the bubbles in `past` whose turns may still go on."""
        self.branches = branches
        self.bubbles: dict[str, BubbleBuilder] = {}
        self._cap = cap
        self._threads: defaultdict[str, deque[str]] = defaultdict(deque)
        self.apply(past)
        for bubble in self.bubbles.values():
            if bubble.id not in live:
                bubble.cut_short()

    def render(self) -> list[Bubble]:
        return [bubble.render(self.branches) for bubble in self.bubbles.values()]

    def unread(self, read: Mapping[str, str]) -> dict[str, list[str]]:
        """Returns, by contact, the times of the finished bubbles since its time in `read` and the player's own last."""
        found: dict[str, list[str]] = {}
        for contact, thread in self._threads.items():
            for bubble in map(self.bubbles.__getitem__, reversed(thread)):
                if bubble.role == "player" or bubble.at <= read.get(contact, ""):
                    break
                if bubble.is_news:
                    found.setdefault(contact, []).append(bubble.at)
        return found

    def apply(self, entries: Iterable[Entry]) -> list[Sequenced]:
        frames: list[Sequenced] = []
        changed: dict[str, BubbleBuilder] = {}
        for entry in filter(changes_bubble, entries):
            if bubble := self.bubbles.get(str(entry.get("bubble") or bubble_of(entry["kind"], entry["group"]))):
                is_changed, last = bubble.apply(entry), frames[-1] if frames else None
                if last and last["type"] == "bubble.add" and last["bubble"]["id"] == entry.get("bubble"):
                    last["bubble"] = bubble.render(self.branches)  # A line comes with its choices.
                elif is_changed:
                    changed[bubble.id] = bubble
            elif entry["kind"] in OPENS_BUBBLE:
                frames += self._add(entry)
        shown = (bubble for bubble in changed.values() if bubble.id in self.bubbles)
        return [*frames, *(BubbleUpdate(type="bubble.update", bubble=each.render(self.branches)) for each in shown)]

    def _add(self, entry: InThread) -> Iterator[Sequenced]:
        bubble = BubbleBuilder(entry)
        bubble.apply(entry)
        thread = self._threads[bubble.contact]
        if len(thread) >= self._cap:
            yield {"type": "bubble.remove", "bubble_ids": [self.bubbles.pop(thread.popleft()).id]}
        thread.append(bubble.id)
        self.bubbles[bubble.id] = bubble
        yield {"type": "bubble.add", "bubble": bubble.render(self.branches)}


def project(entries: Iterable[Entry], branches: Branches) -> list[Bubble]:
    """Returns the bubbles of finished turns, however many there are."""
    return Screen(sys.maxsize, branches, entries).render()
