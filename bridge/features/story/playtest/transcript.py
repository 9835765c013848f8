"""Turns what a play commits into its lines, and into the scripted answers that would play it again."""

from contextlib import aclosing, suppress
from typing import Any, cast

from bridge.commands.values import spell_call
from bridge.engine.middleware import Middleware, ProviderRequest, Stream
from bridge.features.story.playtest.records import Data, Line, Play
from bridge.features.story.saved_turn import FAILS
from bridge.features.story.verdict import NONE
from bridge.prompt.answers import AnswerSchema, BadAnswer
from bridge.providers.types import Delta, Prompt
from bridge.slot.log import SlotLog
from bridge.storage.entries import calls_in
from bridge.storage.schema import InTree

_POSTS: dict[str, Any] = {"player": "player", "ai": "written", "notice": "notice"}
_ANY_OBJECT = AnswerSchema({"type": "object"}, {"type": "object"})


class Transcriber(Middleware):
    def __init__(self, play: Play) -> None:
        self._play = play
        self._entries: list[Any] = []
        self._judgements: Data = {}

    def committed(self, log: SlotLog, entries: list[InTree]) -> None:
        self._entries += entries
        if any(each["kind"] == "moved" and each["changes"].get("undecided") for each in cast(list[Any], entries)):
            verdicts = self._judgements.setdefault("verdicts", [])
            verdicts[len(verdicts) - (verdicts[-1:] == [NONE]) :] = [FAILS]  # Nothing fitted, or the request failed.

    async def around(self, request: ProviderRequest, stream: Stream) -> Stream:
        text = ""
        async with aclosing(stream):
            async for item in stream:
                text += item.text if isinstance(item, Delta) else ""
                yield item
        if request.prompt.question:
            with suppress(BadAnswer):
                self._note_judgement(request.purpose, request.prompt, _ANY_OBJECT.read(text))

    def _note_judgement(self, purpose: str, prompt: Prompt, answer: Data) -> None:
        if purpose == "verdict" and prompt.schema:
            fits = (
                key
                for key, member in prompt.schema["properties"].items()
                if "enum" in member and answer.get(key) == "yes"
            )
            self._judgements.setdefault("verdicts", []).append(next(fits, NONE))
        elif prompt.question and prompt.question.kind == "judge":
            true = [each for each in prompt.question.statements if answer.get(each) == "yes"]
            self._judgements.setdefault("means", []).extend(true)

    def flush(self, locked: dict[str, list[str]]) -> Data:
        """Adds the new lines to the play, and returns the keys that script the model in that step."""
        entries, script, self._entries, self._judgements = self._entries, self._judgements, [], {}
        calls, step = calls_in(entries), len(self._play.steps)
        written = {each["group"] for each in entries if each["kind"] == "event" and "runs" in each}
        speakers = {each["group"]: each["speaker"] for each in entries if "speaker" in each and "group" in each}
        replies: list[Any] = []
        made: list[Data] = []
        for entry in (each for each in entries if each["kind"] in ("say", "post", "call", "end")):
            who = speakers.get(entry["group"], entry["contact"])
            line = Line("player", entry["contact"], who, entry.get("text", ""), step)
            if entry["kind"] == "post":
                line.kind, attached = _POSTS[entry["role"]], entry.get("attachment")
                line.text += f" [{attached.get('caption', attached['asset'])}]" if attached else ""
            elif entry["kind"] == "call":
                call = calls[entry["call"]]
                line.kind, line.text = "call", spell_call(call["name"], call["args"])
                line.command, line.status = call["name"], call["status"]
                line.by_model = not ("by" in call or entry["group"] in written)
                made += [{call["name"]: call["asked"]}] * line.by_model
            elif entry["kind"] == "end":
                line.kind, line.by_model = "model", True
                replies += [{"calls": made}, line.text] if made else [line.text] * bool(line.text)
                made = []
            line.secrets = locked.get(who, []) if line.by_model else []
            self._play.lines += [line] * bool(line.text)
        return {key: value for key, value in (script | {"reply": replies}).items() if value}
