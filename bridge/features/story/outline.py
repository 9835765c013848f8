"""Lists the parts of a compiled story in the order of its source, and finds a saved place in a patched story.

ink saves a place as a path of indexes, which one added line makes wrong. So each path is saved with an *anchor*: what
kind of part it leads to, and checksums of the words around it.
"""

import functools
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

_WEIGHTS = (4, 2, 1)
"""What each of the nearest words on one side counts for."""
_NUMBERED = re.compile(r"(c-|g-|s|\$r)\d*|b")
_NAMING = ("VAR=", "VAR?", "temp=", "x()", "f()", "->t->")


def children(container: list[Any]) -> tuple[list[Any], dict[str, list[Any]]]:
    """Returns a container's content, and the containers that it holds by name alone."""
    return container[:-1], {key: each for key, each in (container[-1] or {}).items() if isinstance(each, list)}


class Outline:
    def __init__(self, root: list[Any]) -> None:
        self.parts: dict[str, Any] = {}
        """By path."""
        self._named_at: dict[str, str] = {}
        """For a named container in a container's content, its path by its index."""
        self._add("", root, {})

    def phrases_of(self, choice: str) -> list[str]:
        """Returns the `says` tags of the choice at this path, unless they hold a value."""
        parent, _, index = choice.rpartition(".")
        if not (index.isdigit() and isinstance(self.parts.get(choice), dict)):
            return []
        before = self.parts[parent][: int(index)]
        own = before[max((at for at, each in enumerate(before) if each == "ev"), default=0) :]
        tags = (own[at + 1][1:].strip() for at in range(len(own) - 2) if own[at] == "#" and own[at + 2] == "/#")
        return [tag for tag in tags if tag.lower().startswith("says")]

    def anchors(self, state: dict[str, Any]) -> dict[str, str]:
        found: dict[str, str] = {}

        def note(path: str) -> str:
            if path in self._anchors:
                found[path] = self._anchors[path]
            return path

        self._mapped(state, note)
        return found

    def moved(self, state: dict[str, Any], anchors: Mapping[str, str], named: Mapping[str, str]) -> dict[str, Any]:
        """Returns a state of another version of the story with the paths of this one.

        Raises `LookupError` with the path if the place is nowhere to be found.
        """
        new = {path: path for path, anchor in anchors.items() if self._is_unchanged(path, anchor)}
        counted = {*state["visitCounts"], *state["turnIndices"]}
        taken = set(new.values())
        pairs = [pair for path in anchors.keys() - new.keys() for pair in self._candidates(path, anchors[path])]
        for score, _, path, candidate in sorted(pairs, reverse=True):
            # A choice that was removed must not hand its count to the one beside it.
            if path not in new and (path not in counted or (score >= _WEIGHTS[0] and candidate not in taken)):
                new[path] = candidate
                taken.add(candidate)
        return self._mapped(state, lambda path: new.get(path if path in anchors else named.get(path, path)), named)

    def named_at(self, state: dict[str, Any]) -> dict[str, str]:
        """Returns what `moved` needs to read those of the state's pointers that lead to a named container."""
        pointers = (_anchored(frame, is_last) for frame, is_last in _frames(state) if "cPath" in frame)
        return {path: self._named_at[path] for path, _ in pointers if path in self._named_at}

    def _mapped(
        self, state: dict[str, Any], new: Callable[[str], str | None], named: Mapping[str, str] | None = None
    ) -> dict[str, Any]:
        def copy(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(copy, value))
            if not isinstance(value, dict):
                return value
            copied = {key: copy(each) for key, each in value.items()}
            for key in value.keys() & {"^->", "targetPath", "originalChoicePath"}:
                copied[key] = new(value[key]) or value[key]
            if (previous := copied.pop("previousContentObject", None)) and (path := new(previous)):
                copied["previousContentObject"] = path
            return copied

        moved: dict[str, Any] = copy(state)
        for key in ("visitCounts", "turnIndices"):
            moved[key] = {path: count for old, count in state[key].items() if (path := new(old))}
        for frame, is_last in _frames(moved):
            if "cPath" in frame:
                old, offset = _anchored(frame, is_last)
                if (path := new((self._named_at if named is None else named).get(old, old))) is None:
                    raise LookupError(old)
                if offset is not None:
                    parent, _, index = self._index_paths.get(path, path).rpartition(".")
                    if not index.isdigit():
                        raise LookupError(old)
                    frame |= {"cPath": parent, "idx": int(index) + offset}
                else:
                    frame["cPath"] = path
        return moved

    def _add(self, path: str, part: Any, later: dict[str, tuple[str, list[Any]]]) -> None:
        """`later` has the containers of the choices that are yet to be met, since each follows its choice."""
        self.parts[path] = part
        if isinstance(part, dict) and (body := later.pop(str(part.get("*")).rpartition(".")[2], None)):
            self._add(*body, {})
        if not isinstance(part, list):
            return
        content, named = children(part)
        own = {name: (_joined(path, name), each) for name, each in named.items()}
        if "s" in own:  # The start of a choice's text.
            self._add(*own.pop("s"), {})
        for index, each in enumerate(content):
            inner = _joined(path, index)
            if isinstance(each, list) and (name := (each[-1] or {}).get("#n")):
                self._named_at[inner] = _joined(path, name)
            self._add(self._named_at.get(inner, inner), each, own or later)
        for each in own.values():
            self._add(*each, {})

    @functools.cached_property
    def _index_paths(self) -> dict[str, str]:
        return {name: index for index, name in self._named_at.items()}

    @functools.cached_property
    def _anchors(self) -> dict[str, str]:
        words, places = list[str](), dict[str, int]()
        for path, part in self.parts.items():
            places[path] = len(words)
            if word := _word(path, part):
                words.append(f"{zlib.crc32(word.encode()) & 0xFFFFFF:x}")
        most = len(_WEIGHTS)
        return {
            path: "|".join(
                [
                    _kind(path, self.parts[path]),
                    *map(" ".join, (words[max(at - most, 0) : at][::-1], words[at : at + most])),
                ]
            )
            for path, at in places.items()
        }

    @functools.cached_property
    def _by_kind(self) -> dict[str, dict[str, list[str]]]:
        """By kind and knot, the paths."""
        found = defaultdict[str, dict[str, list[str]]](dict)
        for path, anchor in self._anchors.items():
            found[anchor.rsplit("|", 2)[0]].setdefault(_knot(path), []).append(path)
        return found

    def _is_unchanged(self, path: str, anchor: str) -> bool:
        is_named = all(not (name.isdigit() or _NUMBERED.fullmatch(name)) for name in path.split("."))
        return self._anchors.get(path) == anchor or (is_named and path in self.parts)

    def _candidates(self, path: str, anchor: str) -> Iterator[tuple[float, bool, str, str]]:
        kind, before, after = anchor.rsplit("|", 2)
        knots = self._by_kind.get(kind, {})
        in_knot = _knot(path) in self.parts
        for candidate in (
            knots.get(_knot(path), ()) if in_knot else (each for paths in knots.values() for each in paths)
        ):
            _, new_before, new_after = self._anchors[candidate].rsplit("|", 2)
            # The last words count double, so that the player gets any lines that were added after them.
            last = _likeness(before.partition(" ")[0], new_before.partition(" ")[0])
            score = last + _likeness(before, new_before) + _likeness(after, new_after)
            if score >= (_WEIGHTS[-1] if in_knot else 2 * _WEIGHTS[0]) or candidate == path:
                yield score, candidate == path, path, candidate


