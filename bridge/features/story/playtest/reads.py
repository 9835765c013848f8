"""What a compiled story reads, where, and what it compares it with. A visit count is named `#` and its path."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

_ANY = 10**6
"""Stands for the constant where a value is compared with another, or goes into one."""
_ONCE_ONLY = 16


class Reads:
    def __init__(self, parts: Mapping[str, Any]) -> None:
        self.constants = defaultdict[str, list[Any]](list)
        """By each name that is read, the constants in its expressions."""
        self._names = defaultdict[str, set[str]](set)
        self._leads_to = defaultdict[str, set[str]](set)
        self._held: set[str] = set()
        """The targets that are values, and so may be gone to or counted from anywhere."""
        self._ahead: dict[frozenset[str], set[str]] = {}
        for path, container in parts.items():
            if isinstance(container, list):
                self._read(path, container[:-1])
        if any(part == "readc" for part in parts.values()):
            for target in self._held:
                self.constants[f"#{target}"].append(_ANY)

    def ahead(self, knots: frozenset[str]) -> set[str]:
        """Returns the names that may yet be read, going on from these knots."""
        if knots not in self._ahead:
            seen, new = set[str](), {*knots, *map(knot_of, self._held)}
            while new:
                seen |= new
                new = {each for knot in new for each in self._leads_to[knot]} - seen
            held = {f"#{each}" for each in self._held} & self.constants.keys()
            self._ahead[knots] = held.union(*(self._names[knot] for knot in seen))
        return self._ahead[knots]

    def _read(self, path: str, content: list[Any]) -> None:
        knot, names, constants, follows_name = knot_of(path), list[str](), list[Any](), False
        for at, part in enumerate(content):
            fields, name = part if isinstance(part, dict) else {}, ""
            if part == "ev":
                names, constants = [], []
            elif part == "/ev":
                for each in names:
                    self.constants[each] += constants
                constants = []
            elif part == "visit" or "CNT?" in fields:
                name = f"#{_resolved(path, fields.get('CNT?', '.^'))}"
            elif fields.keys() & {"VAR?", "^var"}:
                name = fields.get("VAR?") or fields["^var"]
            elif type(part) in (int, float) or (isinstance(part, str) and part.startswith("^")):
                constants.append(part[1:] if isinstance(part, str) else part)
            elif "*" in fields and fields.get("flg", 0) & _ONCE_ONLY:
                self._names[knot].add(f"#{_resolved(path, fields['*'])}")
            if "^->" in fields and "$r" not in fields["^->"]:
                self._held.add(fields["^->"])
            for key in fields.keys() & {"->", "->t->", "f()"}:
                self._leads_to[knot].add(knot_of(_resolved(path, fields[key])))
            names += [name] * bool(name)
            self._names[knot].update(names)
            if (
                (name and follows_name and not _are_joined(content, at))
                or part in ("*", "/")
                or fields.keys() & {"VAR=", "temp=", "f()", "^var"}
            ):
                for each in {*names} - {fields.get("VAR=")}:
                    self.constants[each].append(_ANY)
            follows_name = bool(name)


def knot_of(path: str) -> str:
    """The story's top is the knot ""."""
    return "" if (knot := path.partition(".")[0]).isdigit() else knot


def _are_joined(content: list[Any], at: int) -> bool:
    """Returns whether the two names that end here are only tested for truth."""
    return content[at + 1 : at + 2] in (["&&"], ["||"], ["!"])


def _resolved(container: str, target: str) -> str:
    """In a relative path, the first `^` is the container, and each further one its parent."""
    if not target.startswith("."):
        return target
    own, steps = container.split(".") if container else [], target.split(".")[2:]
    return ".".join([*own[: len(own) - steps.count("^")], *(each for each in steps if each != "^")])
