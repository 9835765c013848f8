"""The result of one turn, and its differences from what a scenario expects."""

import difflib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from bridge.commands.coerce import Mismatch, members, same
from bridge.commands.conditions import lookup
from bridge.commands.registry import Registry, name_key
from bridge.commands.values import dump, spell_call
from bridge.config.toml import Key, nearest
from bridge.storage.terms import folded
from bridge.testing.reading import from_data
from bridge.testing.scenario import CallSpec, Expect

_STATUSES = {"called": ["ok"], "refused": ["refused"], "failed": ["failed"], "not_called": ["ok", "failed", "unknown"]}
_PHRASES = ("text", "not_text", "matches", "prompt", "not_prompt", "not_lines")
_SHOWN_CHARS = 600


@dataclass(frozen=True, slots=True)
class Called:
    """One call, and how it ended."""

    name: str
    args: dict[str, Any]
    status: str
    """`ok`, `failed`, `refused`, `unknown` or `cancelled`."""
    value: Any = None
    error: str | None = None
    code: str | None = None
    """The error code, if the call was refused."""
    memory_text: str | None = None
    """What the command's `cleaner` made of the value."""
    by: str | None = None
    """The Python command that made this call, or `story`, if the model did not."""

    def __str__(self) -> str:
        said = self.error or ("" if self.value is None else dump(self.value))
        return f"{spell_call(self.name, self.args)} {self.status}{f' ({self.code})' if self.code else ''}" + (
            f": {said}" if said else ""
        )


@dataclass(slots=True)
class Played:
    """One turn."""

    text: str = ""
    """What the player read. In a group, each reply starts a new line."""
    status: str = "done"
    """The status of `turn.end`. If no turn began, it is `vetoed` (by a hook), `bad_form` or `no_valid_answer`."""
    error: str | None = None
    calls: list[Called] = field(default_factory=list)
    asks: list[str] = field(default_factory=list)
    """The keys of the form that is open after it."""
    prompt: str = ""
    """The words of all its requests."""
    state: dict[str, Any] = field(default_factory=dict)
    """The packs' state after it."""
    facts: dict[str, Any] = field(default_factory=dict)
    """The facts after it, hidden ones included."""
    tables: dict[str, list[dict[str, str]]] = field(default_factory=dict)
    """The rows of the contact's memory tables."""
    speakers: list[str] = field(default_factory=list)
    """In a group, the members who replied, in order."""
    arrived: list[str] = field(default_factory=list)
    """The text of each waiting message that was delivered."""
    lines: list[str] = field(default_factory=list)
    """The story's written lines that were posted. The first step also has the opening ones."""
    choices: list[str] = field(default_factory=list)
    """The buttons that are open after it."""
    ending: str | None = None
    """Once the story has ended, its `# ending` tag, or else its last knot."""
    story_fault: str | None = None
    """Why the story has stopped, with the file and line."""
    value: Any = None
    """The answer to a `generate`, or the list of a `suggest`."""
    _registry: Registry = field(default_factory=Registry, repr=False)

    def expect(self, **expectations: Any) -> "Played":
        """Takes the keys of a scenario's `expect`, and raises `AssertionError` with the differences."""
        __tracebackhide__ = True
        if found := [text for _, text in differences(from_data(expectations, "expect").read(Expect), self)]:
            raise AssertionError("\n".join([*found, *transcript(self)]))
        return self


def transcript(played: Played) -> list[str]:
    lines = [f"reply: {_short(played.text)}"] if played.text else []
    lines += [f"line:  {_short(line)}" for line in played.lines]
    return lines + [f"call:  {_short(str(call))}" for call in played.calls]


def differences(expect: Expect, played: Played) -> Iterator[tuple[Key, str]]:
    """Returns the key of each expectation that was not met, and the difference."""
    if played.story_fault:
        yield (), f"the story has stopped: {played.story_fault}"
    for kind, wanted in expect:
        parts: Iterable[tuple[Any, Any]] = enumerate(wanted) if kind in _PHRASES else [("", wanted)]
        if kind in ("state", "facts", "tables"):
            parts = zip(wanted, wanted.items(), strict=True)
        for key, part in parts if kind in ("status", *expect.model_fields_set) else ():
            if difference := _difference(kind, part, played):
                yield (kind, key), difference


