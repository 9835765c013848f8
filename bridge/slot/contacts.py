"""The characters of a slot: those of the config, with the changes that `contact.set` has made."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from bridge.commands.registry import Registry
from bridge.config.model import Config
from bridge.errors import BridgeError
from bridge.protocol import DEFAULT_CONTACT, outgoing


@dataclass(frozen=True, slots=True)
class Character:
    id: str
    name: str
    system_prompt: str
    commands: list[str] | None = None
    visible: bool = True
    silent: bool = False
    avatar: str = ""
    members: Sequence[str] = ()
    """The characters who speak in its thread, if it does not speak itself."""
    locked: bool = False
    typing: str = ""


Staging = Callable[[Character], Character]
"""Returns a character as a story shows it now."""


class Contacts:
    def __init__(self, config: Config, *layers: Mapping[str, Mapping[str, Any]], staged: Staging | None = None) -> None:
        """Each layer holds changes by contact, and overrides those before it."""
        self._staged = staged
        self.config = config
        self._layers = layers
        self.ids = list(dict.fromkeys(chain([DEFAULT_CONTACT], config.contacts, *layers)))

    def changes(self, contact: str) -> dict[str, Any]:
        return {key: value for layer in self._layers for key, value in layer.get(contact, {}).items()}

    def __getitem__(self, contact: str) -> Character:
        """This also works for a contact that a save names and the config no longer has."""
        character = Character(contact, contact, self.config.system_prompt)
        if section := self.config.contacts.get(contact):
            given = {key: getattr(section, key) for key in _TRAITS}
            character = replace(character, **{key: value for key, value in given.items() if value is not None})
        changes = self.changes(contact)
        character = replace(character, **{key: changes[key] for key in _TRAITS if key in changes})
        return self._staged(character) if self._staged else character

    def check(self, contact: str) -> None:
        if contact not in self.ids:
            known = ", ".join(self.ids[:20])
            raise BridgeError(
                "unknown_contact", f"There is no contact {contact!r}. Use one of: {known}; or add it with contact.set."
            )

    def check_members(self, contact: str, speakers: Iterable[str]) -> None:
        self.check(contact)
        members = self[contact].members
        for speaker in speakers:
            if speaker not in members:
                fix = f"Use one of: {', '.join(members)}." if members else "It is not a group."
                raise BridgeError("unknown_contact", f"{speaker!r} is not a member of {contact!r}. {fix}")

    def threads_of(self, character: str) -> list[str]:
        """Returns a character's own thread, and then those of its groups."""
        declared = (contact for contact, section in self.config.contacts.items() if section.members)
        changed = (contact for layer in self._layers for contact in layer if "members" in layer[contact])
        return [
            character,
            *(each for each in dict.fromkeys(chain(declared, changed)) if character in self[each].members),
        ]

    def check_commands(self, registry: Registry) -> None:
        most = self.config.limits.commands
        for contact in self.ids if len(registry.specs) > most else ():
            if (count := len(registry.only(self[contact].commands).specs)) > most:
                raise BridgeError(
                    "too_many_commands",
                    f"Contact {contact!r} would have {count} commands, and limits.commands is {most}. "
                    "Register fewer, or give each contact a `commands` list.",
                )

    def lists_default(self) -> bool:
        """A game that has contacts of its own, and has not described `default`, does not mean to have it."""
        own, has_persona = self.config.contacts, "system_prompt" in self.config.model_fields_set
        return has_persona or not own or any(DEFAULT_CONTACT in each for each in (own, *self._layers))

    def listed(self, threads: Container[str] = (DEFAULT_CONTACT,)) -> list[outgoing.Contact]:
        """`threads` names the contacts that have bubbles."""
        with_default = DEFAULT_CONTACT in threads or self.lists_default()
        return [_listed(self[contact]) for contact in self.ids if with_default or contact != DEFAULT_CONTACT]


def _listed(character: Character) -> outgoing.Contact:
    contact = outgoing.Contact(id=character.id, name=character.name, visible=character.visible)
    if character.avatar:
        contact["avatar"] = character.avatar
    if character.members:
        contact["members"] = list(character.members)
    if character.locked:
        contact["locked"] = True
    if character.typing:
        contact["typing"] = character.typing
    return contact


_TRAITS = ("name", "system_prompt", "commands", "visible", "silent", "avatar", "members")
