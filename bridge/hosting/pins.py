"""Pins, which list the commands, prompts and texts that a hosted client may put before the model."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field, ValidationError

from bridge.commands.coerce import same
from bridge.commands.conditions import CLOCK
from bridge.commands.registry import check_spec, name_key
from bridge.config.model import Config
from bridge.config.text import parse_json, read_text
from bridge.errors import BridgeError
from bridge.protocol import DEFAULT_CONTACT, requests
from bridge.protocol.conditions import alternatives
from bridge.protocol.shapes import Attachment, CommandSpec, Name, Secret, Shape
from bridge.slot.contacts import Contacts
from bridge.storage.held_files import replace_text

log = logging.getLogger(__name__)


class PinnedCommand(CommandSpec):
    model_config = ConfigDict(extra="forbid")


class PinnedContact(Shape):
    model_config = ConfigDict(extra="forbid")

    contact: Name
    name: str | None = None
    """A pattern, as in `events`."""
    system_prompt: str | None = None
    commands: list[Name] | None = None
    secrets: list[Secret] | None = None
    members: list[Name] | None = None
    visible: bool | None = None


class PinnedQuestion(requests.Question):
    """A permitted `generate`. In its `prompt`, `*` stands for anything. A client may offer fewer of its `choices`."""

    model_config = ConfigDict(extra="forbid")

    def allows(self, asked: requests.Question) -> bool:
        fewer = {*asked.choices} <= {*self.choices} if asked.choices and self.choices else asked.choices == self.choices
        return fewer and same(asked.schema, self.schema) and matches(self.prompt, asked.prompt)


class Pins(Shape):
    """The pins file. A name may come more than once, for a command or a contact that changes during the game."""

    model_config = ConfigDict(extra="forbid")

    commands: list[PinnedCommand] = Field(default_factory=list)
    contacts: list[PinnedContact] = Field(default_factory=list)
    generate: list[PinnedQuestion] = Field(default_factory=list)
    events: list[str] = Field(default_factory=list)
    """Patterns in which `*` stands for anything, and `\\*` for a star."""
    posts: list[str] = Field(default_factory=list)
    facts: list[str] = Field(default_factory=list)
    conditions: list[str] = Field(default_factory=list)
    """The facts that a message may wait for. A client can learn the value of any such fact, hidden or not."""
    invisible: list[str] = Field(default_factory=list)
    """The requests that may address an invisible contact, such as `generate narrator`."""

    def lacks(self, frame: Shape, config: Config, revealed: bool) -> Iterator[tuple[str, str]]:
        """Yields each text of a frame that fits none of the patterns of its kind, after that kind.

        `revealed` says that the frame's contact has been made visible in this play.
        """
        texts, contact = list(_texts(frame)), _addressee(frame)
        if contact and not revealed and self.hides(contact, config):
            texts.append(("invisible", f"{getattr(frame, 'type', '')} {contact}"))
        for kind, text in texts:
            if not any(matches(pattern, text) for pattern in getattr(self, kind)):
                yield kind, text

    def hides(self, contact: str, config: Config) -> bool:
        """Returns whether a contact is invisible, and no version of it says otherwise."""
        versions = [pin.visible for pin in self.contacts if pin.contact == contact]
        if contact in config.contacts:
            return not config.contacts[contact].visible and True not in versions
        return contact != DEFAULT_CONTACT and set(versions) == {False}


def _texts(frame: Shape) -> Iterator[tuple[str, str]]:
    if getattr(frame, "game_time", None) is not None:
        yield "facts", CLOCK
    if isinstance(frame, requests.StateSet):
        yield from (("facts", name) for name in frame.values)
    if isinstance(frame, requests.Event | requests.Post):
        yield from (("conditions", name) for each in alternatives(frame.when or {}) for name in each)
    if isinstance(frame, requests.Event):
        yield "events", frame.text
    if isinstance(frame, requests.Post) and frame.text:
        yield "posts", frame.text
    if attached := getattr(frame, "attachment", None):  # The model is told the caption, or else the asset.
        yield "posts", (attached.caption or attached.asset) if isinstance(attached, Attachment) else attached


def _addressee(frame: Shape) -> str | None:
    """Returns the contact that a frame makes speak, or whose memory it reads."""
    asks = isinstance(
        frame, requests.Say | requests.Suggest | requests.Generate | requests.StateGet | requests.TablesGet
    )
    return getattr(frame, "contact", None) if asks or getattr(frame, "reply", False) else None


def read_pins(path: Path) -> Pins:
    written = parse_json(read_text(path, "bad_config"), path, "bad_config")
    try:
        pins = Pins.model_validate(written)
        for spec in pins.commands:
            check_spec(spec)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the file"
        raise BridgeError("bad_config", f"{path}: {place}: {first['msg']}.") from None
    except BridgeError as error:
        raise BridgeError("bad_config", f"{path}: {error.message}") from None
    return pins


class Allowlist:
    def __init__(self, pins: Pins, config: Config) -> None:
        self._pins = pins
        self._contacts = Contacts(config, {})
        self._commands: dict[str, list[CommandSpec]] = {}
        for spec in pins.commands:
            self._commands.setdefault(name_key(spec.name), []).append(spec)

    def commands(self, specs: Iterable[CommandSpec]) -> list[CommandSpec]:
        """Returns the pinned versions of a client's commands. So an old build still connects, and no rule can be
        dropped.
        """
        chosen = []
        for spec in specs:
            versions = self._commands.get(name_key(spec.name))
            if not versions:
                raise _not_pinned(f"The command {spec.name}")
            chosen.append(next((each for each in versions if each.__dict__ == spec.__dict__), versions[-1]))
        return chosen

    def check_contact(self, frame: requests.ContactSet) -> None:
        config = self._contacts.config
        versions: list[Any] = [pin for pin in self._pins.contacts if pin.contact == frame.contact]
        if frame.contact in self._contacts.ids:
            versions.append(self._contacts[frame.contact])
            # It may use every command, so any list is allowed.
            if versions[-1].commands is None and frame.commands is not None:
                frame = frame.model_copy(update={"commands": None})
        if not versions:
            raise _not_pinned(f"The contact {frame.contact!r}")
        is_new = frame.contact not in self._contacts.ids
        if (frame.visible or (is_new and frame.visible is None)) and self._pins.hides(frame.contact, config):
            raise _not_pinned(f"Making {frame.contact!r} visible")
        if frame.system_prompt is not None and all(frame.system_prompt != each.system_prompt for each in versions):
            raise _not_pinned(f"That system_prompt for {frame.contact!r}")
        if frame.name is not None and not any(each.name and matches(each.name, frame.name) for each in versions):
            raise _not_pinned(f"That name for {frame.contact!r}")
        given = [*versions, config.contacts.get(frame.contact)]
        secrets = [vars(secret) for each in given for secret in getattr(each, "secrets", None) or ()]
        if any(vars(each) not in secrets for each in frame.secrets or ()):
            raise _not_pinned(f"A secret for {frame.contact!r}")
        if frame.members is not None and all(
            {*frame.members} != {*each.members} for each in versions if each.members is not None
        ):
            raise _not_pinned(f"That list of members for {frame.contact!r}")
        lists = [{*map(name_key, each.commands)} for each in versions if each.commands is not None]
        if frame.commands and not any(_permits(names, {*map(name_key, frame.commands)}) for names in lists):
            raise _not_pinned(f"That list of commands for {frame.contact!r}")

    def commands_of(self, frame: requests.ContactSet) -> list[str] | None:
        """Returns the pinned commands of a contact that is not in the config, which would otherwise get every
        command.
        """
        listed = [pin for pin in self._pins.contacts if pin.contact == frame.contact and pin.commands is not None]
        if frame.contact in self._contacts.ids or not listed:
            return None
        return next((pin for pin in listed if pin.system_prompt == frame.system_prompt), listed[-1]).commands

    def check_question(self, frame: requests.Generate) -> int:
        """Returns how many characters of the prompt are the client's own."""
        pinned = [len(pin.prompt.replace("*", "")) for pin in self._pins.generate if pin.allows(frame)]
        if not pinned:
            raise _not_pinned("That prompt, with that schema or those choices,")
        return len(frame.prompt) - max(pinned)

    def check(self, frame: Shape, revealed: bool) -> None:
        """Refuses a frame whose facts, texts or conditions are not pinned, or that is for an invisible contact."""
        for kind, text in self._pins.lacks(frame, self._contacts.config, revealed):
            raise _not_pinned(f"{text[:64]!r}, among `{kind}`,")


