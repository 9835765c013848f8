"""Runs ink from a saved place to its next line, call or choice. It is free of I/O, and gives the same step each time.

An external function must answer at once, and a command cannot. So a step ends at a call that has no answer yet, and is
run again from its start once it has one.
"""

import hashlib
import re
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import orjson

from bridge.commands.coerce import same
from bridge.errors import BridgeError
from bridge.features.story.outline import Outline, children
from bridge.features.story.source import CODE, Source

_STEP_S = 1.0
"""The processor time after which a step counts as an endless loop."""
_SLICE_MS = 10
_ERROR = re.compile(r"(?:.*RUNTIME ERROR: )?(?:\((\S+)\):? )?(.*)", re.DOTALL)

Values = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Cursor:
    """Where a step starts, and all that it has been given since."""

    version: str = ""
    state: Values = field(default_factory=dict)
    anchors: dict[str, str] = field(default_factory=dict)
    named: dict[str, str] = field(default_factory=dict)
    known: Values = field(default_factory=dict)
    """Each variable's value when it was last the same as its fact."""
    inputs: list[Values] = field(default_factory=list)
    """The facts that were put into variables at the step's start, and after each answer."""
    answers: list[list[Any]] = field(default_factory=list)
    """The name, the arguments and the value of each call that has returned."""
    echo: str = ""
    """The text of the choice that was just taken, if ink is about to print it."""

    @property
    def frames(self) -> list[Values]:
        """The call stack."""
        flow = self.state["flows"][self.state["currentFlowName"]]
        return list(flow["callstack"]["threads"][-1]["callstack"])

    @property
    def path(self) -> str:
        return str(self.frames[-1].get("cPath", ""))


@dataclass(frozen=True, slots=True)
class Choice:
    text: str
    tags: list[str]
    then: Cursor


@dataclass(frozen=True, slots=True)
class Step:
    here: Cursor
    """Running this gives the same step again, whatever the facts are by then."""
    knot: str = ""
    """The path at which the line ended, as far as ink tells."""
    text: str = ""
    tags: list[str] = field(default_factory=list)
    facts: Values = field(default_factory=dict)
    """The variables that it has changed."""
    call: tuple[str, list[Any]] | None = None
    choices: list[Choice] = field(default_factory=list)
    then: Cursor | None = None
    """Where the next step starts, unless the story waits or has ended."""
    fault: str = ""


class Ink:
    def __init__(self, source: Source) -> None:
        self.source = source
        story = source.compiled()
        self.root: list[Any] = story["root"]
        self._json = orjson.dumps(story).decode()
        self.version = hashlib.sha256(self._json.encode()).hexdigest()[:16]
        self._threads = threading.local()
        runner = self._runner()
        self.outline = Outline(self.root)
        parts = [each for each in self.outline.parts.values() if isinstance(each, dict)]
        self.externals = sorted({each["x()"] for each in parts if "x()" in each})
        declared = children(self.root)[1].get("global decl", [])
        self.variables = [each["VAR="] for each in declared if isinstance(each, dict) and "VAR=" in each]
        written = {each.get("^var") or (each.get("re") and each.get("VAR=")) for each in parts}
        self.assigned = {name for name in self.variables if name in written}
        """The variables that the story writes. The others only show it a fact."""
        self._defaults = runner.read(self.variables)

    def news(self, cursor: Cursor, facts: Mapping[str, Any]) -> Values:
        """Returns the facts that the next run from here would put into variables."""
        if len(cursor.inputs) > len(cursor.answers):
            return {}
        found = {}
        for name, default in self._defaults.items():
            value = facts.get(name)
            if value is None and name in cursor.known:
                value = default
            fits = isinstance(value, bool | int | float | str) and not isinstance(default, list)
            if fits and not same(value, cursor.known.get(name)):
                found[name] = value
        return found

    def step(self, cursor: Cursor, news: Values) -> Step:
        """It may take a second, so call it in a thread."""
        try:
            cursor = self._in_this_version(cursor)
        except LookupError as error:
            cause = "a save has its place here, and nothing like it is left. Bring back the knot, or some of its lines."
            return Step(cursor, fault=f"{self.source.where(path=str(error.args[0]))}: {cause}")
        if len(cursor.inputs) <= len(cursor.answers):
            cursor = replace(cursor, inputs=[*cursor.inputs, news], known=cursor.known | news)
        runner = self._runner()
        self._threads.runner = None  # One that stops in mid-line cannot be used again.
        try:
            step = self._run(runner, cursor)
        except RuntimeError as error:
            return Step(cursor, fault=self._fault(str(error), "", cursor.path))
        self._threads.runner = None if step.call or step.fault else runner
        return step

    def _run(self, runner: "_Runner", cursor: Cursor) -> Step:
        story = runner.story
        runner.begin(cursor, self.externals, self.variables)
        deadline = time.thread_time() + _STEP_S
        while story.can_continue() or runner.is_midway:
            runner.is_midway = not story.continue_async(_SLICE_MS)
            if runner.call or not runner.is_midway:
                break
            if time.thread_time() > deadline:
                return Step(cursor, fault=self._fault("the story loops here without end.", "", story.current_path))
        values = runner.at_call if runner.call else runner.read(self.variables)
        facts = {name: value for name, value in values.items() if not same(value, cursor.known.get(name))}
        here = replace(cursor, known=cursor.known | facts)
        if runner.call:
            return Step(here, cursor.path, facts=facts, call=runner.call)
        saved, text = story.save_state(), _without_echo(story.current_text.strip(), cursor.echo)
        state = orjson.loads(saved)
        flow = state["flows"][state["currentFlowName"]]
        knot = flow["callstack"]["threads"][-1].get("previousContentObject") or cursor.path
        step = Step(here, knot, text, list(story.tags), facts)
        if runner.errors:
            return replace(step, fault=self._fault(runner.errors[0], text, knot))
        if story.can_continue():
            return replace(step, then=self._cursor(state, here.known))
        shown = story.choices
        listed = [(words.strip(), list(shown.get_tags(at))) for at, words in enumerate(shown)]
        visible = [each for each in flow["currentChoices"] if not self._is_fallback(each["originalChoicePath"])]
        for at, ((words, tags), choice) in enumerate(zip(listed, visible, strict=True)):
            story.load_state(saved)
            story.choose_choice_index(at)
            echo = words if self.outline.echoes(choice["originalChoicePath"]) else ""
            step.choices.append(Choice(words, tags, self._cursor(orjson.loads(story.save_state()), here.known, echo)))
        return step

    def _is_fallback(self, choice: str) -> bool:
        return bool(self.outline.parts[choice].get("flg", 0) & 8)

    def _cursor(self, state: Values, known: Values, echo: str = "") -> Cursor:
        for flow in state["flows"].values():
            flow["outputStream"] = []
        return Cursor(self.version, state, self.outline.anchors(state), self.outline.named_at(state), known, echo=echo)

    def _in_this_version(self, cursor: Cursor) -> Cursor:
        if cursor.version == self.version:
            return cursor
        if cursor.state:
            state = self.outline.moved(cursor.state, cursor.anchors, cursor.named)
        else:
            (story := self._runner().story).reset_state()
            state = orjson.loads(story.save_state())
        known = {name: value for name, value in cursor.known.items() if name in self._defaults}
        inputs = [{name: value for name, value in each.items() if name in known} for each in cursor.inputs]
        return replace(self._cursor(state, known, cursor.echo), inputs=inputs, answers=cursor.answers)

    def _fault(self, message: str, text: str, path: str) -> str:
        named, cause = _ERROR.match(message).groups()  # type: ignore[union-attr]
        return f"{self.source.where('' if named else text, named or path)}: {cause.strip()}"

    def _runner(self) -> "_Runner":
        if getattr(self._threads, "runner", None) is None:
            try:
                self._threads.runner = _Runner(self._json)
            except ImportError:
                raise BridgeError(
                    CODE, "story.ink needs the package bink, which has no build for this machine."
                ) from None
            except RuntimeError as error:
                raise BridgeError(CODE, f"{self.source.path}: ink cannot load it: {error}") from None
        runner: _Runner = self._threads.runner
        return runner


