"""Reads a gettext `.po` file, and checks it against the English template."""

import difflib
import gettext
import logging
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import polib

from bridge.config.text import read_text
from bridge.errors import BridgeError
from bridge.locales.messages import COUNTS, PLACEHOLDER, Message, Plural

log = logging.getLogger(__name__)

_BY_ENGLISH = "inspector"
"""The entries of this context are told apart by their English text. Any other context is a key by itself."""
_ANY_PROVIDER = "tablet.provider."
_ENGLISH_RULE = "10".ljust(COUNTS, "1")
# polib drops the first and last character of a value without looking at them, so `msgstr Send` would give "en".
_LINE = re.compile(r'\s*(#.*|(msg\w+(\[\d\])?\s+)?".*"\s*)?')
_PLURAL_FORMS = re.compile(r"\s*nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+);?\s*")


def read_template(path: Path) -> dict[str, Message]:
    """Returns the English of each key."""
    return {
        key: Plural(forms=[entry.msgid, entry.msgid_plural], rule=_ENGLISH_RULE) if entry.msgid_plural else entry.msgid
        for key, entry in _entries(path, parse_po(path))
    }


def read_catalogue(path: Path, english: Mapping[str, Message]) -> dict[str, Message]:
    """Returns the translations by key. As in gettext, an empty or fuzzy one is left out."""
    file, messages = parse_po(path), dict[str, Message]()
    for key, entry in _entries(path, file):
        forms = [text for _, text in sorted(entry.msgstr_plural.items())] or [entry.msgstr]
        if entry.fuzzy or not any(forms):
            continue
        where = f"{path}:{entry.linenum or 1}: {key}"
        if key not in english and not key.startswith(_ANY_PROVIDER):
            # This is no error, so that a catalogue still loads after an update has dropped one of its keys.
            hint = "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(key, english, n=1))
            log.warning("%s: there is no such key, so it is not used.%s", where, hint)
            continue
        source = english.get(key, "")
        for text in forms:
            _check_placeholders(where, text, source)
        if not entry.msgstr_plural:
            messages[key] = entry.msgstr
        elif isinstance(source, str):
            raise _fault(where, "this text has no plural forms. Give one msgstr.")
        else:
            count, rule = _plural_rule(where, file.metadata.get("Plural-Forms", ""))
            if sorted(entry.msgstr_plural) != list(range(count)) or not all(forms):
                wanted = ", ".join(f"msgstr[{index}]" for index in range(count))
                raise _fault(where, f"the header says nplurals={count}, so fill in exactly these: {wanted}.")
            messages[key] = Plural(forms=forms, rule=rule)
    return messages


def parse_po(path: Path) -> polib.POFile:
    text = read_text(path, "bad_config", rb"Content-Type:.+? charset=([-\w.:]+)")
    for number, line in enumerate(text.splitlines(), 1):
        if not _LINE.fullmatch(line):
            raise _fault(f"{path}:{number}", 'expected a line such as msgstr "text", in straight double quotes.')
    try:
        return polib.pofile(text, encoding="utf-8")
    except OSError as error:
        place = re.search(r"\(line (\d+)\)", str(error))
        raise _fault(
            f"{path}:{place[1]}" if place else str(path),
            'an entry is msgctxt, msgid and msgstr, in that order, and a quote inside a text is written \\".',
        ) from None


def _entries(path: Path, file: polib.POFile) -> Iterator[tuple[str, polib.POEntry]]:
    lines: dict[str, int] = {}
    for entry in file:
        if entry.obsolete:
            continue
        line = entry.linenum or 1
        if not entry.msgctxt:
            raise _fault(f"{path}:{line}: {entry.msgid}", "its key is missing. Copy its msgctxt line from en.pot.")
        key = f"{entry.msgctxt}.{entry.msgid}" if entry.msgctxt == _BY_ENGLISH else entry.msgctxt
        if key in lines:
            raise _fault(f"{path}:{line}: {key}", f"it is also at line {lines[key]}. Keep one.")
        lines[key] = line
        yield key, entry


def _check_placeholders(where: str, text: str, source: Message) -> None:
    known = set(PLACEHOLDER.findall(source if isinstance(source, str) else source["forms"][-1]))
    used = set(PLACEHOLDER.findall(text))
    if unknown := used - known:
        raise _fault(where, f"{_braced(unknown)} is not a placeholder of this text. It has {_braced(known) or 'none'}.")
    # A plural form may spell its number out, as in "one action".
    if missing := known - used - (set() if isinstance(source, str) else {"n"}):
        raise _fault(where, f"the translation lacks {_braced(missing)}. Write it exactly so, untranslated.")


def _plural_rule(where: str, header: str) -> tuple[int, str]:
    """Returns the number of forms, and the form of each count."""
    try:
        if match := _PLURAL_FORMS.fullmatch(header):
            count, indexes = int(match[1]), list(map(gettext.c2py(match[2].strip()), range(COUNTS)))
            if set(indexes) <= set(range(count)):
                return count, "".join(map(str, indexes))
    except (ValueError, SyntaxError, ZeroDivisionError):
        pass
    raise _fault(
        where,
        'a plural needs a header such as "Plural-Forms: nplurals=2; plural=(n != 1);\\n", whose plural stays below '
        f"nplurals. This file has {repr(header) if header else 'none'}.",
    )


def _braced(names: set[str]) -> str:
    return ", ".join(f"{{{name}}}" for name in sorted(names))


def _fault(where: str, cause: str) -> BridgeError:
    return BridgeError("bad_config", f"{where}: {cause}")
