"""Adds a character's unlocked secrets to its persona. No other code puts a secret's text into a request."""

from bridge.engine.briefing import PromptContext
from bridge.engine.feature import Feature
from bridge.features.secrets.config import ContactConfig
from bridge.prompt.sections import Place, Section
from bridge.slot.contacts import Contacts
from bridge.storage.schema import Secret


def secrets_of(contacts: Contacts, contact: str) -> list[Secret]:
    """Returns a contact's secrets, locked or not. Those of `contact.set` replace those of the config."""
    if (changed := contacts.changes(contact).get("secrets")) is not None:
        return list(changed)
    section = contacts.config.contacts.get(contact)
    return [Secret(text=each.text, when=each.when) for each in section.view(ContactConfig).secrets] if section else []


class Secrets(Feature):
    async def sections(self, context: PromptContext) -> list[Section]:
        secrets = secrets_of(self.log.contacts, context.speaker)
        if not secrets or self.log.contacts[context.speaker].members:  # A group is nobody, and so knows nothing.
            return []
        rules = self.catalog.rule_context(context.speaker)
        return [
            Section("secret", each["text"], Place.SYSTEM, private=True) for each in secrets if rules.holds(each["when"])
        ]


FEATURE = Secrets