class _Runner:
    """ink's runtime, which belongs to one thread."""

    def __init__(self, story: str) -> None:
        from bink.story import Story

        self.story = Story(story)
        self.errors: list[str] = []
        self.call: tuple[str, list[Any]] | None = None
        """The first call that has no answer."""
        self.at_call: Values = {}
        self.is_midway = False
        self._is_bound = False
        self._variables: list[str] = []
        self._answers: list[tuple[list[Any], Values]] = []
        self.story.set_error_handler(lambda message, is_error: self.errors.append(message) if is_error else None)

    def begin(self, cursor: Cursor, externals: list[str], variables: list[str]) -> None:
        for name in () if self._is_bound else externals:
            self.story.bind_external_function(name, self._external)
        self._is_bound, self._variables = True, variables
        self._answers = list(zip(cursor.answers, cursor.inputs[1:], strict=True))
        self.story.load_state(orjson.dumps(cursor.state).decode())
        self._write(cursor.inputs[0])

    def read(self, names: list[str]) -> Values:
        values = {}
        for name in names:
            try:
                values[name] = _plain(self.story.get_variable(name))
            except TypeError:  # It holds a divert.
                continue
        return values

    def _write(self, values: Values) -> None:
        for name, value in values.items():
            self.story.set_variable(name, _inky(value))

    def _external(self, name: str, *given: Any) -> Any:
        args = list(map(_plain, given))
        answer = next((each for each in self._answers if each[0][:2] == [name, args]), None)
        if answer is None or self.call:
            if not self.call:
                self.call, self.at_call = (name, args), self.read(self._variables)
            return False
        self._answers.remove(answer)
        self._write(answer[1])
        return _inky(answer[0][2])


def _plain(value: Any) -> Any:
    """Returns an ink value as JSON. A list becomes the names of its items."""
    if isinstance(value, float):
        return float(f"{value:.7g}") if abs(value) < float("inf") else 0  # ink's numbers have 32 bits.
    if isinstance(value, bool | int | str):
        return value
    return [name.rpartition(".")[2] for name, _ in sorted(value.items, key=lambda item: item[1])]


def _inky(value: Any) -> bool | int | float | str:
    if type(value) is int and not -(2**31) <= value < 2**31:
        return float(value)
    return value if isinstance(value, bool | int | float | str) else orjson.dumps(value).decode()


def _without_echo(text: str, chosen: str) -> str:
    """Leaves out what ink prints of a choice, which is the player's bubble already.

    A divert on the choice's own line joins the next line to it, and that one is kept.
    """
    if not chosen:
        return text
    if text.startswith(chosen):
        return text.removeprefix(chosen).strip()
    joined = re.search(r"(?<!\S)[\w.-]+(@[\w.-]+)?[:：]", text)
    return text[joined.start() :] if joined else ""
