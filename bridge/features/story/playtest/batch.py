"""Runs many plays, and keeps each finished one in a file, so that a run which was stopped goes on."""

import asyncio
import sys
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter, ValidationError
from tqdm import tqdm

from bridge.engine.gateway import ModelGateway
from bridge.errors import BridgeError
from bridge.features.story.playtest.judge import judge
from bridge.features.story.playtest.playing import Table
from bridge.features.story.playtest.records import Play
from bridge.features.story.playtest.spending import Meter, Purse
from bridge.storage.held_files import replace_file
from bridge.testing.running import Model

_PLAY = TypeAdapter(Play)
_MOST_FAILURES = 3


def write(path: Path, data: bytes) -> None:
    try:
        replace_file(path, data)
    except OSError as error:
        raise BridgeError("cannot_write", f"Cannot write {path}: {error.strerror}. Choose another --out.") from None


@dataclass
class Batch:
    table: Table
    judge: Model | None
    purse: Purse
    folder: Path
    styles: dict[str, str]
    planned: list[Play]
    finished: dict[str, Play] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)

    def resume(self, *, fresh: bool) -> None:
        for play in self.planned:
            try:
                if fresh:
                    self._file(play).unlink()
                else:
                    self.finished[play.id] = _PLAY.validate_json(self._file(play).read_bytes())
            except (OSError, ValidationError):  # It is played again.
                continue

    @property
    def due(self) -> list[Play]:
        plays = (self.finished.get(each.id, each) for each in self.planned)
        return [each for each in plays if each.id not in self.finished or (self.judge and each.judged is None)]

    async def run(self, jobs: int) -> None:
        total, due = len(self.planned), self.due

        async def work() -> None:
            while due and not self.purse.refusal and len(self.failures) < _MOST_FAILURES:
                play = due.pop(0)
                try:
                    await self._finish(play)
                except BridgeError as error:
                    self.failures += [] if self.purse.refusal else [f"{play.id}: {error.message}"]
                    continue
                spent = self.purse.spent
                bar.set_postfix_str(f"{spent.tokens:,} tokens" + (f", cost {spent.money:.4f}" if spent.money else ""))
                bar.update()

        pause = 0.1 if sys.stderr.isatty() else 10
        with tqdm(total=total, initial=total - len(due), unit="play", mininterval=pause) as bar:
            async with asyncio.TaskGroup() as workers:
                for _ in range(jobs):
                    workers.create_task(work())

    async def _finish(self, play: Play) -> None:
        meter = Meter(self.purse, play.spent)
        if play.id not in self.finished:
            await self.table.play(play, self.styles[play.player], meter)
            self._keep(play)
        if self.judge:
            try:
                await judge(play, self.table.survey, self.judge, ModelGateway(play.id, [meter]))
            finally:
                self._keep(play)

    def _keep(self, play: Play) -> None:
        write(self._file(play), _PLAY.dump_json(play, exclude_defaults=True))
        self.finished[play.id] = play

    def _file(self, play: Play) -> Path:
        return self.folder / "plays" / f"{play.id}.json"
