"""Takes up an edit to the story or its translations under `--reload`."""

from collections.abc import Callable
from pathlib import Path

from bridge.config.section import Section
from bridge.features.story.book import Shelf, read_book
from bridge.features.story.check import warn
from bridge.slot.runtime import Runtime


def files(runtime: Runtime) -> set[Path]:
    book = runtime.shared(Shelf).book
    return book.files if book else set()


def load(runtime: Runtime, config: Section) -> Callable[[], None]:
    """Returns the function that puts what it has read to use."""
    book = read_book(config)

    def use() -> None:
        runtime.shared(Shelf).book = book
        warn(runtime)

    return use
