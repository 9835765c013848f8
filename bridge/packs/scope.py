"""The context that a turn passes to a pack, and the outcome that it gets back."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast, overload

from bridge.protocol import requests
from bridge.storage.entries import new_id
from bridge.storage.schema import ContactFacts, Event, Listing, Post, Say, Waiting

Generate = Callable[[requests.Generate], Awaitable[Any]]


@dataclass(slots=True)
class Outcome:
    ok: bool
    value: Any = None
    error: str | None = None
    """The reason for a failure, in words for the model."""
    memory_text: str | None = None
    """What summaries and recall see in place of `value`. `""` means nothing; None means `value` itself."""
    state: dict[str, Any] = field(default_factory=dict)
    """The top-level keys that changed. None removes one, here and in the facts."""
    facts: dict[str, Any] = field(default_factory=dict)
    hidden_facts: dict[str, Any] = field(default_factory=dict)
    contact_facts: list[ContactFacts] = field(default_factory=list)
    listings: list[Listing] = field(default_factory=list)
    scheduled: list[Waiting] = field(default_factory=list)
    unscheduled: list[str] = field(default_factory=list)
    repeat: bool = False
    """The game was not asked, since a run that never finished has made this call."""
    final: bool = False
    """A Python command's failure leaves nothing for its next run to finish."""


@dataclass(slots=True)
class PackScope:
    """Describes where a command or hook runs. Packs get copies of its mappings."""

    slot: str
    contact: str
    locale: str
    state: Mapping[str, Any]
    facts: Mapping[str, Any]
    game_commands: Collection[str] = ()
    call_game: Callable[[str, dict[str, Any], bool], Awaitable[Outcome]] | None = None
    """Takes a name, arguments, and whether the caller has read the state or the facts."""
    generate: Generate | None = None
    contacts: Collection[str] = ()
    thread: str | None = None
    """The thread that `contact` speaks in. By default it is its own."""
    check_members: Callable[[str, Sequence[str]], None] = lambda thread, speakers: None
    check_message: Callable[[str, int], None] = lambda text, earlier: None
    """Raises `BridgeError` unless this text may wait, after so many others of the same command."""


@overload
def entry_of(frame: requests.Say) -> Say: ...
@overload
def entry_of(frame: requests.Post | requests.Event) -> Post | Event: ...
def entry_of(frame: requests.Say | requests.Post | requests.Event) -> Say | Post | Event:
    """Returns the entry for a frame, whether a game or a pack has sent it."""
    entry = frame.model_dump(
        include={"contact", "text", "role", "speaker", "attachment", "game_time"}, exclude_none=True
    )
    if isinstance(entry.get("attachment"), str):
        entry["attachment"] = {"asset": entry["attachment"]}
    opens_turn = isinstance(frame, requests.Say) or getattr(frame, "reply", False)
    given = {"to": getattr(frame, "addressees", None), "request": opens_turn and frame.id}
    given |= frame.model_dump(include={"once", "generated"})
    entry |= {key: value for key, value in given.items() if value}
    return cast(Say | Post | Event, {"kind": frame.type, "group": new_id(), **entry})
