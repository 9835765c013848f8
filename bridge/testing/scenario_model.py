"""The model of an offline scenario, which says what each step has written for it."""

from collections import deque
from collections.abc import AsyncGenerator

import orjson

from bridge.config.model import ProviderConfig
from bridge.errors import Stopped
from bridge.providers.base import Provider
from bridge.providers.types import Delta, End, Prompt
from bridge.storage.entries import new_id
from bridge.testing.scenario import Reply, Step

_ASKED_AGAIN = (
    "the model was asked again, as it is after a tool call, a result or a refusal. "
    "Make `reply` a list, with one more item."
)
_ASKED = "the model was asked, and the step has no `reply`. A message needs one unless it takes an exit of the story."


class ScenarioModel(Provider):
    """A provider that gives the replies which a step lists. For a step with none, the `fallback` answers."""

    scripted = True

    def __init__(self, config: ProviderConfig, fallback: Provider | None) -> None:
        super().__init__("scenario", config)
        self.model = "scripted"
        self.fallback = fallback
        self.lines: deque[Reply] | None = None
        self.means: list[str] | None = None
        self.verdicts: deque[str] = deque()
        self.fault = ""
        """What was wrong with the step, if the one who asked would only log an error."""

    def take_up(self, step: Step) -> None:
        self.lines = None if step.reply is None else deque(step.reply)
        self.means, self.verdicts, self.fault = step.means, deque(step.verdicts), ""

    @property
    def takes_extra_requests(self) -> bool:
        return bool(self.lines)

    async def stream(self, prompt: Prompt) -> AsyncGenerator[Delta | End, None]:
        judged = prompt.question if prompt.question and prompt.question.kind == "judge" else None
        if (self.means if judged else self.lines) is None and self.fallback:
            async for item in self.fallback.stream(prompt):
                yield item
            return
        if judged:
            yield Delta(judged.answer(self.means or ()))
            yield End("stop")
            return
        if not self.lines:
            raise Stopped("no_reply", _ASKED if self.lines is None else _ASKED_AGAIN)
        reply = self.lines.popleft()
        if reply.text:
            yield Delta(text=reply.text)
        for index, call in enumerate(reply.calls):
            function = {"name": call.name, "arguments": orjson.dumps(call.args).decode()}
            yield Delta(tools=[{"index": index, "id": f"call_{new_id()}", "function": function}])
        yield End("tool_calls" if reply.calls else "stop")
