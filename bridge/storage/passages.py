"""The part of the index that holds what can be remembered: one *passage* for each message, event and result.

A passage's id is its thread's number followed by its place in that thread. So a thread is one range of the full-text
index, however many others there are, and a passage's neighbours are the ids beside its own.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import orjson

from bridge.storage.schema import Call, Did, Post, Result, Say
from bridge.storage.terms import terms_of

VECTORS = "vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)"
TABLES = f"""
CREATE TABLE {VECTORS};
CREATE TABLE threads (number INTEGER PRIMARY KEY, contact TEXT NOT NULL UNIQUE);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, pos INTEGER NOT NULL, chain INTEGER NOT NULL, contact TEXT NOT NULL, grp TEXT NOT NULL,
    kind TEXT NOT NULL, role TEXT NOT NULL, at TEXT NOT NULL, game_time TEXT NOT NULL, text TEXT NOT NULL,
    terms TEXT NOT NULL, speaker TEXT NOT NULL);
CREATE INDEX by_thread ON passages (contact, pos);
CREATE VIRTUAL TABLE words USING fts5(terms, content='', columnsize=0, detail=none, tokenize=ascii);
"""

THREAD = 1 << 32
"""The number of passage ids that each thread has."""

_RESULT_CHARS = 4000
_ARGS_CHARS = 200
_BATCH = 4096
CARD_BYTES = 16 << 10
"""A larger result is not shown on its card."""
ROLES = {"say": "player", "end": "ai", "event": "event", "result": "command", "did": "command"}
"""The role of a passage by the kind of its entry. A post names its own."""


class Passage(NamedTuple):
    id: int
    pos: int
    chain: int
    contact: str
    group: str
    kind: str
    role: str
    """`player`, `ai`, `notice`, `event`, `command` or `lore`."""
    at: str
    game_time: str
    text: str
    terms: str
    speaker: str = ""
    """Who said it, if that is not the contact."""


COLUMNS = "id, pos, chain, contact, grp, kind, role, at, game_time, text, terms, speaker"


def post_text(post: Post | Say) -> str:
    attached = post.get("attachment")
    if attached is None:
        return post["text"]
    return f"{post['text']} ({attached.get('kind', 'file')}: {attached.get('caption') or attached['asset']})".lstrip()


def cards_of(contact: str) -> str:
    """Returns the thread that holds a contact's cards as the player saw them. Only History searches it."""
    return f"{contact}\ncards"


def card_text(result: Result | Did, call: Call | None) -> str:
    shown = result["kind"] == "result" and call and call.get("show", "chip") not in ("chip", "hidden")
    value = result.get("value")
    return "\n".join(strings_in(value)) if shown and len(orjson.dumps(value)) <= CARD_BYTES else ""


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)
    elif isinstance(value, str):
        yield value


def result_text(result: Result | Did, call: Call | None) -> str:
    """Returns the text of a result that may be remembered. It is empty for one that the model was never shown."""
    said = result.get("memory_text", result.get("value") if result["status"] == "ok" else result.get("error"))
    # A result with a code is the bridge's own message to the model, and a late one is logged again as a `did`.
    private = (
        result.get("no_memory") or (call and "by" in call) or "by" in result or "code" in result or result.get("late")
    )
    if private or said == "" or result["status"] not in ("ok", "failed"):
        return ""
    args = ", ".join(f"{key}={_plain(value)}" for key, value in (call["args"] if call else {}).items())
    detail = "" if said is None else f": {_plain(said)[:_RESULT_CHARS]}"
    return f"{result['name']}({args[:_ARGS_CHARS]}) {result['status']}{detail}"


def _plain(value: object) -> str:
    return value if isinstance(value, str) else orjson.dumps(value).decode()


class Writer:
    """Writes passages. They can be found after `flush`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._waiting: list[Passage] = []
        self._last: dict[str, tuple[int, str]] = {}

    def add(self, pos: int, chain: int, entry: Mapping[str, Any], role: str, text: str) -> None:
        contact, kind = entry["contact"], entry["kind"]
        last, then = self._last.get(contact) or self._resume(contact)
        # Replies and results carry no game time, and belong to the moment of their turn.
        game_time = str(entry.get("game_time", then if kind in ("end", "result") else ""))
        self._last[contact] = last + 1, game_time
        place = (last + 1, pos, chain, contact, entry["group"])
        speaker = entry.get("speaker", "") if role == "ai" else ""
        self._waiting.append(Passage(*place, kind, role, entry["at"], game_time, text, terms_of(text), speaker))
        if len(self._waiting) >= _BATCH:
            self.flush()

    def flush(self) -> None:
        # They are sorted, since FTS5 starts a new segment at every id that is below the one before it.
        waiting, self._waiting = sorted(self._waiting), []
        if waiting:
            self._db.executemany(f"INSERT INTO passages VALUES ({', '.join('?' * len(Passage._fields))})", waiting)
            self._db.executemany("INSERT INTO words (rowid, terms) VALUES (?, ?)", [(p.id, p.terms) for p in waiting])

    def _resume(self, contact: str) -> tuple[int, str]:
        found: tuple[int, str] | None = self._db.execute(
            "SELECT id, game_time FROM passages WHERE contact = ? ORDER BY pos DESC LIMIT 1", (contact,)
        ).fetchone()
        return found or (
            (self._db.execute("INSERT INTO threads VALUES (NULL, ?)", (contact,)).lastrowid or 0) * THREAD,
            "",
        )


def span(db: sqlite3.Connection, contact: str, after: int, before: int) -> range:
    """Returns the ids of a thread's passages between two positions, on any branch."""
    inside = "SELECT id FROM passages WHERE contact = ?1 AND pos > ?2 AND pos < ?3 ORDER BY pos"
    first, last = db.execute(f"SELECT ({inside} LIMIT 1), ({inside} DESC LIMIT 1)", (contact, after, before)).fetchone()
    return range(first, last + 1) if first else range(0)


# These queries return one row of JSON, since the thread would have to wait for the GIL between rows.


def fetch(db: sqlite3.Connection, ids: Iterable[int]) -> list[Passage]:
    (rows,) = db.execute(
        f"SELECT json_group_array(json_array({COLUMNS})) FROM passages WHERE id IN (SELECT value FROM json_each(?))",
        (orjson.dumps(list(ids)).decode(),),
    ).fetchone()
    return list(map(Passage._make, orjson.loads(rows)))


def postings(db: sqlite3.Connection, queries: list[str], most: int, ids: range) -> list[list[int]]:
    """Returns, for each FTS5 query, the newest ids that match."""
    (rows,) = db.execute(
        "SELECT json_group_array(json((SELECT json_group_array(rowid) FROM (SELECT rowid FROM words "
        "WHERE words MATCH value AND rowid >= ? AND rowid < ? ORDER BY rowid DESC LIMIT ?)))) FROM json_each(?)",
        (ids.start, ids.stop, most, orjson.dumps(queries).decode()),
    ).fetchone()
    found: list[list[int]] = orjson.loads(rows)
    return found
