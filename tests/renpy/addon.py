"""Imports the add-on's Python modules, which need no engine."""

import importlib
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLE = ROOT / "renpy"
ADDON = SAMPLE / "game/tablet_bridge"


def module(name):
    if str(ADDON.parent) not in sys.path:
        sys.path.append(str(ADDON.parent))
    return importlib.import_module(f"tablet_bridge.{name}")
