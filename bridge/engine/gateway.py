"""The one way from a slot to a provider, so that no request escapes a budget."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from bridge.engine.middleware import Middleware, ProviderRequest, Stream
from bridge.engine.reply import ReplyContext
from bridge.errors import BridgeError, Stopped
from bridge.prompt import notes
from bridge.prompt.answers import AnswerSchema, BadAnswer
from bridge.prompt.assembly import measure
from bridge.providers.base import Provider
from bridge.providers.types import Delta, End, Message, Prompt

T = TypeVar("T")

_MOST_ANSWERS = 3
CORRECTION_TOKENS = 300
"""The most that a bad answer and its fault add to a request."""


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    end: End

    def whole_text(self) -> str:
        if self.end.finish == "length":
            raise BadAnswer("It was cut off, so write less.")
        return self.text


class ModelGateway:
    def __init__(self, slot: str, middleware: Sequence[Middleware]) -> None:
        self._slot = slot
        self._middleware = middleware

    def stream(self, request: ProviderRequest) -> Stream:
        stream = request.provider.stream(request.prompt)
        for middleware in self._middleware:
            stream = middleware.around(request, stream)
        return stream

    async def complete(
        self, provider: Provider, prompt: Prompt, purpose: str, reply: ReplyContext | None = None
    ) -> Completion:
        """Makes one attempt at a response that no player sees. A failure does not send turns to a fallback.

        Its usage counts towards the `reply` that it is made for.
        """
        turn = reply.id if reply else None
        async with aclosing(self.stream(ProviderRequest(self._slot, provider, prompt, purpose, turn))) as stream:
            items = [item async for item in stream]
        if not items or not isinstance(end := items[-1], End):
            raise BridgeError("stream_cut", f"{provider.name} ended without a finish reason.", retry=True)
        if end.finish == "content_filter":
            raise BridgeError("filtered", f"The content filter of {provider.name} stopped the reply.")
        if reply:
            reply.usage.update(end.usage)
        return Completion("".join(item.text for item in items if isinstance(item, Delta)), end)

    async def answer(
        self, provider: Provider, prompt: Prompt, schema: AnswerSchema, purpose: str, reply: ReplyContext | None = None
    ) -> Any:
        """Asks a closed question, and returns a value that fits the schema. The prompt must ask for it in JSON."""

        async def read(answer: Completion) -> Any:
            return schema.read(answer.whole_text())

        return await self.ask(provider, replace(prompt, schema=schema.asked), read, purpose, reply)

    async def ask(
        self,
        provider: Provider,
        prompt: Prompt,
        read: Callable[[Completion], Awaitable[T]],
        purpose: str,
        reply: ReplyContext | None = None,
    ) -> T:
        """Asks until `read` accepts an answer. If it raises `BadAnswer`, the model is told why, and asked again."""
        if (tokens := measure(prompt)) > provider.config.max_context_tokens:
            key = f"providers.{provider.name}.max_context_tokens"
            raise BridgeError("context_too_long", f"The request takes about {tokens} tokens, more than {key}.")
        asked, fault = prompt, ""
        for _ in range(_MOST_ANSWERS):
            response = await self.complete(provider, asked, purpose, reply)
            try:
                return await read(response)
            except BadAnswer as bad:
                fault = notes.clip(str(bad), CORRECTION_TOKENS // 3)
            said = Message("assistant", notes.clip(notes.without_reasoning(response.text), CORRECTION_TOKENS // 2))
            again = Message("user", f"No part of that answer was used. {fault} Answer again from the start.")
            asked = replace(prompt, messages=[*prompt.messages, said, again])
        raise Stopped("no_valid_answer", f"{_MOST_ANSWERS} answers could not be used. The last: {fault}", retry=True)
