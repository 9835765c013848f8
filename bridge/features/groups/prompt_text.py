"""A group's conversation as one member is told it.

Only the member's own replies are assistant messages, and they carry no name, because a model copies any label that
it finds on its own words. The line that such a reply answered is the user message before it. All other lines are
quoted in notes. Of another member's reply only the words are heard, and none of its calls, results or reasoning.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bridge.prompt import notes
from bridge.prompt.exchange import Exchange
from bridge.slot.contacts import Contacts
from bridge.storage.entries import turn_of
from bridge.storage.schema import Event, InThread, Say


def introduction(contacts: Contacts, group: str, member: str) -> str:
    others = ", ".join(_name(contacts, each) for each in contacts[group].members if each != member)
    setting = contacts[group].system_prompt
    rules = (
        f"You are {_name(contacts, member)}, in a group chat with the player{' and ' * bool(others)}{others}. "
        "Everyone reads your reply. Write only your own words, with no name before them, and never speak for another."
    )
    return rules if setting in ("", contacts.config.system_prompt) else f"{setting}\n{rules}"


@dataclass(frozen=True, slots=True)
class Listener:
    contacts: Contacts
    member: str

    def for_speaker(self, exchanges: Sequence[Exchange], of_this_turn: Sequence[Exchange]) -> list[Exchange]:
        """Returns one exchange for each that is given. Those `of_this_turn` may since have been trimmed away."""
        lines = {
            _line(entry): entry for each in (*exchanges, *of_this_turn) if not each.withheld for entry in each.entries
        }
        # Each line that this member has answered moves to just before the answer, with the answers that came sooner.
        moved = {_answered(each) for each in exchanges if self._is_own(each)}
        sooner: dict[tuple[str, str], list[str]] = {line: [] for line in moved}
        told = []
        for exchange in exchanges:
            line, aside = _answered(exchange), ""
            if self._is_own(exchange):
                entries = [*self._cue(exchange, lines.get(line)), *exchange.entries]
                if others := sooner.pop(line, None):
                    # A small model repeats these answers if they come before the line, or end the message.
                    cue = f"Now it is your turn. Say something new, as {_name(self.contacts, self.member)}."
                    aside = "\n".join([*others, cue])
            else:
                heard = [entry for entry in exchange.entries if not (exchange.withheld or _line(entry) in moved)]
                said = list(self.lines(heard))
                if line in sooner:
                    sooner[line] += said
                entries = [_note(exchange, "" if line in sooner else "\n".join(said))]
            told.append(Exchange(exchange.group, entries, exchange.withheld, aside))
        return told

    def lines(self, entries: Sequence[InThread]) -> Iterator[str]:
        """Quotes what was said."""
        for entry in entries:
            if entry["kind"] == "event" and not entry.get("once"):
                yield entry["text"]
            elif entry["kind"] == "say" or entry["kind"] == "end" or entry["kind"] == "post":
                if entry["text"]:
                    yield f"{self._who(entry)} said: {notes.quote(entry['text'])}"
                if entry["kind"] != "end" and "attachment" in entry:
                    yield notes.attachment(self._who(entry), entry["attachment"])

    def _is_own(self, exchange: Exchange) -> bool:
        return (
            _author(next((each for each in exchange.entries if "speaker" in each), exchange.entries[0])) == self.member
        )

    def _who(self, entry: InThread) -> str:
        if entry["kind"] == "say" or entry.get("role") == "player":
            return "The player"
        if entry.get("role") == "notice":
            return "The game"
        return "You" if _author(entry) == self.member else _name(self.contacts, _author(entry))

    def _cue(self, exchange: Exchange, line: InThread | None) -> list[InThread]:
        """Returns the line that a reply answers, unless the reply's own exchange begins with it."""
        if line is None or line["group"] == exchange.group:
            return []
        if line["kind"] != "end":
            return [line]
        words = Say(kind="say", contact=line["contact"], group=exchange.group, text=line["text"])
        return [_note(exchange, f"The next message is from {self._who(line)}, not from the player."), words]


def _line(entry: InThread) -> tuple[str, str]:
    return entry["group"], "opener" if entry["kind"] in ("say", "event") else entry["kind"]


def _answered(exchange: Exchange) -> tuple[str, str]:
    """Returns the `_line` of the entry that this exchange's reply answers."""
    first = exchange.entries[0]
    if first["kind"] == "turn" and "answers" in first:
        return first["answers"], "end"
    return turn_of(exchange.group), "opener"


def _author(entry: InThread) -> str:
    return entry.get("speaker", entry["contact"])


def _name(contacts: Contacts, contact: str) -> str:
    return notes.quoted(" ".join(contacts[contact].name.split()))


def _note(exchange: Exchange, text: str) -> Event:
    return Event(kind="event", contact=exchange.entries[0]["contact"], group=exchange.group, text=text)
