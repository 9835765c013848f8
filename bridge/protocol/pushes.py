"""Frames that the server sends. Docstrings here become `docs/frames.md`."""

from typing import Any, Literal

from bridge.protocol.shapes import (
    Bubble,
    CommandPart,
    Contact,
    MemoryTable,
    OpenTurn,
    Problem,
    ProviderInfo,
    Save,
    Shape,
    TurnStatus,
    Usage,
    frames_in,
)


class Welcome(Shape):
    """Answers `hello`. The missed frames follow if `resumed`, else a `snapshot`."""

    type: Literal["welcome"] = "welcome"
    protocol: int
    slot: str
    epoch: str
    resumed: bool
    provider: str
    providers: list[ProviderInfo]
    contacts: list[Contact]
    bubble_cap: int
    max_frame_bytes: int | None = None
    """The most that the bridge takes in one frame. Fail a larger request yourself."""
    parallel: bool | None = None
    """Always true: each contact has its own queue, so several turns may run at once."""
    player: str | None = None
    """On a hosted bridge, the player who owns this slot."""
    retry: bool | None = None
    """`false` if the designer has turned Retry off. A tablet then hides it."""
    edit: bool | None = None
    """`false` if the designer has turned Edit off."""
    suggestions: int | None = None
    """Present if a tablet should offer this many lines from `suggest` whenever it is the player's turn."""
    words: dict[str, Any] | None = None
    """Present if the studio has [catalogues](languages.md#in-a-client-of-your-own): its words for the tablets."""


class Ok(Shape):
    """A request succeeded. Each request names the fields that it gets."""

    type: Literal["ok"] = "ok"
    id: str
    checkpoint: str | None = None
    turn: str | None = None
    bubble: str | None = None
    bubbles: list[Bubble] | None = None
    more: bool | None = None
    cancelled: bool | None = None
    applied: bool | None = None
    ready: bool | None = None
    data: str | None = None
    next: str | None = None
    added: int | None = None
    tables: list[MemoryTable] | None = None
    values: dict[str, Any] | None = None
    last_command: CommandPart | None = None
    saves: list[Save] | None = None
    value: Any = None
    suggestions: list[str] | None = None
    scripted: bool | None = None
    """Present if the scripted model gave the `value` or the `suggestions`."""
    unneeded: bool | None = None
    """No other client and no waiting message could need these facts, until the next `checkpoint` frame or turn."""
    unwatched: bool | None = None
    """No waiting message could need them, for as long."""


class Error(Shape):
    """A request failed and changed nothing. The connection stays open, unless the request was `hello`."""

    type: Literal["error"] = "error"
    id: str | None
    """The request's `id`, or `null` if none could be read. Put it first in a frame, where it always can."""
    code: str
    message: str
    """For a code that a player may meet, a plain sentence in the `locale` of `hello`."""
    detail: str | None = None
    """The technical cause, when `message` is a sentence for the player."""
    retry: bool
    """Whether the same request may succeed later."""
    wait_s: float | None = None
    """Seconds until the request may succeed, if that is known."""
    field: str | None = None
    """With `bad_answer`, the key of the form's field."""


class Sequenced(Shape):
    seq: int
    """The frame's sequence number. It rises within an epoch, with gaps."""


class Snapshot(Sequenced):
    """Replaces all that the tablet shows."""

    type: Literal["snapshot"] = "snapshot"
    epoch: str
    checkpoint: str
    unread: dict[str, int] | None = None
    """As in the `checkpoint` frame."""
    running: list[str] | None = None
    """As in the `checkpoint` frame."""
    play: str | None = None
    """Names the play since the last load. Put it into each [request](protocol.md#loads)."""
    bubbles: list[Bubble]
    turns: list[OpenTurn]
    contacts: list[Contact]
    reason: Literal["hello", "load", "branch", "recovered"]
    """A delete counts as a `load`."""


class TurnStart(Sequenced):
    """A turn begins."""

    type: Literal["turn.start"] = "turn.start"
    turn: str
    request: str
    """The `id` of the request that started it."""
    contact: str
    checkpoint: str
    unread: dict[str, int] | None = None
    """As in the `checkpoint` frame."""


class BubbleAdd(Sequenced):
    """Adds a bubble at the end of its thread."""

    type: Literal["bubble.add"] = "bubble.add"
    bubble: Bubble


class BubbleDelta(Sequenced):
    """Appends to a bubble's `text`. If it has `parts`, also to the last one if that is text, else to a new one."""

    type: Literal["bubble.delta"] = "bubble.delta"
    bubble_id: str
    text: str


class BubbleUpdate(Sequenced):
    """Replaces a bubble. Its last update has its final text."""

    type: Literal["bubble.update"] = "bubble.update"
    bubble: Bubble


class BubbleRemove(Sequenced):
    """Removes bubbles. It comes before a `bubble.add` that would exceed a contact's cap."""

    type: Literal["bubble.remove"] = "bubble.remove"
    bubble_ids: list[str]


class CommandCall(Shape):
    """Run a command, once, and answer with `command.result`. Answer a repeat of `call` from memory."""

    type: Literal["command.call"] = "command.call"
    call: str
    name: str
    args: dict[str, Any]
    """The arguments, already validated against the command's schema."""
    contact: str
    speaker: str | None = None
    """In a group, the member who called it."""
    checkpoint: str
    """The checkpoint once the command has run. A client that saves its finished calls does not need it."""
    play: str | None = None
    """Run the call only if this is your play."""


class TurnEnd(Sequenced):
    """A turn has ended. Every turn gets one, even if it was cancelled while it waited."""

    type: Literal["turn.end"] = "turn.end"
    turn: str
    request: str
    contact: str
    status: TurnStatus
    error: Problem | None = None
    provider: str
    model: str
    usage: Usage
    ms: int
    checkpoint: str
    unread: dict[str, int] | None = None
    """As in the `checkpoint` frame."""


class Checkpoint(Sequenced):
    """The log's head has moved, or a thread has been read. Save this checkpoint from now on."""

    type: Literal["checkpoint"] = "checkpoint"
    checkpoint: str
    unread: dict[str, int] | None = None
    """By contact, the bubbles that came since its last `thread.read`. Absent if there are none."""
    running: list[str] | None = None
    """The calls that were running, for which the checkpoint ends in `~`. A client can ignore both."""


class Contacts(Sequenced):
    """Replaces the list of characters."""

    type: Literal["contacts"] = "contacts"
    contacts: list[Contact]


class Providers(Sequenced):
    """The chosen provider, or what is ready, has changed."""

    type: Literal["providers"] = "providers"
    provider: str
    providers: list[ProviderInfo]


class TablesChanged(Sequenced):
    """A memory table has changed. Ask again with `tables.get`, as after a snapshot."""

    type: Literal["tables.changed"] = "tables.changed"
    table: str
    contact: str | None = None
    """Absent if the table is shared."""


class ModelStatus(Shape):
    """What the [local model](local-model.md) is busy with. After a `welcome` it is idle, until this says otherwise."""

    type: Literal["model.status"] = "model.status"
    provider: str
    state: Literal["idle", "loading", "reading"]
    """`reading` is sent only for a long prompt, which a reply would have to wait for."""
    percent: int | None = None
    """With `reading`, how much of the prompt has been read."""


SERVER_FRAMES = frames_in(globals())
