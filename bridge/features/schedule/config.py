"""The `[posts.NAME]` sections of `bridge.toml`, and the greetings of its contacts."""

from typing import Annotated

from pydantic import Field

from bridge.config.section import Section
from bridge.protocol.conditions import Condition

Words = Annotated[str, Field(pattern=r"\S")]
Translated = Words | Annotated[dict[str, Words], Field(min_length=1)]


class PostConfig(Section):
    """`[posts.NAME]`: a written line that arrives once in a playthrough."""

    when: Condition
    """It [waits](story.md#posts-in-the-config) for this condition."""
    text: Translated
    """Its words, or those for each language, as in `{ en = "…", zh = "…" }`. The first is the default."""
    contact: str = "default"
    """Its thread."""
    speaker: str | None = None
    """In a group, the member who writes it."""
    photo: Annotated[str, Field(min_length=1, max_length=128)] | None = None
    """The `asset` of a photo that is attached."""
    caption: Translated | None = None
    """What the model is told of that photo."""


class ContactConfig(Section):
    greeting: Translated | None = None
    """The [first bubble](cards.md#greetings) of its thread, or one for each language: `{ en = "…", zh = "…" }`."""


class Config(Section):
    posts: dict[str, PostConfig] = Field(default_factory=dict)
