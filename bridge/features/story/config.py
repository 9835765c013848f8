"""The `[story]` section of `bridge.toml`."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from bridge.config.section import Section

LIVE = ("story", "playtest")

PLAYER_NAME = r"^[\w-]{1,40}$"


class StoryConfig(Section):
    """`[story]`"""

    ink: Path | None = None
    """The [story](ink.md), as Inky exports it to JSON. A `.ink` file needs inklecate or inkjs."""
    pace: Annotated[float, Field(ge=0, le=100)] = 1
    """Multiplies the time that a character takes to type a written line. With 0, lines come at once."""


class PlaytestConfig(Section):
    """`[playtest]`"""

    players: dict[Annotated[str, Field(pattern=PLAYER_NAME)], str] = Field(default_factory=dict)
    """Your own [playtest](playtest.md#players) players: for each one-word name, a sentence on how it plays."""


class Config(Section):
    story: StoryConfig = Field(default_factory=StoryConfig)
    playtest: PlaytestConfig = Field(default_factory=PlaytestConfig)
