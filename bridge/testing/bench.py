"""Runs scenarios, single commands and single hooks from a test written in Python."""

import asyncio
import contextlib
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from pathlib import Path
from typing import Any, Self, TypeVar

from bridge.config.load import FILE_NAME, load
from bridge.config.toml import nearest
from bridge.errors import BridgeError
from bridge.packs.hooks import ARGUMENTS
from bridge.packs.scope import Outcome
from bridge.testing.played import Called, Played
from bridge.testing.playthrough import Playthrough
from bridge.testing.reading import from_data, read_scenarios
from bridge.testing.running import Project
from bridge.testing.scenario import CallSpec, Reply, Step, World

T = TypeVar("T")


def config_near(path: Path) -> Path | None:
    """Returns the `bridge.toml` in the nearest folder above a scenario."""
    path = path.absolute()
    return next((folder / FILE_NAME for folder in (path, *path.parents) if (folder / FILE_NAME).is_file()), None)


async def call_alone(playthrough: Playthrough, name: str, args: dict[str, Any]) -> Played:
    """Plays a turn whose whole reply is this call."""
    assert playthrough.scenario_model
    reply = Reply.model_construct(calls=[CallSpec(name, args)])  # Binding, not a scenario's checks, judges the name.
    await playthrough.play(Step.model_construct())  # This takes the calls of a story's opening.
    step = Step(event="A command is tried by itself.", contact=playthrough.world.contact, reply=[reply, Reply()])
    played = await playthrough.play(step)
    if not played.calls:
        raise BridgeError("not_called", f"The turn ended before {name} was called: {played.error}")
    return played


class _Loop:
    """An event loop in a thread of its own, so that plain and async tests can both use it."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="bench")
        self._runner = asyncio.Runner()

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        return self._thread.submit(self._runner.run, work).result()

    def close(self) -> None:
        self._thread.submit(self._runner.close).result()
        self._thread.shutdown()


def check_scenario(path: str | Path, config: str | Path | None = None) -> None:
    """Runs a file's scenarios offline, and raises `AssertionError` unless every one passes."""
    __tracebackhide__ = True
    project = Project(load(Path(config) if config else config_near(Path(path))))
    with contextlib.closing(_Loop()) as loop:
        results = [loop.run(project.run(scenario)) for scenario in read_scenarios(Path(path))]
    if bad := [result for result in results if result.verdict != "passed"]:
        raise AssertionError("\n".join(line for each in bad for line in (f"{each.name}: {each.verdict}", *each.report)))


class Bench:
    """`with Bench("bridge.toml", facts={…}) as bench:` is one playthrough. It takes a scenario's opening keys."""

    def __init__(self, config: str | Path | None = None, **start: Any) -> None:
        self._project = Project(load(Path(config) if config else None))
        self._world = from_data(start, "Bench").read(World)

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            self._loop = stack.enter_context(contextlib.closing(_Loop()))
            opening = self._project.open_playthrough(self._world)
            self._playthrough = self._loop.run(opening.__aenter__())
            stack.callback(lambda: self._loop.run(opening.__aexit__(None, None, None)))
            self._close = stack.pop_all().close
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    @property
    def state(self) -> dict[str, Any]:
        """A copy of the packs' state."""
        return deepcopy(self._playthrough.slot.log.state.pack)

    @property
    def facts(self) -> dict[str, Any]:
        """A copy of the facts, hidden ones included."""
        return deepcopy(self._playthrough.slot.log.state.facts_for(self._world.contact)[0])

    def say(self, text: str, **step: Any) -> Played:
        """The player speaks. The keywords are a step's, such as `reply`, `means`, `contact`, `facts` and `confirm`."""
        return self._play({"say": text, **step})

    def event(self, text: str, **step: Any) -> Played:
        """Something happens in the game, and the character answers."""
        return self._play({"event": text, **step})

    def post(self, text: str, **step: Any) -> Played:
        """The game sends a written line. With `when`, it waits, as an event does."""
        return self._play({"post": text, **step})

    def set_facts(self, facts: dict[str, Any], **step: Any) -> Played:
        """The world changes, and the waiting messages that are then due arrive."""
        return self._play({"facts": facts, **step}, expect={"arrived": []})

    def submit(self, answers: dict[str, Any], **step: Any) -> Played:
        """The player answers the open form."""
        return self._play({"submit": answers, **step})

    def choose(self, words: str, **step: Any) -> Played:
        """The player presses the story's button that has these words."""
        return self._play({"choose": words, **step})

    def look(self) -> Played:
        """Nothing is done. As the first step, it has the story's opening."""
        return self._play({}, expect={"lines": []})

    def generate(self, prompt: str, **step: Any) -> Played:
        """Asks outside the chat, with `schema` or `choices`. The answer is the result's `value`."""
        return self._play({"generate": prompt, **step})

    def call(self, name: str, /, **args: Any) -> Called:
        """Runs one command, with its argument checks, rules and hooks, and with no model."""
        return self._loop.run(call_alone(self._playthrough, name, from_data(args, name).data())).calls[0]

    def hook(self, kind: str, /, *args: Any) -> Any:
        """Fires the hooks of one kind alone, and returns what they leave. A veto raises `BridgeError` (`vetoed`)."""
        if kind not in ARGUMENTS:
            raise TypeError(f"there is no hook {kind!r}. {nearest(kind, ARGUMENTS)}")
        if len(args) != len(ARGUMENTS[kind]):
            raise TypeError(f"a {kind} hook takes ({', '.join(ARGUMENTS[kind])})")
        if not self._project.packs.hooks.has(kind):
            raise TypeError(f"no pack has a {kind} hook")
        return self._loop.run(self._fire(kind, *args))

    def _play(self, keys: dict[str, Any], **unchecked: Any) -> Played:
        """Plays one step. The `unchecked` keys are only there to make it a valid step of a scenario."""
        __tracebackhide__ = True
        if "expect" in keys:
            raise TypeError("write bench.say(...).expect(...)")
        step = from_data(keys | unchecked, "step").read(Step)
        if self._project.lacks_reply(step, self._world):
            raise TypeError("give a reply=, since the config has no scripted provider to write one")
        played = self._loop.run(self._playthrough.play(step))
        if played.error and played.error.endswith("[no_reply]"):
            raise AssertionError(played.error)
        return played

    async def _fire(self, kind: str, *args: Any) -> Any:
        hooks, scope = self._project.packs.hooks, self._playthrough.slot.catalog.scope(self._world.contact)
        if kind == "after_command":
            name, given, result = args
            before = Outcome(result.get("ok", True), result.get("value"), result.get("error"))
            after = await hooks.after_command(name, given, before, scope)
            return {"ok": after.ok, "value": after.value, "error": after.error}
        return await getattr(hooks, kind)(*args, scope)
