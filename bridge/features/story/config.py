"""The `[story]` section of `bridge.toml`."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from bridge.config.section import Section

LIVE = ("story",)


class StoryConfig(Section):
    """`[story]`"""

    ink: Path | None = None
    """The [story](ink.md), as Inky exports it to JSON. A `.ink` file needs inklecate or inkjs."""
    pace: Annotated[float, Field(ge=0, le=100)] = 1
    """Multiplies the time that a character takes to type a written line. With 0, lines come at once."""


class Config(Section):
    story: StoryConfig = Field(default_factory=StoryConfig)