def _difference(kind: str, wanted: Any, played: Played) -> str | None:
    match kind:
        case "status" if wanted != played.status:
            return _diff(kind, wanted, f"{played.status}: {played.error}" if played.error else played.status)
        case "text" | "prompt" if folded(wanted) not in folded(getattr(played, kind)):
            shown = dump(played.text) if kind == "text" else "no request has it"
            return _diff(kind, f"…{wanted}…", shown)
        case "not_text" | "not_prompt":
            text = getattr(played, kind.removeprefix("not_"))
            if folded(wanted) in folded(text):
                line = next((line for line in text.split("\n") if folded(wanted) in folded(line)), text)
                return _diff(kind, f"nothing like {dump(wanted)}", dump(line))
        case "matches" if not re.search(wanted.pattern, played.text, re.IGNORECASE):
            return _diff(kind, f"/{wanted.pattern}/", dump(played.text))
        case "speakers" if wanted != played.speakers:
            return _diff(kind, ", ".join(wanted), ", ".join(played.speakers) or "no member of a group")
        case "arrived" | "choices":
            texts = getattr(played, kind)
            partners = _paired(wanted, texts, lambda words, text: folded(words) in folded(text))
            return _listed(kind, list(map(dump, wanted)), list(map(dump, texts)), partners)
        case "lines":
            return _lines(wanted, played.lines)
        case "not_lines" if said := [line for line in played.lines if folded(wanted) in folded(line)]:
            return _diff(kind, f"nothing like {dump(wanted)}", dump(said[0]))
        case "ending" if not _is_ending(wanted, played.ending):
            names = {"True": "any ending", "False": "not ended", "None": "not ended"}
            return _diff(kind, names.get(str(wanted), str(wanted)), played.ending or "not ended")
        case "asks" if not set(wanted) <= set(played.asks):
            return _diff(kind, ", ".join(wanted), ", ".join(played.asks) or "no form")
        case "value":
            found = played.value
            if isinstance(wanted, dict) and isinstance(found, dict):
                found = {key: found.get(key) for key in wanted}
            return None if same(found, wanted) else _diff(kind, dump(wanted), dump(played.value))
        case "state" | "facts":
            return _values(kind, wanted[0], wanted[1], getattr(played, kind))
        case "tables":
            return _rows(wanted[0], wanted[1], played.tables)
        case "called" | "not_called" | "refused" | "failed":
            return _calls(kind, wanted, played)
    return None


def _lines(wanted: list[str], lines: list[str]) -> str | None:
    """Each of `wanted` must come after the one before it, in the same line or a later one."""
    if not wanted:
        return _diff("lines", "no line", dump(lines)) if lines else None
    rest = "\n".join(map(folded, lines))
    for at, words in enumerate(wanted):
        _, found, rest = rest.partition(folded(words))
        if not found:
            after = f" after {dump(wanted[at - 1])}" if at else ""
            return _diff("lines", f"…{words}…{after}", dump(lines) if lines else "no line")
    return None


def _is_ending(wanted: Any, ending: str | None) -> bool:
    if wanted is None or isinstance(wanted, bool):
        return bool(wanted) == (ending is not None)
    return ending is not None and folded(str(wanted)) == folded(ending)


def _values(kind: str, key: str, wanted: Any, values: dict[str, Any]) -> str | None:
    found = lookup(values, key)
    if same(found, wanted):
        return None
    if found is None and values:
        return _diff(f"{kind} {key}", dump(wanted), f"not set, in {dump(values)}")
    old, new = (json.dumps(each, ensure_ascii=False, indent=1, sort_keys=True).split("\n") for each in (wanted, found))
    changes = list(difflib.unified_diff(old, new, lineterm="", n=2))[3:]
    return "\n".join([f"{kind} {key}", *(f"  {line[0]} {_short(line[1:])}" for line in changes if line[0] != "@")])


