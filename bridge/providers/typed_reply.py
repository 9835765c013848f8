"""A provider that gives one reply typed by a designer, so that it is decoded and checked like a model's."""

from collections.abc import AsyncGenerator

from bridge.config.model import ProviderConfig
from bridge.providers.base import Provider
from bridge.providers.types import Delta, End, Prompt
from bridge.tablet.projection import BY_HAND


class TypedReply(Provider):
    scripted = True

    def __init__(self, reply: str) -> None:
        super().__init__(BY_HAND, ProviderConfig(model="typed by hand", command_format="tag"))
        self._reply = reply

    async def stream(self, prompt: Prompt) -> AsyncGenerator[Delta | End, None]:
        yield Delta(self._reply)
        yield End("stop")
