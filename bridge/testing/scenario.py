"""The keys of a scenario. `docs/scenarios.md` is the reference."""

import re
import unicodedata
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Self, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt, model_validator

from bridge.commands.registry import check_specs
from bridge.config.toml import nearest
from bridge.errors import BridgeError
from bridge.protocol import DEFAULT_CONTACT
from bridge.protocol.shapes import CommandName, CommandSpec, Secret, TurnStatus

_OPENERS = ("say", "event", "post", "submit", "choose", "generate", "suggest")
_ONLY_WITH = {
    "schema": (("generate",), "only a `generate` has a schema"),
    "choices": (("generate",), "only a `generate` has choices"),
    "means": (("say", "submit"), "only the player's message is judged, so `means` needs a `say` or a `submit`"),
    "retry": (("say",), "only a `say` can be a retry"),
    "speaker": (("post",), "only a `post` has a speaker. Say who answers with `to`"),
    "once": (("event",), "only an `event` can be for one turn"),
    "when": (("event", "post"), "only an `event` or a `post` can wait, and it needs a condition"),
}
"""For a key of a step, the openers that it may go with, and the error for any other."""
_OF_THE_WORLD = {"state", "facts", "tables"}
_WITHOUT_A_TURN = {"arrived", "lines", "not_lines", "choices", "ending"}
"""Expectations of what may come though the step sends nothing."""
_TYPES = ("string", "integer", "number", "boolean", "array", "object")
_OTHER_TYPES = {"str": "string", "text": "string", "int": "integer", "float": "number", "bool": "boolean"}
_STATUSES = (*get_args(TurnStatus), "vetoed", "bad_form", "no_valid_answer")


@dataclass(frozen=True, slots=True)
class CallSpec:
    """A command with some of its arguments."""

    name: str
    args: dict[str, Any]


def _calls(items: list[Any]) -> list[CallSpec]:
    """Reads calls that are written as `OpenDoor` or `OpenDoor: {id: 1}`."""
    pairs = [pair for item in items for pair in (item if isinstance(item, dict) else {str(item): None}).items()]
    for name, args in pairs:
        if not (re.fullmatch(r"[\w-]+", name.strip()) and isinstance(args, dict | None)):
            raise ValueError(f"{name!r} is no call. Write one as in `- OpenDoor` or `- OpenDoor: {{id: 1}}`")
    return [CallSpec(name.strip(), args or {}) for name, args in pairs]


def _words(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty")
    return text


def _choice(choices: Sequence[str], written: object) -> str:
    word = unicodedata.normalize("NFKC", str(written)).strip().lower()
    if (word := _OTHER_TYPES.get(word, word)) not in choices:
        raise ValueError(f"there is no {written!r}. {nearest(word, choices)}")
    return word


def _parameters(table: dict[str, Any]) -> dict[str, Any]:
    """Reads a JSON Schema, or the short form that gives each argument a type, a list of choices or a schema."""
    if table.get("type") == "object":
        return table
    members = dict(table)
    for name, each in table.items():
        if not isinstance(each, dict):
            members[name] = {"enum": each} if isinstance(each, list) else {"type": _choice(_TYPES, each)}
    required = [name for name, member in members.items() if "default" not in member]
    return {"type": "object", "properties": members, "required": required}


Words = Annotated[str, AfterValidator(_words)]
Phrases = Annotated[list[Words], Field(min_length=1)]
Calls = Annotated[list[CallSpec], BeforeValidator(_calls)]
Tables = dict[str, list[dict[str, str]]]
"""The rows of memory tables. A cell named `row` is the id."""


class Reply(BaseModel):
    """One response of the model: raw text, then tool calls."""

    text: str = ""
    calls: Calls = []

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, written: Any) -> Any:
        return {"text": written} if isinstance(written, str) else written


Replies = Annotated[list[Reply], AfterValidator(lambda replies: replies or [Reply()])]


class Answer(BaseModel):
    returns: Any = None
    fails: str | None = None

    @model_validator(mode="after")
    def _one_outcome(self) -> Self:
        if len(self.model_fields_set & {"returns", "fails", "results"}) > 1:
            raise ValueError("give only one of `returns`, `fails` and `results`")
        return self


class Mock(Answer, CommandSpec):
    """A command of the game's, and what it answers. Its name is its key in `game`."""

    model_config = ConfigDict(strict=False)

    name: str = ""
    parameters: Annotated[dict[str, Any], AfterValidator(_parameters)] = {"type": "object", "properties": {}}
    results: list[Answer] = []
    """The answers to one call after another. The last one repeats."""

    def spec(self, name: str) -> CommandSpec:
        return CommandSpec(name=name, **self.model_dump(include=CommandSpec.model_fields.keys() - {"name"}))


def _registrable(game: dict[str, Mock]) -> dict[str, Mock]:
    try:
        check_specs(mock.spec(name) for name, mock in game.items())
    except BridgeError as error:
        raise ValueError(error.message) from None
    return game


class Contact(BaseModel):
    name: str | None = None
    system_prompt: str | None = None
    commands: list[str] | None = None
    members: list[str] | None = None
    secrets: list[Secret] | None = None
    facts: dict[str, Any] = {}
    hidden_facts: dict[str, Any] = {}