def _rows(table: str, wanted: list[dict[str, str]], tables: dict[str, list[dict[str, str]]]) -> str | None:
    if table not in tables:
        return f"tables: this contact has no table {table}. {nearest(table, tables) if tables else ''}".strip()
    rows = tables[table]
    partners = _paired(wanted, rows, lambda cells, row: all(folded(row.get(k, "")) == folded(cells[k]) for k in cells))
    return _listed(f"tables {table}", list(map(dump, wanted)), list(map(dump, rows)), partners)


def _calls(kind: str, written: list[CallSpec], played: Played) -> str | None:
    try:
        wanted = [_typed(named, played._registry, strict=kind != "refused") for named in written]
    except Mismatch as mismatch:  # A misspelt name would otherwise always pass `not_called`.
        return f"{kind}: {mismatch}"
    calls = [call for call in played.calls if call.status in _STATUSES[kind]]
    fits = partial(_fits, played._registry)
    if kind == "not_called":
        ran = [f"  + {call}" for call in calls if any(fits(named, call) for named in wanted)]
        return "\n".join([kind, *ran]) if ran else None
    # A game's command that a pack called on its own counts only if the list names it.
    calls = [
        call for call in calls if not call.by or any(name_key(named.name) == name_key(call.name) for named in wanted)
    ]
    partners = _paired(wanted, calls, fits)
    return _listed(
        kind, [spell_call(w.name, w.args) for w in wanted], [spell_call(c.name, c.args) for c in calls], partners
    )


def _listed(title: str, wanted: list[str], found: list[str], partners: dict[int, int]) -> str | None:
    if len(partners) == len(wanted) == len(found):
        return None
    lines = [f"  - {each}" for at, each in enumerate(wanted) if at not in partners.values()]
    lines += [f"  {' ' if at in partners else '+'} {each}" for at, each in enumerate(found)]
    return "\n".join([title, *map(_short, lines)])


def _paired(wanted: list[Any], found: list[Any], fits: Callable[[Any, Any], bool]) -> dict[int, int]:
    """Matches as many of `found` as possible to `wanted`, and maps their indexes. This is bipartite matching."""
    partners: dict[int, int] = {}

    def place(at: int, tried: set[int]) -> bool:
        for index, each in enumerate(found):
            if index not in tried and fits(wanted[at], each):
                tried.add(index)
                if index not in partners or place(partners[index], tried):
                    partners[index] = at
                    return True
        return False

    for at in range(len(wanted)):
        place(at, set())
    return partners


def _typed(named: CallSpec, registry: Registry, *, strict: bool) -> CallSpec:
    """Gives an expected call its command's argument names and types, so that `ID: "1"` matches `id=1`."""
    spec = registry.find(named.name)
    try:
        if spec is None:
            names = [spec.name for spec in registry.specs]
            raise Mismatch(f"there is no command {named.name}. {nearest(named.name, names) if names else ''}".strip())
        return CallSpec(spec.name, members(named.args.items(), spec.parameters, spec.parameters))
    except Mismatch as mismatch:
        if strict:
            raise Mismatch(f"{spec.name} {mismatch}" if spec else mismatch) from None
        return named


def _fits(registry: Registry, named: CallSpec, call: Called) -> bool:
    known = spec.parameters.get("properties", {}) if (spec := registry.find(named.name)) else {}
    # Left out, an argument has its default, so expecting the default is met either way.
    defaults = {key: member.get("default") for key, member in known.items() if isinstance(member, dict)}
    given = {name_key(key): value for key, value in (defaults | call.args).items()}
    alike = (same(given.get(name_key(key)), value) for key, value in named.args.items())
    return name_key(named.name) == name_key(call.name) and all(alike)


def _diff(title: str, wanted: str, found: str) -> str:
    return f"{title}\n  - {_short(wanted)}\n  + {_short(found)}"


def _short(text: str) -> str:
    text = text.replace("\n", "\\n")
    return text if len(text) <= _SHOWN_CHARS else f"{text[:_SHOWN_CHARS]}…"
