"""Writes the tablet's words into the add-ons for Godot and Ren'Py, which need them before they have connected."""

import json
from pathlib import Path

from bridge.locales.catalogues import Catalogues, built_in

ROOT = Path(__file__).resolve().parent.parent
TARGETS = [ROOT / "godot/addons/tablet_bridge/words.json", ROOT / "renpy/game/tablet_bridge/words.json"]


def render() -> str:
    """By language, the messages whose keys start with `tablet.`. Those with plural forms are left out."""
    words = {
        tag.partition("-")[0]: {
            key: text for key, text in built_in(tag).items() if key.startswith("tablet.") and isinstance(text, str)
        }
        for tag in Catalogues().tags
    }
    return json.dumps(words, ensure_ascii=False, indent="\t") + "\n"


if __name__ == "__main__":
    for target in TARGETS:
        target.write_text(render(), encoding="utf-8", newline="\n")
