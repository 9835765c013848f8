"""Lets the `before_request` hooks change a reply's prompt."""

from dataclasses import replace

from bridge.engine.catalog import CommandCatalog
from bridge.engine.reply import ReplyContext
from bridge.errors import BridgeError
from bridge.prompt.assembly import measure
from bridge.providers.base import Provider
from bridge.providers.types import Message, Prompt


async def apply_hooks(reply: ReplyContext, catalog: CommandCatalog, prompt: Prompt, provider: Provider) -> Prompt:
    if not (hooks := reply.log.runtime.packs.hooks).has("before_request"):
        return prompt
    # `index` lets a message keep its tool calls and reasoning, which a hook may not change.
    given = prompt.messages
    plain = [{"role": each.role, "content": each.content, "index": index} for index, each in enumerate(given)]
    prompt = replace(prompt, messages=[])
    for each in await hooks.before_request(plain, catalog.scope(reply.contact, reply.speaker)):
        index = each.get("index")
        old = given[index] if isinstance(index, int) and 0 <= index < len(given) else Message("user", "")
        prompt.messages.append(replace(old, role=each["role"], content=each["content"]))
    # What a hook adds pushes out the oldest turns of this one request.
    while measure(prompt) > provider.config.max_context_tokens:
        starts = [index for index, message in enumerate(prompt.messages) if message.role == "user"]
        if len(starts) < 2:
            raise BridgeError("hook_failed", "A before_request hook took the request past max_context_tokens.")
        del prompt.messages[starts[0] : starts[1]]
    return prompt
