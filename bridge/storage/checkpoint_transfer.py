"""Exports and imports a checkpoint's whole history as pages of text, for a game's own save file.

A page is a header line and then entries, parents first, as JSON lines. It is compressed with zlib and encoded in
Base64.
"""

import base64
import binascii
import heapq
import zlib
from typing import cast

import orjson

from bridge.errors import BridgeError
from bridge.storage import queries
from bridge.storage.entries import FORMAT, VERSION, check_header, parse, pick, private_texts, public
from bridge.storage.index import Index
from bridge.storage.paths import Stretches
from bridge.storage.schema import Ending, Entry, InTree

_MOST_UNPACKED = 16 << 20


def export_page(index: Index, entry_id: str, after: int, page_bytes: int) -> tuple[str, int | None]:
    """Returns the page that starts after the position `after`, and where the next one starts."""
    state = queries.state_at(index, entry_id)
    tips = [version["tip"] for families in state.families.values() for family in families for version in family]
    tips += [entry["id"] for entry in queries.following_words(index, index.path(entry_id), state)]
    reach: Stretches = {}
    for tip in (entry_id, *tips):
        for chain, last in index.stretches(tip).items():
            reach[chain] = max(last, reach.get(chain, 0))
    lines, size, following = [orjson.dumps({"format": FORMAT, "version": VERSION})], 0, None
    for pos, _, body in heapq.merge(*(queries.forward(index, {chain: last}, after) for chain, last in reach.items())):
        if size and size + len(body) > page_bytes:
            following = after
            break
        lines.append(orjson.dumps(_bare(index, orjson.loads(body))))
        size, after = size + len(body), pos
    else:
        # A checkpoint taken as a command ran loads with the result that came after it.
        for call in state.calls:
            if found := queries.outcome(index, call):
                ending = pick(found, "at", *Ending.__annotations__)
                lines.append(orjson.dumps({**ending, "kind": "outcome", "id": f"{call}.o"}))
    return base64.b64encode(zlib.compress(b"\n".join(lines))).decode(), following


def _bare(index: Index, entry: InTree) -> dict[str, object]:
    """Returns an entry for export. It answers no request of the slot that imports it, and its parent is undamaged."""
    parent = index.id_at(index.position(entry["parent"]))
    entry = public(entry, private_texts(queries.in_group(index, entry["group"])) if entry["kind"] == "text" else ())
    placed = {"parent": parent, "sent_as": entry["ack"]["id"]} if "ack" in entry else {"parent": parent}
    return {key: value for key, value in entry.items() if key not in ("ack", "detached")} | placed


def missing_entries(index: Index, page: str) -> list[Entry]:
    """Returns the entries of a page that the log lacks. Raises unless the whole page is valid."""
    first, *lines = _unpack(page).split(b"\n")
    try:
        check_header(orjson.loads(first), "The page")
    except orjson.JSONDecodeError:
        raise _bad("has no header") from None
    missing: dict[str, Entry] = {}
    for number, line in enumerate(lines, 1):
        try:
            entry = parse(line)
        except ValueError as error:
            raise _bad(f"has a damaged entry, number {number}: {error}") from None
        if "parent" not in entry and entry["kind"] != "outcome":
            raise _bad(f"has an entry, number {number}, that belongs to no checkpoint")
        if "parent" in entry and "parent" not in missing.get(entry["parent"], {}) and not index.place(entry["parent"]):
            raise _bad("continues one that has not been imported. Send the pages in order")
        if entry["id"] not in missing and not queries.entry(index, entry["id"]):
            entry.pop("ack", None)
            missing[entry["id"]] = cast(Entry, {**entry, "detached": True})
    return list(missing.values())


def _unpack(page: str) -> bytes:
    unpacker = zlib.decompressobj()
    try:
        data = unpacker.decompress(base64.b64decode(page), _MOST_UNPACKED)
    except (binascii.Error, zlib.error, ValueError):
        raise _bad("is not the `data` of a checkpoint.export, or was changed since") from None
    if not unpacker.eof:
        raise _bad(f"is cut short, or unpacks to more than {_MOST_UNPACKED >> 20} MiB")
    return data


def _bad(fault: str) -> BridgeError:
    return BridgeError("bad_save", f"The page {fault}. Nothing of it was imported.")
