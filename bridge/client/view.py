"""Rebuilds what a tablet shows from the server's frames. It does no I/O."""

from dataclasses import dataclass, field

from bridge.protocol import pushes
from bridge.protocol.shapes import Bubble, ChoicesPart, Contact, OpenTurn, ProviderInfo, Shape, TextPart


@dataclass(frozen=True)
class Choices:
    """A story's open choices."""

    bubble: str
    contact: str
    options: tuple[str, ...]


@dataclass
class View:
    epoch: str | None = None
    """The last snapshot's epoch. That of `welcome` is not used, since a link cut before the snapshot
    must not resume.
    """
    seq: int = 0
    checkpoint: str = ""
    play: str | None = None
    unread: dict[str, int] = field(default_factory=dict)
    parallel: bool = False
    can_retry: bool = True
    can_edit: bool = True
    bubbles: dict[str, Bubble] = field(default_factory=dict)
    turns: dict[str, OpenTurn] = field(default_factory=dict)
    contacts: list[Contact] = field(default_factory=list)
    provider: str = ""
    providers: list[ProviderInfo] = field(default_factory=list)
    model_status: pushes.ModelStatus | None = None

    def choices(self) -> Choices | None:
        for bubble in reversed(self.bubbles.values()):
            for part in bubble.parts or []:
                if isinstance(part, ChoicesPart) and part.status == "open":
                    return Choices(bubble.id, bubble.contact, tuple(each.text for each in part.options))
        return None

    def apply(self, frame: Shape) -> None:
        if isinstance(frame, pushes.Sequenced):
            self.seq = frame.seq
        if isinstance(frame, pushes.Snapshot | pushes.Checkpoint | pushes.TurnStart | pushes.TurnEnd):
            self.checkpoint, self.unread = frame.checkpoint, frame.unread or {}
        if isinstance(frame, pushes.Welcome):
            self.parallel, self.model_status = bool(frame.parallel), None
            self.can_retry, self.can_edit = frame.retry is not False, frame.edit is not False
        if isinstance(frame, pushes.Welcome | pushes.Snapshot | pushes.Contacts):
            self.contacts = frame.contacts
        match frame:
            case pushes.Welcome() | pushes.Providers():
                self.provider, self.providers = frame.provider, frame.providers
            case pushes.ModelStatus():
                self.model_status = None if frame.state == "idle" else frame
            case pushes.Snapshot():
                self.epoch, self.play = frame.epoch, frame.play
                self.bubbles = {bubble.id: bubble for bubble in frame.bubbles}
                self.turns = {turn.turn: turn for turn in frame.turns}
            case pushes.TurnStart():
                self.turns[frame.turn] = OpenTurn(
                    turn=frame.turn, request=frame.request, contact=frame.contact, status="running"
                )
            case pushes.TurnEnd():
                self.turns.pop(frame.turn, None)
            case pushes.BubbleAdd():
                self.bubbles[frame.bubble.id] = frame.bubble
            # A late result may update a bubble that the cap has removed; it must not come back.
            case pushes.BubbleUpdate() if frame.bubble.id in self.bubbles:
                self.bubbles[frame.bubble.id] = frame.bubble
            case pushes.BubbleDelta() if frame.bubble_id in self.bubbles:
                self.bubbles[frame.bubble_id] = _extended(self.bubbles[frame.bubble_id], frame.text)
            case pushes.BubbleRemove():
                for bubble_id in frame.bubble_ids:
                    self.bubbles.pop(bubble_id, None)


def _extended(bubble: Bubble, text: str) -> Bubble:
    """Returns a copy of the bubble with more text, so that a bubble which a caller has kept does not change."""
    parts = bubble.parts
    if parts:
        last = parts[-1]
        if isinstance(last, TextPart):
            parts = [*parts[:-1], last.model_copy(update={"text": last.text + text})]
        else:
            parts = [*parts, TextPart(text=text)]
    return bubble.model_copy(update={"text": bubble.text + text, "parts": parts})
