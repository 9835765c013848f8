"""Decides a reply's calls before the character speaks, for a provider that writes none into its replies."""

import logging
from collections.abc import Callable
from dataclasses import replace

from bridge.commands.binding import Bound, bind
from bridge.commands.call import Call
from bridge.commands.registry import Registry
from bridge.decisions import judge, pick, speech, synonym
from bridge.decisions.case import Case
from bridge.engine.catalog import CommandCatalog
from bridge.engine.gateway import ModelGateway
from bridge.engine.reply import ReplyContext
from bridge.engine.request_hooks import apply_hooks
from bridge.errors import BridgeError
from bridge.prompt import notes
from bridge.prompt.assembly import Draft
from bridge.prompt.exchange import Exchange
from bridge.protocol import DEFAULT_CONTACT
from bridge.protocol.shapes import CommandSpec
from bridge.providers.base import Provider
from bridge.providers.types import Prompt

logger = logging.getLogger(__name__)


class Decider:
    def __init__(
        self,
        reply: ReplyContext,
        catalog: CommandCatalog,
        models: ModelGateway,
        is_done: Callable[[CommandSpec], bool] = lambda spec: False,
    ) -> None:
        self._is_done = is_done
        """Whether an earlier version of the reply has run a command. It is too late to refuse that."""
        self._declined: list[str] = []
        """What the player wanted and the character will not do, in words."""
        self._reply = reply
        self._catalog = catalog
        self._models = models
        self._offered: set[str] = set()

    async def decide(self, provider: Provider, draft: Draft) -> list[Call]:
        """Returns the calls to make. It asks once for a reply, and again only if a call has brought new commands."""
        offered = {spec.name for spec in draft.commands.specs}
        if offered <= self._offered:
            return []
        reply, case, bound = self._reply, Case.of(draft), provider.config.max_context_tokens
        commands, own = self._catalog.of(reply.speaker), self._catalog.of(reply.speaker, built_in=False)
        picked = pick.read(await self._ask(provider, pick.prompt(draft, case, bound), "pick"), commands)
        calls, declined = [], []
        for call in picked[: reply.log.runtime.config.limits.calls_per_reply]:
            # No persona has rules about the bridge's own commands.
            if (spec := own.successor(call.name)) and not self._is_done(spec):
                call = await self._with_listed_values(provider, spec, call)
                args = typed.args if isinstance(typed := bind(own, call), Bound) else call.args
                prompt = judge.prompt(draft, case, judge.action(spec, args), bound)
                if act := judge.refusal(await self._ask(provider, prompt, "judge")):
                    reply.guards.append("forbidden")
                    declined.append(act)
                    continue
            calls.append(call)
        self._offered |= offered
        self._declined += declined
        return calls

    async def check_asked(self, spec: CommandSpec) -> None:
        """Raises `not_asked` unless the player's message asks for this command. This is `only_if_asked`."""
        reply = self._reply
        if reply.draft is None or (provider := reply.log.runtime.providers.get(reply.provider)).scripted:
            return
        asked, why = reply.opener["kind"] == "say", "The player did not ask for this"
        if asked and provider.call_format:  # Otherwise the call came from a pick.
            # The request may have left the command out, and the reply so far would show the pick what to answer.
            commands = Registry([*reply.draft.commands.specs, spec])
            draft = replace(reply.draft, commands=commands, current=Exchange(reply.id, [reply.opener]))
            prompt = pick.prompt(draft, Case.of(draft), provider.config.max_context_tokens)
            try:
                picked = pick.read(await self._ask(provider, prompt, "check"), commands)
                asked = any(commands.successor(call.name) == spec for call in picked)
            except BridgeError as error:
                logger.warning("A check in slot %r failed with %s: %s", reply.log.name, error.code, error.message)
                asked, why = False, "It could not be checked that the player asked for this"
        if not asked:
            raise BridgeError("not_asked", f"{why}, so {spec.name} did not run. Just answer them.")

    def ending(self, past: list[Exchange]) -> str:
        """Returns the line that tells the character what to say."""
        reply = self._reply
        openers = (each.entries[0] for each in reversed(past))
        said = next((each["text"] for each in (reply.opener, *openers) if each["kind"] == "say"), "")
        chinese = notes.is_chinese(said) and not reply.log.runtime.config.reply_language
        own = self._catalog.of(reply.speaker, built_in=False, locked=True)
        results = (each for each in reply.exchange.entries if each["kind"] == "result")
        statuses = [each["status"] for each in results if own.find(each["name"])]
        name = reply.log.contacts[reply.speaker].name
        return speech.ending("" if name == DEFAULT_CONTACT else name, statuses, self._declined, chinese=chinese)

    def preview(self, provider: Provider, draft: Draft) -> list[Prompt]:
        """Returns the prompts that it would begin with."""
        case, bound = Case.of(draft), provider.config.max_context_tokens
        return [pick.prompt(draft, case, bound), judge.prompt(draft, case, "", bound)] if draft.commands.specs else []

    async def _with_listed_values(self, provider: Provider, spec: CommandSpec, call: Call) -> Call:
        args = dict(call.args)
        for name, values in synonym.unlisted(spec, call.args):
            prompt = synonym.prompt(args[name], values, provider.config.max_context_tokens)
            args[name] = synonym.read(await self._ask(provider, prompt, "pick"), values) or args[name]
        return replace(call, args=args)

    async def _ask(self, provider: Provider, prompt: Prompt, purpose: str) -> str:
        prompt = await apply_hooks(self._reply, self._catalog, prompt, provider)
        return (await self._models.complete(provider, prompt, purpose, self._reply)).text
