"""Locates the sample station's files."""

from importlib.util import find_spec
from pathlib import Path

from bridge.config.load import FILE_NAME, read_config
from bridge.config.model import Config

_PACKAGE = Path(__file__).resolve().parent.parent
STATION = _PACKAGE / "station"
MYSTERY = STATION / "mystery"


def sample_commands() -> Path:
    """Returns the folder of the sample packs. It is inside the package in a wheel, and beside it in a checkout."""
    shipped = _PACKAGE / "_samples" / "commands"
    return shipped if shipped.is_dir() else _PACKAGE.parent / "commands"


def station_config() -> Config:
    """Returns a new copy of the sample station's config, which uses the scripted model."""
    config = read_config(STATION / FILE_NAME)
    config.commands = [sample_commands()]
    return config


def can_run_ink() -> bool:
    """Its runtime has no build for Linux or Windows on ARM."""
    return find_spec("bink") is not None


def demo_config(pace: float = 1) -> Config:
    """The sample station together with the mystery, which is also a project of its own."""
    config, mystery = station_config(), read_config(MYSTERY / FILE_NAME)
    if not can_run_ink():
        return config
    dict(mystery)["story"].pace = pace
    config.contacts |= {name: each for name, each in mystery.contacts.items() if name not in config.contacts}
    others = mystery.model_fields_set - {"contacts"}
    return config.model_copy(update={key: getattr(mystery, key) for key in others})
