"""Turns a file that a user saved into text."""

import codecs
import json
import logging
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from bridge.errors import BridgeError

log = logging.getLogger(__name__)

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_CODE_PAGES = ("gb18030", "big5", "cp932", "cp949")
"""Windows-1252 is left out: it fits any bytes, and wins over GBK in a file that is mostly English."""
_LEAST_CONFIDENCE = 0.05
"""chardet's wrong guesses score 0.04 or less. One Chinese sentence in a page of English scores 0.07 or more."""


def read_bytes(path: Path, code: str) -> bytes:
    """Reads a file. Any fault is a `BridgeError` with `code`."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise BridgeError(code, f"{path}: there is no such file.") from None
    except OSError as error:
        cause = "it is a folder" if path.is_dir() else error.strerror
        raise BridgeError(code, f"{path}: cannot be read: {cause}.") from None


def read_text(path: Path, code: str, declaration: bytes | None = None) -> str:
    """Reads a file and decodes it. `declaration` is a pattern for where a file of this kind names its own encoding."""
    data = read_bytes(path, code)
    named = re.search(declaration, data, re.IGNORECASE) if declaration else None
    return decode_text(data, str(path), code, named[1].decode() if named else "")


def parse_json(text: str, name: Path | str, code: str, **options: Any) -> Any:
    """Parses a file's text, with the `options` of `json.loads`. Errors start with `name` and the line."""
    try:
        return json.loads(text, **options)
    except json.JSONDecodeError as error:
        raise BridgeError(code, f"{name}:{error.lineno}: not JSON ({error.msg}).") from None
    except (ValueError, RecursionError):
        raise BridgeError(code, f"{name}: it is nested too deeply, or holds an overlong number.") from None


def decode_text(data: bytes, name: str, code: str, declared: str = "") -> str:
    """Returns the text with no byte-order mark and only `\\n` for line ends. Errors start with `name` and the line."""
    encoding = encoding_of(data, declared)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        cause = f"this is not {encoding.upper()} text, and its real encoding cannot be told for sure"
        raise BridgeError(code, f"{name}:{line}: {cause}. Save it as UTF-8.") from None
    text = text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        # PowerShell's `>>` appends UTF-16 to a file of any encoding.
        line = text.count("\n", 0, text.index("\0")) + 1
        raise BridgeError(code, f"{name}:{line}: this is not text, or it mixes encodings. Save it again as UTF-8.")
    if encoding not in (*_UNICODE, declared):
        log.warning("%s is not UTF-8 and was read as %s. If that is wrong, save it again as UTF-8.", name, encoding)
    return text


def encoding_of(data: bytes, declared: str = "") -> str:
    """Returns the codec that chardet is sure of, or else UTF-8. A `declared` code page replaces a guessed one."""
    import chardet

    supported = ("ascii", *_UNICODE, *_CODE_PAGES)
    guess = chardet.detect(
        data, max_bytes=len(data) + 1, compat_names=False, include_encodings=supported, no_match_encoding=None
    )
    found = guess["encoding"] if guess["confidence"] >= _LEAST_CONFIDENCE else None
    with suppress(LookupError):
        if found not in _UNICODE and not codecs.lookup(declared).name.startswith("utf"):
            return declared
    return found if found and found != "ascii" else "utf-8"
