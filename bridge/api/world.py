"""Handles the requests about facts, contacts and providers."""

import asyncio
import logging
from functools import partial
from typing import Any, cast

import orjson

from bridge.api.context import RequestContext
from bridge.commands.registry import Registry
from bridge.engine.slot import Slot
from bridge.errors import BridgeError
from bridge.protocol import requests
from bridge.protocol.outgoing import Ok
from bridge.slot.contacts import Contacts
from bridge.storage import queries
from bridge.storage.schema import Contact, Facts, Persona, Provider, Switch
from bridge.storage.state import EVERYONE, State, merged

logger = logging.getLogger(__name__)


def check_writable(slot: Slot, frame: requests.StateSet) -> None:
    """Keeps a hosted client from writing the bridge's own facts, or one that a condition would read in their place."""
    own = (*slot.log.journal.ledger.pack_facts, *(name for feature in slot.features for name in feature.own_facts()))
    for name in frame.values:
        if any(f"{each}.".startswith(f"{name}.") or name.startswith(f"{each}.") for each in own):
            raise BridgeError("not_allowed", f"A hosted client may not set the fact {name[:64]!r}.")


def changes_nothing(state: State, frame: requests.StateSet) -> bool:
    return frame.game_time in (None, state.game_time) and not _changed_values(state, frame)


def _changed_values(state: State, frame: requests.StateSet) -> dict[str, Any]:
    scope = frame.contact or EVERYONE
    facts, hidden = state.facts.get(scope, {}), state.hidden.get(scope, {})
    return {
        key: value
        for key, value in frame.values.items()
        # They are compared as JSON, because `True == 1` in Python.
        if orjson.dumps(value) != orjson.dumps(facts.get(key))
        or (value is not None and bool(frame.hidden) != (key in hidden))
    }


async def set_state(context: RequestContext, frame: requests.StateSet) -> Ok:
    # The contact need not exist yet, as a game may know its facts before it appears.
    log, scope = context.log, frame.contact or EVERYONE
    values = _changed_values(log.state, frame)
    facts = {**log.state.facts, scope: merged(log.state.facts.get(scope, {}), values)}
    size, most = len(orjson.dumps(facts)), log.runtime.config.limits.state_bytes
    if size > most and size > len(orjson.dumps(log.state.facts)):
        raise BridgeError("state_too_large", f"The facts would take {size} bytes, and limits.state_bytes is {most}.")
    entry = Facts(kind="facts", values=values)
    if frame.contact:
        entry["contact"] = frame.contact
    if frame.hidden:
        entry["hidden"] = True
    if frame.game_time is not None:
        entry["game_time"] = frame.game_time
    log.commit(entry)
    slot = context.slot
    if not frame.changing or any(each.watches(frame.values) for each in slot.features):
        return {}
    context.client.holds_facts = len(slot.clients.all) == 1
    return {"unwatched": True, "unneeded": True} if context.client.holds_facts else {"unwatched": True}


async def get_state(context: RequestContext, frame: requests.StateGet) -> Ok:
    journal = context.log.journal
    facts, hidden = context.log.state.facts_for(frame.contact or EVERYONE)
    ok = Ok(values={key: value for key, value in facts.items() if key not in hidden})
    if frame.last_command and (command := await journal.read(partial(queries.last_command, head=journal.head))):
        ok["last_command"] = command
    return ok


async def set_contact(context: RequestContext, frame: requests.ContactSet) -> Ok:
    log, clients = context.log, context.slot.clients
    changes = frame.model_dump(include=set(Persona.__annotations__), exclude_none=True)
    config, saved, change = log.runtime.config, log.state.contacts, {frame.contact: changes}
    contacts = Contacts(
        config, *((saved, log.transient, change) if frame.transient else (saved, change, log.transient))
    )
    if len(contacts.ids) > max(config.limits.contacts, len(log.contacts.ids)):
        raise BridgeError("too_many_contacts", f"A slot may have {config.limits.contacts} contacts (limits.contacts).")
    contacts.check_commands(Registry(log.runtime.packs.specs + clients.game_specs()))
    if frame.transient:
        log.transient[frame.contact] = log.transient.get(frame.contact, {}) | changes
        log.announce_contacts()
    else:
        log.commit(Contact(kind="contact", contact=frame.contact, changes=cast(Persona, changes)))
    return {}


async def set_provider(context: RequestContext, frame: requests.ProviderSet) -> Ok:
    log = context.log
    log.runtime.providers.get(frame.provider)
    # Picking the same provider again in a menu must not wipe the conversation.
    if frame.provider != log.provider or frame.on_switch:
        on_switch = frame.on_switch or log.runtime.config.context.on_switch
        log.journal.record(Provider(kind="provider", provider=frame.provider, on_switch=on_switch))
        log.commit(Switch(kind="switch", clear=on_switch == "clear"))
        log.announce_providers()
    return {}


async def configure_provider(context: RequestContext, frame: requests.ProviderConfigure) -> Ok | asyncio.Task[Ok]:
    return asyncio.create_task(_configure(context, frame)) if frame.test else await _configure(context, frame)


async def _configure(context: RequestContext, frame: requests.ProviderConfigure) -> Ok:
    providers = context.log.runtime.providers
    try:
        async with context.configuring:
            await providers.configure(frame.provider, frame.api_key, frame.model, frame.test)
    except BridgeError as error:
        logger.warning("provider.configure failed with %s: %s", error.code, error.message)
        raise
    for slot in context.slots.open:
        slot.log.announce_providers()
    return {"ready": providers.get(frame.provider).ready}
