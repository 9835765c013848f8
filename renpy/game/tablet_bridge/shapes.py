"""Draws the rounded shape of the tablet's panels, so that the add-on needs no image files."""

from __future__ import annotations

import math
import struct
import zlib


def rounded_square(radius: int, rgba: tuple[int, int, int, int]) -> bytes:
    """Returns a PNG, four pixels wider than its two corners, for a `Frame` to stretch."""
    side = 2 * radius + 4

    def pixel(x: int, y: int) -> bytes:
        beyond = [max(abs(each + 0.5 - side / 2) - 2, 0) for each in (x, y)]
        coverage = min(max(radius + 0.5 - math.hypot(*beyond), 0), 1)
        return bytes((*rgba[:3], round(rgba[3] * coverage)))

    rows = b"".join(b"\0" + b"".join(pixel(x, y) for x in range(side)) for y in range(side))
    header = struct.pack("!IIBBBBB", side, side, 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + _chunk(b"IHDR", header) + _chunk(b"IDAT", zlib.compress(rows)) + _chunk(b"IEND", b"")


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack("!I", len(data)) + kind + data + struct.pack("!I", zlib.crc32(kind + data))