class Line(BaseModel):
    """An earlier line, under the name of its role."""

    player: Words | None = None
    ai: Words | None = None
    notice: Words | None = None
    event: Words | None = None
    speaker: Words | None = None
    """In a group, the member who said it."""


class World(BaseModel):
    state: dict[str, Any] = {}
    facts: dict[str, Any] = {}
    hidden_facts: dict[str, Any] = {}
    uses: dict[str, NonNegativeInt] = {}
    just_used: list[Words] = []
    """The commands whose cooldown begins with the scenario."""
    tables: Tables = {}
    game: Annotated[dict[CommandName, Mock], AfterValidator(_registrable)] = {}
    contacts: dict[str, Contact] = {}
    history: list[Line] = []
    contact: Words = DEFAULT_CONTACT
    locale: Words = "en"
    story: bool = True
    """Whether the project's story is played."""
    story_place: Words | None = None
    """Where the story starts, as a saved turn writes it."""
    has_model: bool | None = None
    """Whether the story behaves as with a real model. The default is the truth."""


class Expect(BaseModel):
    """Only the keys that are given are checked."""

    status: Annotated[str, AfterValidator(partial(_choice, _STATUSES))] = "done"
    called: Calls = []
    not_called: Annotated[Calls, Field(min_length=1)] = []
    refused: Calls = []
    failed: Calls = []
    text: Phrases = []
    not_text: Phrases = []
    matches: Annotated[list[re.Pattern[str]], Field(min_length=1)] = []
    prompt: Phrases = []
    not_prompt: Phrases = []
    asks: Phrases = []
    speakers: list[Words] = []
    arrived: list[Words] = []
    lines: list[Words] = []
    not_lines: Phrases = []
    choices: list[Words] = []
    ending: Any = None
    """Its name, or whether the story has ended at all."""
    state: Annotated[dict[str, Any], Field(min_length=1)] = {}
    facts: Annotated[dict[str, Any], Field(min_length=1)] = {}
    tables: Annotated[Tables, Field(min_length=1)] = {}
    value: Any = None


with warnings.catch_warnings(action="ignore"):  # The field hides pydantic's deprecated method `schema`.

    class Step(BaseModel):
        say: Words | None = None
        event: Words | None = None
        post: Words | None = None
        submit: dict[str, str] | None = None
        choose: Words | None = None
        generate: Words | None = None
        suggest: NonNegativeInt | None = None
        schema: dict[str, Any] | None = None  # type: ignore[assignment]
        choices: list[Words] | None = None
        contact: Words | None = None
        to: list[Words] = []
        once: bool = False
        retry: bool = False
        """Whether the message replaces the last one of its thread."""
        speaker: Words | None = None
        when: Any = None
        """The condition that the event or post waits for."""
        game_time: Any = None
        facts: dict[str, Any] = {}
        hidden_facts: dict[str, Any] = {}
        reply: Replies | None = None
        replies_to: dict[Words, Replies] = {}
        """By some of its words, the replies to an event or a `ctx.generate` that the step sets off."""
        means: list[Annotated[Words, AfterValidator(str.strip)]] | None = None
        """Words of each statement that the scripted model is to judge true of the message."""
        verdicts: list[Words] = []
        """Words of the option that the scripted model picks, for one verdict after another."""
        confirm: bool = True
        expect: Expect = Field(default_factory=Expect)

        @property
        def kind(self) -> str | None:
            """The key that opens it, or None for a step that only sets facts."""
            return next((key for key in _OPENERS if key in self.model_fields_set), None)

        @property
        def text(self) -> str:
            answers = ", ".join(f"{name}={answer}" for name, answer in (self.submit or {}).items())
            return self.say or self.event or self.post or self.choose or self.generate or answers

        @property
        def needs_reply(self) -> bool:
            return self.kind in ("say", "event", "generate", "suggest") and self.when is None

        @model_validator(mode="after")
        def _keys_agree(self) -> Self:
            given, expected = self.model_fields_set, self.expect.model_fields_set
            if len(given.intersection(_OPENERS)) > 1:
                raise ValueError(f"a step has only one of `{'`, `'.join(_OPENERS)}`. Start the next step with a dash")
            for key, (openers, cause) in _ONLY_WITH.items():
                value = getattr(self, key)
                if key in given and value is not False and (value is None or self.kind not in openers):
                    raise ValueError(cause)
            about_a_turn = "reply" in given or expected - _OF_THE_WORLD
            if not (self.kind or expected & _WITHOUT_A_TURN) and (about_a_turn or not given):
                raise ValueError("this step has no `say` or `event`. If it belongs to the step above, remove its dash")
            return self


class Scenario(World):
    name: str = ""
    offline: bool = False
    """Whether it depends on its scripted replies, and so is not run on a real model."""
    steps: list[Step] = []

    @model_validator(mode="after")
    def _expects_something(self) -> Self:
        if not any(step.expect.model_fields_set for step in self.steps):
            raise ValueError("a scenario needs `steps`, at least one of them with an `expect`")
        return self
