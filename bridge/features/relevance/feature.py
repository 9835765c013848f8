"""Keeps a request's commands and facts within their budgets, and lets the model look up the rest."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bridge.commands.binding import Bound
from bridge.commands.call import Refusal
from bridge.commands.registry import Registry
from bridge.config.model import CommandFormat
from bridge.engine.briefing import Offer, PromptContext
from bridge.engine.feature import Feature
from bridge.engine.reply import ReplyContext
from bridge.features.relevance.commands import FIND_COMMANDS, MOST_COMMANDS, CommandChooser, total_tokens
from bridge.features.relevance.facts import FIND_FACTS, FactChooser, fits, relevant
from bridge.packs.scope import Outcome
from bridge.prompt.exchange import Exchange
from bridge.protocol.shapes import CommandSpec
from bridge.providers.base import Provider
from bridge.retrieval.collection import spaced
from bridge.retrieval.query import Query, query_for
from bridge.storage.schema import AnyEntry

logger = logging.getLogger(__name__)

_MORE_FACTS = "There are more facts than these. If you need one, use findFacts."
_FOUND_TOKENS = 400
_KNOWN_VECTORS_S = 0.1
"""Enough to take up the vectors of a changed list of commands, and not to make them for a new one."""
_LEAST_BUDGET = 400
"""Choosing among less than this would save less than the look-up command costs."""


@dataclass
class _Contact:
    commands: CommandChooser | None = None
    made_for: tuple[object, ...] = ()
    facts: FactChooser | None = None
    loaded: tuple[str, list[str]] = ("", [])
    """A turn, and the commands that `findCommands` has found in it, the newest first."""
    offered: Registry = field(default_factory=Registry)


class Relevance(Feature):
    read_only = True

    def set_up(self) -> None:
        self._contacts: dict[str, _Contact] = {}

    def commands(self, contact: str) -> tuple[CommandSpec, ...]:
        state = self._contacts.get(contact)
        return (FIND_COMMANDS,) * bool(state and state.commands) + (FIND_FACTS,) * bool(state and state.facts)

    async def narrow(self, context: PromptContext, offer: Offer) -> Offer:
        turn, provider, past = context.reply, context.provider, context.past
        if turn is None:
            return replace(offer, facts=await asyncio.to_thread(relevant, offer.facts, context.text, offer.tokens // 3))
        format = provider.call_format or "tag"
        state = self._contacts.setdefault(turn.speaker, _Contact())
        registry = offer.commands
        specs = [spec for spec in registry.specs if spec is not FIND_COMMANDS and spec is not FIND_FACTS]
        command_budget, size = max(offer.tokens // 2, _LEAST_BUDGET), total_tokens(registry, format)
        fact_budget = max((offer.tokens - min(size, command_budget)) // 2, _LEAST_BUDGET)
        many_facts = not fits(offer.facts, fact_budget)
        many_commands = size > command_budget or len(specs) + many_facts > MOST_COMMANDS
        if not (many_commands or many_facts):
            del self._contacts[turn.speaker]
            return replace(offer, commands=Registry(specs)) if len(specs) < len(registry.specs) else offer

        wanted = await self._query(turn.opener["text"], _words_of(past[-1:]))
        if many_facts:
            if state.facts is None:
                _warn(turn, provider, f"{len(offer.facts)} facts", fact_budget, "hide those that it need not know")
            facts = state.facts = state.facts or FactChooser()
            own = list(self.log.state.facts.get(turn.speaker, ()))
            await asyncio.to_thread(facts.update, offer.facts)
            chosen = await asyncio.to_thread(facts.choose, wanted, own, fact_budget)
            offer = replace(offer, facts=chosen, note=_MORE_FACTS)
        else:
            state.facts = None
        if many_commands:
            if state.commands is None:
                _warn(turn, provider, f"{len(specs)} commands", command_budget, "give it fewer with `commands`")
            chooser = await self._chooser(state, specs, format, command_budget)
            embedding = self.log.spawn(chooser.index.embed(self.log.runtime.retriever))
            await asyncio.wait([embedding], timeout=_KNOWN_VECTORS_S)
            loaded = state.loaded[1] if state.loaded[0] == turn.id else []
            specs = list(chooser.choose(wanted, loaded, _called(turn, past), MOST_COMMANDS - 1))
        else:
            state.commands = None
        offered = Registry([*([FIND_FACTS] if many_facts else []), *specs])
        if offered.specs != state.offered.specs:  # The prompt's start is cached by the registry's identity.
            state.offered = offered
        return replace(offer, commands=state.offered)

    async def run(self, turn: ReplyContext, calls: list[Bound | Refusal]) -> tuple[list[Outcome], Sequence[AnyEntry]]:
        state, outcomes = self._contacts.get(turn.speaker, _Contact()), []
        for call in (call for call in calls if isinstance(call, Bound)):
            found: object = None
            query = await self._query(call.args["query"])
            if call.spec.name == FIND_FACTS.name and state.facts:
                found = await asyncio.to_thread(state.facts.find, query, _FOUND_TOKENS)
            elif state.commands and (names := state.commands.find(query)):
                state.loaded = turn.id, names + (state.loaded[1] if state.loaded[0] == turn.id else [])
                found = f"You can now call: {', '.join(names)}"
            outcomes.append(Outcome(True, found or "Nothing was found."))
        return outcomes, []

    async def _query(self, text: str, earlier: str = "") -> Query:
        return await self.log.runtime.retriever.with_meaning(query_for(spaced(text), spaced(earlier), whole=True))

    async def _chooser(
        self, state: _Contact, specs: list[CommandSpec], format: CommandFormat, budget: int
    ) -> CommandChooser:
        if state.commands is None or state.made_for != (specs, format, budget):
            state.commands = await asyncio.to_thread(CommandChooser, specs, format, budget)
            state.made_for = specs, format, budget
        return state.commands


def _called(turn: ReplyContext, past: list[Exchange]) -> list[str]:
    """Returns the commands that have been called within the context, the latest first."""
    entries = (entry for exchange in (turn.exchange, *reversed(past)) for entry in reversed(exchange.entries))
    return list(dict.fromkeys(entry["name"] for entry in entries if entry["kind"] == "call"))


def _words_of(exchanges: list[Exchange]) -> str:
    entries = (entry for exchange in exchanges for entry in exchange.entries)
    return " ".join(str(entry.get("text")) for entry in entries if entry["kind"] in ("say", "event", "post", "end"))


def _warn(turn: ReplyContext, provider: Provider, what: str, budget: int, remedy: str) -> None:
    logger.warning(
        "Contact %r of slot %r has %s, which is more than fits into their %d tokens of a request. Each turn gets the "
        "most relevant, and the model can look up the rest. To send all, raise providers.%s.max_context_tokens, or %s.",
        *(turn.speaker, turn.log.name, what, budget, provider.name, remedy),
    )


FEATURE = Relevance
