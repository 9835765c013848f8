"""The table of entry kinds: those of `schema.py`, and those that each feature's `entries` module adds."""

import functools
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from typing import Any, TypeGuard, TypeVar, get_args

from bridge import installed
from bridge.storage.schema import AnyEntry, Entry

E = TypeVar("E", bound=AnyEntry)
Renames = Mapping[str, Mapping[str, str]]
"""By the place of a section in the config, such as `contacts`, the present name for each former one."""


@dataclass(frozen=True, slots=True)
class Kind:
    shape: Any
    """The `TypedDict` that a line of this kind must fit."""
    show: Callable[[list[Any], Any], None] | None = None
    """Changes the parts of the reply's bubble, given those parts and the entry."""
    render: Callable[[Any], str] | None = None
    """Gives the text that stands for the entry when the reply is sent back to a model."""
    outlasts_retry: Callable[[Any, Container[str]], bool] = lambda entry, groups: False
    """Whether the entry stays when a retry takes back these groups. One with no `contact` always does."""
    rename: Callable[[Any, Renames], Any] = lambda entry, renames: entry
    """Gives the entry with the present names, from what `former_names` in the feature's `config` module returns."""

    @property
    def name(self) -> str:
        return str(get_args(self.shape.__annotations__["kind"])[0])


CORE = {kind.name: kind for kind in map(Kind, get_args(Entry))}


@functools.cache
def kinds() -> dict[str, Kind]:
    return CORE | {kind.name: kind for listed in installed.provided("entries", "KINDS") for kind in listed}


def kind_of(entry: AnyEntry) -> Kind:
    """Returns an entry's kind. An unknown kind has no effect, and is kept because a later bridge may know it."""
    return kinds().get(entry["kind"]) or Kind(None)


def is_kind(entry: AnyEntry, shape: type[E]) -> TypeGuard[E]:
    return kind_of(entry).shape is shape
