"""Adds a story's translations and ink's runtime to a sidecar."""

from pathlib import Path
from typing import Any

from bridge.errors import BridgeError
from bridge.features.story.book import read_book
from bridge.features.story.source import CODE
from bridge.shipping.project import Project


def prepare(project: Project) -> tuple[str, ...]:
    """Returns the modules to bundle."""
    if (book := read_book(project.config)) is None:
        return ()
    story = book.source.path
    if not book.source.is_export:
        raise BridgeError(CODE, f"{story}: a player has no compiler. Export it to JSON, and name that in story.ink.")
    for place in [place for place, file in project.files.items() if file == story]:
        project.files |= {place.with_name(file.name): file for file in book.translation_files.values()}
    return ("bink",)


def adjust_check(settings: dict[str, Any], scratch: Path) -> None:
    """An empty story shows that ink's runtime loads. The real one may lock the thread that the check writes in."""
    if "story" in settings:
        (empty := scratch / "empty.json").write_text('{"inkVersion": 21, "root": ["done", null], "listDefs": {}}')
        settings["story"] = {"ink": str(empty)}
