"""Puts a playtest's results together, as one HTML page and as a few lines for the terminal."""

import base64
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from pathlib import Path

import jinja2

from bridge.features.story.playtest import findings
from bridge.features.story.playtest.records import KINDS, Finding, Play, Spend
from bridge.features.story.playtest.scenarios import scenario
from bridge.features.story.playtest.spending import JUDGE, PLAYER, of_game
from bridge.features.story.playtest.survey import Survey
from bridge.features.story.playtest.walk import Walked

OUTCOMES = {
    "stalled": "stalled",
    "waits_for_game": "waits for the game",
    "fault": "story fault",
    "out_of_moves": "out of moves",
}
_MOST_PRINTED = 12


@dataclass
class Report:
    title: str
    root: Path
    survey: Survey
    walked: Walked | None = None
    plays: list[Play] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @cached_property
    def groups(self) -> list[list[Finding]]:
        """The findings, with those that say the same together, and the gravest first."""
        survey, found = self.survey, list(findings.in_personas(self.survey))
        found += (each for play in self.plays for each in findings.in_play(play, survey))
        found += findings.never(self.plays, survey, self.walked) if self.plays else ()
        if self.walked and survey.book:
            found += (*self.walked.findings, *findings.unreached(survey.book, self.walked, self.plays))
        groups: dict[object, list[Finding]] = {}
        for each in found:
            groups.setdefault((each.kind, each.where, each.text), []).append(each)
        return sorted(groups.values(), key=lambda group: (not group[0].is_certain, [*KINDS].index(group[0].kind)))

    @property
    def faults(self) -> int:
        return sum(group[0].is_certain for group in self.groups)

    @property
    def outcomes(self) -> dict[str, int]:
        endings = {f"ending: {name}": 0 for name in findings.endings(self.survey.book, self.walked)}
        return endings | Counter(map(outcome, self.plays))

    @property
    def means(self) -> dict[str, Spend]:
        """What one play spent, on average: first in the game's own requests, then in the playtest's."""
        game = sum((of_game(each.spent) for each in self.plays), Spend())
        totals = {"game": game, **{purpose: self._total(purpose) for purpose in (PLAYER, JUDGE)}}
        return {name: self._mean(each) for name, each in totals.items()}

    def summary(self) -> list[str]:
        lines = []
        if self.plays:
            counts = ", ".join(f"{count} × {name}" for name, count in self.outcomes.items() if count)
            spent = "; ".join(f"{name} {cost(each)}" for name, each in self.means.items() if each.tokens)
            lines += [f"{len(self.plays)} play(s): {counts}", f"A play takes: {spent or 'no request'}"]
        for first, *others in self.groups[:_MOST_PRINTED]:
            mark = "FAULT" if first.is_certain else "judge" if first.is_judged else "note"
            place, more = f"{self._short(first.where)}: " * bool(first.where), f" (×{len(others) + 1})" * bool(others)
            lines.append(f"{mark:<6}{place}{KINDS[first.kind]}. {first.text}{more}")
        return [*lines, *self.notes, f"{len(self.groups)} finding(s), of which {self.faults} are faults for certain."]

    def page(self) -> str:
        environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
        environment.filters |= {"short": self._short, "cost": cost, "outcome": outcome, "of_game": of_game}
        plays = {each.id: each for each in (*self.plays, *(self.walked.paths if self.walked else ()))}
        purposes = dict.fromkeys(purpose for each in self.plays for purpose in each.spent)
        marks: dict[tuple[str, int | None], list[str]] = {}
        for each in (each for group in self.groups for each in group):
            marks.setdefault((each.play, each.line), []).append(KINDS[each.kind] + " (model-judged)" * each.is_judged)

        def download(finding: Finding) -> str:
            return "data:text/yaml;base64," + base64.b64encode(scenario(finding, plays[finding.play]).encode()).decode()

        return environment.from_string(files(__package__).joinpath("report.html").read_text("utf-8")).render(
            report=self,
            plays=plays,
            marks=marks,
            kinds=KINDS,
            download=download,
            endings=findings.endings(self.survey.book, self.walked),
            purposes={each: self._mean(self._total(each)) for each in purposes if each not in (PLAYER, JUDGE)},
            tokens={each.id: of_game(each.spent).tokens for each in self.plays},
            name=lambda contact: self.survey.contacts[contact].name,
        )

    def _total(self, purpose: str) -> Spend:
        return sum((each.spent.get(purpose, Spend()) for each in self.plays), Spend())

    def _mean(self, total: Spend) -> Spend:
        count = len(self.plays) or 1
        return Spend(round(total.requests / count), round(total.tokens / count), total.money and total.money / count)

    def _short(self, where: str) -> str:
        return where.removeprefix(str(self.root)).lstrip("/\\") if where.startswith(str(self.root)) else where


def outcome(play: Play) -> str:
    return f"ending: {play.detail}" if play.outcome == "ending" else OUTCOMES[play.outcome]


def cost(spend: Spend) -> str:
    return f"{spend.tokens:,} tokens" + ("" if spend.money is None else f", costing {spend.money:.4f}")
