"""The `[[cues]]` sections of `bridge.toml`."""

from typing import Annotated, Any, Self

import orjson
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from bridge.config.section import Section
from bridge.protocol.conditions import Condition
from bridge.retrieval.phrases import has_words

LIVE = ("cues",)

LARGEST = 2**53
"""Past this, a JSON number is no longer a whole number in every client."""


def _checked_phrases(phrases: list[str]) -> list[str]:
    """The message gives the phrase's place and never its words, since it may be a password."""
    if not phrases:
        raise ValueError("should have at least one phrase")
    for number, phrase in enumerate(phrases, 1):
        if not has_words(phrase):
            raise ValueError(f'phrase {number} has no letter or digit. Punctuation is ignored, and "*" is any message')
    return phrases


def _checked_statement(statement: str) -> str:
    if not statement.strip():
        raise ValueError('should be a sentence such as "The player apologises."')
    return statement.strip()


def _checked_values(values: Any) -> Any:
    if not isinstance(values, dict):
        raise ValueError("should name facts and their values, as in { forgiven = true }")
    for name, value in values.items():
        try:
            is_json = orjson.loads(orjson.dumps(value)) == value
        except orjson.JSONEncodeError:
            is_json = False
        if not is_json:
            raise ValueError(f"{name[:64]!r} should be text, a finite number, true, false, a list or a table")
    return values


def _checked_amounts(amounts: Any) -> Any:
    if not isinstance(amounts, dict):
        raise ValueError("should name facts and their amounts, as in { trust = 10 }")
    for name, amount in amounts.items():
        if type(amount) not in (int, float) or not abs(amount) < LARGEST:
            hint = '. Put a name with a dot in quotes, as in "ada.trust"' if isinstance(amount, dict) else ""
            raise ValueError(f"{name[:64]!r} should have a number such as 10 or -1{hint}")
    return amounts


class Cue(Section):
    """`[[cues]]`: turns what the player says into facts."""

    says: Annotated[list[str], AfterValidator(_checked_phrases)] | None = Field(default=None, repr=False)
    """Any of these phrases fires it, whatever the case, width or punctuation. `"*"` is any message."""
    means: Annotated[str, AfterValidator(_checked_statement)] | None = None
    """In place of `says`: a statement about the message, which a model judges outside any persona."""
    contact: Annotated[str, Field(min_length=1, max_length=128)] | None = None
    """The one thread in which it listens. Default: all of them."""
    when: Condition = Field(default_factory=dict)
    """It listens only while this [condition](story.md#conditions) holds."""
    set: Annotated[dict[str, Any], BeforeValidator(_checked_values)] = Field(default_factory=dict)
    """The facts that it sets. They are shared, and hidden unless they are visible already."""
    add: Annotated[dict[str, int | float], BeforeValidator(_checked_amounts)] = Field(default_factory=dict)
    """The amounts that it adds to facts. A missing fact counts as 0."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.says and self.means:
            raise ValueError("a cue has says or means, not both. To fire on either, write two cues")
        if not (self.says or self.means):
            raise ValueError('a cue needs says = ["a phrase"] or means = "The player apologises."')
        if not (self.set or self.add):
            raise ValueError("a cue needs set = { forgiven = true } or add = { trust = 10 }")
        if both := sorted(self.set.keys() & self.add.keys()):
            raise ValueError(f"{both[0][:64]!r} is in both set and add. Keep one")
        return self


class Config(Section):
    cues: list[Cue] = Field(default_factory=list)
    """What turns the player's words into facts. See [story.md](story.md#cues)."""
