"""Finds a `says` phrase in a message, whatever its case, width and punctuation.

Texts are compared as their letters, with a mark for each gap: a space, or a dot for punctuation alone. Punctuation may
stand for a space or for nothing, so "low-tide" holds "low tide" and "4-7-1-1" holds "4711", but "nowhere" does not
hold "now here".
"""

import functools
import itertools
import re
import unicodedata

from bridge.storage.terms import UNSPACED, searchable

ANYTHING = "*"
"""The phrase that every message holds."""

_IGNORED = re.compile("(?<=n)['’](?=t)|[\u00ad\u200c\u200d\u2060\ufe00-\ufe0f\ufeff]")
"""These are invisible, except for the apostrophe of "can't", which must not end the word "can"."""


def is_said(phrase: str, message: str) -> bool:
    return phrase == ANYTHING or bool(_pattern(phrase).search(_outline(message)))


def has_words(phrase: str) -> bool:
    return phrase == ANYTHING or bool(_outline(phrase))


@functools.lru_cache(maxsize=16)
def _outline(text: str) -> str:
    stretches = itertools.groupby(_IGNORED.sub("", searchable(text)), _is_letter)
    parts = (
        "".join(chars) if letters else " " if any(map(str.isspace, chars)) else "." for letters, chars in stretches
    )
    return "".join(parts).strip(" .")


def _is_letter(char: str) -> bool:
    """A combining mark counts, or a Hindi word would end at each vowel sign."""
    return unicodedata.category(char)[0] in "LMN" or _is_unspaced(char)


def _is_unspaced(char: str) -> bool:
    return not char.isascii() and bool(re.match(f"[{UNSPACED}]", char))


@functools.lru_cache(maxsize=4096)
def _pattern(phrase: str) -> re.Pattern[str]:
    outline, in_word = _outline(phrase), f"[^ .{UNSPACED}]"
    pattern = "" if _is_unspaced(outline[0]) else f"(?<!{in_word})"
    for letter, gap, following in re.findall("([^ .])([ .]?)(?=([^ .]))", outline):
        either = gap == "." or _is_unspaced(letter) or _is_unspaced(following)
        pattern += re.escape(letter) + ("[ .]?" if either else "[ .]" if gap else r"\.?")
    return re.compile(pattern + re.escape(outline[-1]) + ("" if _is_unspaced(outline[-1]) else f"(?!{in_word})"))