def matches(pattern: str, text: str) -> bool:
    """Only `*` and `\\*` are special in the pattern. Brackets and question marks are escaped from `fnmatch`."""
    return fnmatchcase(text, re.sub(r"\\\*|[\[?]", lambda found: f"[{found[0][-1]}]", pattern))


def _literal(text: str) -> str:
    return text.replace("*", r"\*")


def _permits(pinned: set[str], asked: set[str]) -> bool:
    """A list that leaves a command out with `!Name` permits only itself, since a shorter one could give more."""
    if any(name.startswith("!") for name in pinned):
        return asked == pinned
    return "*" in pinned or pinned >= asked


def _not_pinned(what: str) -> BridgeError:
    return BridgeError("not_pinned", f"{what} is not in the bridge's hosted.pins.")


class Recorder:
    """Adds to a pins file whatever a trusted game registers and sends while it is played."""

    def __init__(self, path: Path, config: Config) -> None:
        self._path = path
        self._config = config
        self._pins = read_pins(path) if path.exists() else Pins()
        self._save()

    def see(self, frame: Shape, revealed: bool = False) -> None:
        for kind, text in self._pins.lacks(frame, self._config, revealed):
            getattr(self._pins, kind).append(_literal(text))
            self._save()
        if isinstance(frame, requests.Hello | requests.CommandsSet):
            for spec in frame.commands or ():
                try:
                    check_spec(spec)
                except BridgeError:  # The client gets its error when the frame is handled.
                    continue
                self._add(self._pins.commands, PinnedCommand, spec)
        elif isinstance(frame, requests.ContactSet):
            stays_hidden = frame.visible is None and self._pins.hides(frame.contact, self._config)
            pinned = {"name": frame.name and _literal(frame.name), "visible": False if stays_hidden else frame.visible}
            self._add(self._pins.contacts, PinnedContact, frame.model_copy(update=pinned))
        elif isinstance(frame, requests.Generate) and not any(pin.allows(frame) for pin in self._pins.generate):
            self._add(self._pins.generate, PinnedQuestion, frame.model_copy(update={"prompt": _literal(frame.prompt)}))

    def _add(self, pinned: list[Any], kind: type[Shape], seen: Shape) -> None:
        pin = kind(**seen.model_dump(include=set(kind.model_fields)))
        if all(vars(pin) != vars(other) for other in pinned):
            pinned.append(pin)
            self._save()

    def _save(self) -> None:
        text = json.dumps(self._pins.model_dump(exclude_defaults=True), ensure_ascii=False, indent=2)
        replace_text(self._path, f"{text}\n")