def _frames(state: dict[str, Any]) -> Iterator[tuple[dict[str, Any], bool]]:
    """Yields each frame of each call stack, and whether it is the one that runs next."""
    for flow in state["flows"].values():
        threads = flow["callstack"]["threads"]
        for thread in (*threads, *flow.get("choiceThreads", {}).values()):
            for frame in thread["callstack"]:
                yield frame, frame is threads[-1]["callstack"][-1]


def _anchored(frame: Mapping[str, Any], is_last: bool) -> tuple[str, int | None]:
    """Returns the part by which a pointer is known, and how far after that it lies, or None for its start.

    The frame that runs next is known by what it has just passed, since a patch may put anything after that.
    """
    if not is_last:
        return _joined(frame["cPath"], frame["idx"]), 0
    return (_joined(frame["cPath"], frame["idx"] - 1), 1) if frame["idx"] > 0 else (frame["cPath"], None)


def _joined(path: str, name: str | int) -> str:
    return f"{path}.{name}" if path else str(name)


def _knot(path: str) -> str:
    return path.partition(".")[0]


def _kind(path: str, part: Any) -> str:
    if isinstance(part, list):
        name = path.rpartition(".")[2]
        return "[" if name.isdigit() else match[1] or "b" if (match := _NUMBERED.fullmatch(name)) else "named"
    if isinstance(part, dict):
        return min(part.keys() & {*_NAMING, "*", "->"}, default="{")
    return "text" if str(part).startswith("^") else str(part) if isinstance(part, str) else "number"


def _word(path: str, part: Any) -> str:
    """Returns what the writer typed for a part, if that is a text or a name."""
    if isinstance(part, dict):
        return next((str(part[key]) for key in _NAMING if part.get(key, "$r") != "$r"), "")
    if isinstance(part, list):
        return path.rpartition(".")[2] if _kind(path, part) == "named" else ""
    return part[1:].strip() if isinstance(part, str) and part.startswith("^") else ""


def _likeness(old: str, new: str) -> float:
    others = new.split()
    pairs = enumerate(zip(old.split(), _WEIGHTS, strict=False))
    return sum(weight * (1 if others[at : at + 1] == [word] else 0.5) for at, (word, weight) in pairs if word in others)
