"""The tablet's own words in the player's language, and the escaping that keeps any text from acting as markup."""

from __future__ import annotations

import re

from .frames import Frame

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f\ud800-\udfff]")
_UNBROKEN = re.compile("[!-~]{16}(?=[!-~]{4})")


class Words:
    def __init__(self, catalogues: dict[str, dict[str, str]], locale: str, studio: Frame | None = None) -> None:
        """`studio` is the bridge's `welcome.words`, which wins over the add-on's own catalogues."""
        self._sources = [studio or {}, catalogues.get(locale.partition("-")[0].lower(), {}), catalogues["en"]]

    def __call__(self, key: str, **values: object) -> str:
        found = (source.get(f"tablet.{key}") for source in self._sources)
        text = next((each for each in found if isinstance(each, str)), "")
        return re.sub(r"\{(\w+)\}", lambda place: str(values.get(place[1], place[0])), text)

    def for_error(self, error: Frame) -> str:
        # The bridge's message is meant for the player only if the technical cause is given apart from it.
        if error.get("detail") or error["code"] == "vetoed":
            return str(error["message"])
        return self(f"error.{error['code']}") or self("failed")


def escape(text: str, ruby: bool) -> str:
    """Returns text for a `text` with `substitute False`. `ruby` says whether Ren'Py reads 【a|b】 as markup."""
    # Ren'Py breaks no word, so a long address would run out of its bubble without these places to break at.
    text = _UNBROKEN.sub("\\g<0>\u200b", _CONTROLS.sub(" ", text)).replace("{", "{{")
    return text.replace("【", "【【") if ruby else text
