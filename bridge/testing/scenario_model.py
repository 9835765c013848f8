"""The model of an offline scenario, which says what each step has written for it."""

from collections import deque
from collections.abc import AsyncGenerator
from contextvars import ContextVar

import orjson

from bridge.config.model import ProviderConfig
from bridge.errors import Stopped
from bridge.providers.base import Provider
from bridge.providers.types import Delta, End, Prompt
from bridge.storage.entries import new_id
from bridge.storage.terms import folded
from bridge.testing.scenario import Reply, Step

_ASKED_AGAIN = (
    "the model was asked again, as it is after a tool call, a result or a refusal. "
    "Make `reply` a list, with one more item."
)
_ASKED = "the model was asked, and the step has no `reply`. A message needs one unless it takes an exit of the story."

_ASIDE: ContextVar[deque[Reply] | None] = ContextVar("aside", default=None)
"""The `replies_to` that answer this task's requests. Turns of several threads may run at once."""


class ScenarioModel(Provider):
    """A provider that gives the replies which a step lists. For a step with none, the `fallback` answers."""

    scripted = True

    def __init__(self, config: ProviderConfig, fallback: Provider | None) -> None:
        super().__init__("scenario", config)
        self.model = "scripted"
        self.fallback = fallback
        self.lines: deque[Reply] | None = None
        self.replies_to: dict[str, deque[Reply]] = {}
        self.means: list[str] | None = None
        self.verdicts: deque[str] = deque()
        self.fault = ""
        """What was wrong with the step, if the one who asked would only log an error."""

    def take_up(self, step: Step) -> None:
        self.lines = None if step.reply is None else deque(step.reply)
        self.replies_to = {folded(words): deque(replies) for words, replies in step.replies_to.items()}
        self.means, self.verdicts, self.fault = step.means, deque(step.verdicts), ""

    def turn_to(self, subject: str) -> None:
        """Says which event or prompt the caller's next request is about."""
        fitting = [words for words in self.replies_to if words in folded(subject)]
        _ASIDE.set(self.replies_to[max(fitting, key=len)] if fitting else None)

    @property
    def takes_extra_requests(self) -> bool:
        return _ASIDE.get() is None and bool(self.lines)

    async def stream(self, prompt: Prompt) -> AsyncGenerator[Delta | End, None]:
        judged = prompt.question if prompt.question and prompt.question.kind == "judge" else None
        lines = self.lines if _ASIDE.get() is None else _ASIDE.get()
        if (self.means if judged else lines) is None and self.fallback:
            async for item in self.fallback.stream(prompt):
                yield item
            return
        if judged:
            yield Delta(judged.answer(self.means or ()))
            yield End("stop")
            return
        if not lines:
            raise Stopped("no_reply", _ASKED if lines is None else _ASKED_AGAIN)
        reply = lines.popleft()
        if reply.text:
            yield Delta(text=reply.text)
        for index, call in enumerate(reply.calls):
            function = {"name": call.name, "arguments": orjson.dumps(call.args).decode()}
            yield Delta(tools=[{"index": index, "id": f"call_{new_id()}", "function": function}])
        yield End("tool_calls" if reply.calls else "stop")
