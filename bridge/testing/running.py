"""Runs scenarios, offline or on a real model."""

import contextlib
import tempfile
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from bridge import installed
from bridge.api.slots import Slots
from bridge.config.load import Loaded
from bridge.config.local import LOCAL
from bridge.config.model import CommandFormat, Config, ProviderConfig
from bridge.config.toml import Key
from bridge.engine.middleware import Middleware
from bridge.errors import BridgeError
from bridge.packs.loader import load_packs
from bridge.providers.pool import SCRIPTED, Providers
from bridge.providers.scripted import ScriptedProvider
from bridge.slot.runtime import Runtime
from bridge.storage.files import FileStore
from bridge.testing.played import differences, transcript
from bridge.testing.playthrough import Playthrough
from bridge.testing.reading import Written, Yaml
from bridge.testing.scenario import Step, World
from bridge.testing.scenario_model import ScenarioModel

Verdict = Literal["passed", "failed", "error", "skipped"]

_STORY_WENT_ELSEWHERE = ("no_button", "thread_locked")
_NEEDS_PROVIDER = "has no `reply`, so it needs --provider"


@dataclass(frozen=True, slots=True)
class Model:
    """A real provider, with the command format that it is tested in."""

    name: str
    format: CommandFormat | None
    config: Config
    providers: Providers

    def __str__(self) -> str:
        return f"{self.name}/{self.format}" if self.format else self.name


@dataclass(slots=True)
class Result:
    name: str
    file: str
    verdict: Verdict = "passed"
    """`error` is for a scenario that could not be judged: a bad file, or a provider that did not answer."""
    report: list[str] = field(default_factory=list)
    seconds: float = 0
    model: Model | None = None


class Project:
    """A config and its packs, loaded once for many scenarios."""

    def __init__(self, loaded: Loaded) -> None:
        self.config = loaded.config
        self.packs = load_packs(loaded.config.commands)
        self._env = loaded.env
        self._rules_model = None
        if SCRIPTED in (self.config.provider, *self.config.providers):
            section = self._section(SCRIPTED).model_copy(update={"chunk_delay_s": 0})
            self._rules_model = ScriptedProvider(SCRIPTED, section)

    def model(self, name: str, format: CommandFormat | None = None) -> Model:
        """Returns a model to test. Raises if it is unknown or has no key. Close its `providers` afterwards."""
        names = [*Providers(self.config, {}).names, LOCAL]
        name = next((known for known in (*names, SCRIPTED) if known.lower() == name.lower()), name)
        sections = dict(self.config.providers)
        if name in (*names, SCRIPTED):
            changes = {"chunk_delay_s": 0, **({"command_format": format} if format else {})}
            sections[name] = self._section(name).model_copy(update=changes)
        # Fallback is turned off, or one model's pass rate would include another's answers.
        config = self.config.model_copy(update={"provider": name, "fallback": [], "providers": sections})
        providers = Providers(config, self._env)
        if problem := getattr(providers.get(name), "problem", None):
            raise problem
        return Model(name, providers.get(name).call_format, config, providers)

    @contextlib.asynccontextmanager
    async def open_playthrough(
        self, world: World, model: Model | None = None, middleware: Sequence[Middleware] = ()
    ) -> AsyncIterator[Playthrough]:
        scenario_model = None
        if model:
            config, providers = model.config.model_copy(deep=True), model.providers
        else:
            scenario_model = ScenarioModel(self._section(self.config.provider), self._rules_model)
            config = self.config.model_copy(update={"provider": scenario_model.name, "fallback": []}, deep=True)
            # Background requests would use up the step's replies.
            config.context.summary = False
            for go_offline in installed.provided("scenario", "go_offline"):
                go_offline(config)
            # No other provider is configured, so that no background work can reach a vendor.
            providers = Providers(config.model_copy(update={"providers": {}}), {})
            providers.add(scenario_model)
        with tempfile.TemporaryDirectory(prefix="tablet-bridge-", ignore_cleanup_errors=True) as folder:
            # A scenario sets whatever facts it likes, which a hosted client may not.
            config = config.model_copy(update={"hosted": None})
            runtime = Runtime(config, providers, self.packs, FileStore(Path(folder)))
            slots = Slots(runtime)
            slots.middleware += middleware
            try:
                if model:  # An offline run neither downloads an embedding model nor waits for one.
                    await slots.preload()
                async with slots.use("scenario") as slot:
                    playthrough = Playthrough(slots, slot, world, scenario_model)
                    await playthrough.begin()
                    yield playthrough
            finally:
                await slots.close()
                runtime.disk.shutdown()

    async def run(self, written: Written, model: Model | None = None) -> Result:
        result = Result(written.name, str(written.source.path), model=model)
        if reason := self._why_not(written, model):
            result.verdict, result.report = "skipped", [reason]
            return result
        began, key = time.perf_counter(), Key()
        try:
            async with self.open_playthrough(written.scenario, model) as playthrough:
                for at, step in enumerate(written.scenario.steps):
                    key = ("steps", at)
                    # The steps after a failed one would start from the wrong world.
                    if not await _passes(playthrough, step, result, written.source, key):
                        break
        except BridgeError as error:
            result.verdict = "failed" if error.code in _STORY_WENT_ELSEWHERE else "error"
            result.report = [f"{written.source.place_of(key)}: {error.message}"]
        result.seconds = time.perf_counter() - began
        return result

    def lacks_reply(self, step: Step, world: World) -> bool:
        """Returns whether it is plain beforehand that nothing can answer this step offline."""
        answered = (each(self.config, world) for each in installed.provided("scenario", "answers_messages"))
        is_needed = step.needs_reply and not (step.kind == "say" and any(answered))
        return is_needed and step.reply is None and not self._rules_model

    def _section(self, provider: str) -> ProviderConfig:
        return self.config.providers.get(provider) or ProviderConfig()

    def _why_not(self, written: Written, model: Model | None) -> str | None:
        if model:
            return "it is marked `offline`" if written.scenario.offline else None
        for at, step in enumerate(written.scenario.steps):
            if self.lacks_reply(step, written.scenario):
                return f"{written.source.place_of(('steps', at))} {_NEEDS_PROVIDER}"
        return None


async def _passes(playthrough: Playthrough, step: Step, result: Result, source: Yaml, key: Key) -> bool:
    played = await playthrough.play(step)
    is_unanswered = step.kind == "say" and step.reply is None and (played.error or "").endswith("[no_reply]")
    # A step that looks for the story's answer has failed, and must not hide behind a skip.
    if is_unanswered and not (step.means or step.verdicts or step.expect.lines or step.expect.ending):
        result.verdict, result.report = "skipped", [f"{source.place_of(key)} {_NEEDS_PROVIDER}"]
        return False
    found = [f"{source.place_of((*key, 'expect', *part))}: {text}" for part, text in differences(step.expect, played)]
    if playthrough.scenario_model and (unused := playthrough.scenario_model.lines) and played.status == "done":
        found.append(f"{source.place_of(key)}: the turn ended with {len(unused)} of the items of `reply` unused.")
    if playthrough.scenario_model and (unasked := playthrough.scenario_model.verdicts):
        found.append(
            f"{source.place_of(key)}: {len(unasked)} of the `verdicts` were not asked for. Is `has_model` true?"
        )
    if found:
        result.verdict = "error" if result.model and played.status == "error" else "failed"
        shown = (
            [f"{step.kind + ':':6} {' '.join(step.text.split())}", *transcript(played)]
            if step.kind
            else transcript(played)
        )
        result.report = [*"\n".join(found).split("\n"), *shown]
    return not found
