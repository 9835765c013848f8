"""Adds a story's translations and ink's runtime to a sidecar."""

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
