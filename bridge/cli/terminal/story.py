"""A story in the terminal: its numbered choices, who is typing, and the thread that it writes in."""

from bridge.cli.terminal.lines import Line
from bridge.cli.terminal.words import Words
from bridge.client import Client
from bridge.errors import BridgeError
from bridge.protocol import pushes
from bridge.protocol.shapes import ChoicesPart, Shape
from bridge.storage.terms import folded


class Story:
    def __init__(self, client: Client, words: Words) -> None:
        self._client, self._words = client, words
        self.is_known = any(isinstance(part, ChoicesPart) for each in client.bubbles for part in each.parts or [])
        """Whether the game has a story. No frame says so, but choices, a typing mark or a lock give it away."""
        self.thread = client.bubbles[-1].contact if client.bubbles else None
        """Where it wrote last."""
        self.see(None)

    def see(self, frame: Shape | None) -> None:
        client, choices = self._client, self._client.choices
        self.is_known = self.is_known or bool(choices or any(each.typing or each.locked for each in client.contacts))
        if isinstance(frame, pushes.Snapshot) and frame.reason == "load":
            self.thread = client.bubbles[-1].contact if client.bubbles else None
        if isinstance(frame, pushes.BubbleAdd) and frame.bubble.role != "player" and not frame.bubble.provider:
            self.thread = frame.bubble.contact
        elif choices:
            self.thread = choices.contact

    def typists(self) -> list[str]:
        return [each.typing for each in self._client.contacts if each.typing]

    def is_locked(self, contact: str) -> bool:
        return any(each.id == contact and each.locked for each in self._client.contacts)

    def lines(self) -> list[Line]:
        options = choices.options if (choices := self._client.choices) else ()
        return [Line("ai", text, f"  {number}. ") for number, text in enumerate(options, 1)]

    def picks(self, line: str, contact: str) -> bool:
        """Whether a line is meant as a choice. Where typing is free, another number may be the answer to a riddle."""
        if not folded(line).isdecimal():
            return False
        if not self._client.choices:
            return self.is_locked(contact) or bool(self.typists())
        return folded(line) in self.numbers() or self.is_locked(contact)

    def numbers(self) -> list[str]:
        return [str(at + 1) for at in range(len(self.lines()))]

    async def choose(self, number: str) -> None:
        if not (choices := self._client.choices):
            raise BridgeError("no_choices", self._words("no_choices"))
        if folded(number) not in self.numbers():
            raise BridgeError("unknown_choice", self._words("choose", names=", ".join(self.numbers())))
        await self._client.choose(choices.bubble, self.numbers().index(folded(number)))
