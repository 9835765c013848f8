"""Defines `word_filter`, which turns a word list into an `input` hook and a `before_display` hook."""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from bridge.config.text import read_text
from bridge.errors import BridgeError
from bridge.packs.context import Refuse
from bridge.packs.decorators import HookDeclaration, declare
from bridge.packs.display import WordFilter
from bridge.packs.words import Scanner, WordList

Words = str | os.PathLike[str] | Iterable[str]
MAX_WORD = 200


def word_filter(
    words: Words,
    *,
    action: Literal["mask", "block"] = "mask",
    on: Literal["both", "input", "output"] = "both",
    allow: Words = (),
    reason: str = "That contains a word that is not allowed here.",
) -> None:
    """Call it at the top level of a pack to keep listed words off the tablet.

    Args:
        words: A list, or the name of a text file beside the pack with one word or phrase a line.
        action: `mask` shows stars; `block` refuses the player's message, or stops the reply.
        on: Whose text to filter: the player's (`input`), the model's (`output`) or both.
        allow: Harmless phrases that contain a listed word. A list or a file.
        reason: What `block` says.
    """
    if action not in ("mask", "block"):
        raise ValueError(f'action is "mask" or "block", not {action!r}')
    if on not in ("both", "input", "output"):
        raise ValueError(f'on is "both", "input" or "output", not {on!r}')
    caller = sys._getframe(1)
    place, folder = f"{caller.f_code.co_filename}:{caller.f_lineno}", Path(caller.f_code.co_filename).parent
    listed = WordList(_read(words, folder), _read(allow, folder))
    veto = reason if action == "block" else None

    async def filter_words(text: str) -> str:
        scanner = Scanner(listed)
        text = scanner.feed(text) + scanner.finish()
        if scanner.found and veto is not None:
            raise Refuse(veto)
        return text

    if on != "output":
        declare(HookDeclaration(place, filter_words, "input"))
    if on != "input":
        declare(HookDeclaration(place, filter_words, "before_display", word_filter=WordFilter(listed, veto)))


def _read(words: Words, folder: Path) -> list[str]:
    if not isinstance(words, str | os.PathLike):
        words = list(words)
        if not all(isinstance(word, str) and len(word) <= MAX_WORD for word in words):
            raise ValueError(f"each word should be text of at most {MAX_WORD} characters")
        return words
    path = (folder / os.fspath(words).replace("\\", "/")).resolve()
    declare(path)
    found = []
    for number, line in enumerate(read_text(path, "bad_pack").split("\n"), 1):
        # Lists are also passed around on one line, or saved from a spreadsheet.
        for cell in re.split("[,;|\t，；、]", re.split(r"(?:^|\s)#", line)[0]):
            if len(word := cell.strip().strip('"“”')) > MAX_WORD:
                raise BridgeError("bad_pack", f"{path}:{number}: over {MAX_WORD} characters. Write one word a line.")
            if word:
                found.append(word)
    return found
