"""The base class and field types of the sections of `bridge.toml`."""

from typing import Annotated, TypeVar, cast

from pydantic import BaseModel, ConfigDict, Field, create_model

from bridge import installed

Positive = Annotated[int, Field(gt=0)]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]

S = TypeVar("S", bound="Section")


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True, use_attribute_docstrings=True)

    def view(self, settings: type[S]) -> S:
        """Returns this section, typed as the keys that one feature adds to it."""
        assert isinstance(self, settings)
        return self


def with_feature_keys(section: type[S]) -> type[S]:
    """Adds the keys of the class of the same name in each feature's `config` module."""
    name = section.__name__
    bases = (*reversed(installed.provided("config", name)), section)
    return cast(type[S], create_model(name, __base__=bases, __doc__=section.__doc__, __module__=section.__module__))
