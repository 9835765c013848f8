"""Finds a font of the player's system for Chinese, Japanese and Korean, which Ren'Py's own font lacks."""

from __future__ import annotations

import os
from pathlib import Path

CJK_RANGES = ((0x2E80, 0x9FFF), (0xAC00, 0xD7AF), (0xF900, 0xFAFF), (0xFE30, 0xFE4F), (0xFF00, 0xFFEF))

_WINDOWS = Path(os.environ.get("WINDIR", "C:/Windows")) / "Fonts"
# The number is that of the Simplified Chinese face in the file.
_KNOWN = (
    (_WINDOWS / "msyh.ttc", 0),
    (_WINDOWS / "simsun.ttc", 0),
    (Path("/System/Library/Fonts/Hiragino Sans GB.ttc"), 0),
    (Path("/System/Library/Fonts/STHeiti Light.ttc"), 1),
    (Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc"), 2),
    (Path("/usr/share/fonts/noto-cjk/NotoSansCJK-Regular.ttc"), 2),
    (Path("/usr/share/fonts/google-noto-sans-cjk-fonts/NotoSansCJK-Regular.ttc"), 2),
    (Path("/usr/share/fonts/truetype/wqy/wqy-microhei.ttc"), 0),
    (Path("/usr/share/fonts/truetype/wqy/wqy-zenhei.ttc"), 0),
    (Path("/system/fonts/NotoSansCJK-Regular.ttc"), 2),
)


def system_cjk_font() -> tuple[Path, int] | None:
    """Returns the file, and the number of the face in it."""
    return next(((path, face) for path, face in _KNOWN if os.access(path, os.R_OK)), None)
