"""A SQLite copy of one log, which finds entries without reading the rest. It is only a cache.

Entries are numbered (`pos`) in the order they were written, so a parent's number is below its child's. A *chain* is a
run of entries each of which is the first child of the one before; it is named by the `pos` it starts at. A path is
then a few stretches of chains, and asking whether an entry is on it is one dictionary look-up. Each load may add a
stretch, so `earlier` gives, for a chain and a contact, the nearest stretch before it that holds that thread.
"""

import functools
import itertools
import pathlib
import sqlite3
import threading
from collections.abc import Iterable
from dataclasses import asdict

import orjson

from bridge.storage import passages
from bridge.storage.entries import ROOT
from bridge.storage.kinds import kind_of
from bridge.storage.ledger import Ledger
from bridge.storage.paths import Path, Rewind, Stretches, is_talk, taken_back_by
from bridge.storage.schema import Entry, Head, Node
from bridge.storage.terms import searchable

LAYOUT = 13
"""Raise this when the tables or `State` change: older caches are then rebuilt."""

IMPORTED = "\n"
"""Comes before the id of another slot's request in `acks`, since a request of this slot may have the same."""

_TABLES = f"""
BEGIN;
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE entries (
    pos INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, chain INTEGER, kind TEXT NOT NULL,
    contact TEXT, grp TEXT, provider TEXT, call TEXT, retries TEXT, body BLOB NOT NULL);
CREATE INDEX by_chain ON entries (chain, pos);
CREATE INDEX by_contact ON entries (contact, chain, pos) WHERE grp IS NOT NULL;
CREATE INDEX by_group ON entries (grp) WHERE grp IS NOT NULL;
CREATE INDEX by_call ON entries (call) WHERE call IS NOT NULL;
CREATE INDEX versions ON entries (retries) WHERE retries IS NOT NULL;
CREATE INDEX results ON entries (chain, pos) WHERE kind IN ('result', 'did');
CREATE TABLE chains (chain INTEGER PRIMARY KEY, from_chain INTEGER NOT NULL, from_pos INTEGER NOT NULL);
CREATE TABLE rewinds (pos INTEGER PRIMARY KEY, chain INTEGER NOT NULL, body BLOB NOT NULL);
CREATE TABLE earlier (chain INTEGER, contact TEXT, found INTEGER, PRIMARY KEY (chain, contact)) WITHOUT ROWID;
CREATE TABLE searchable (pos INTEGER PRIMARY KEY, folded TEXT NOT NULL);
CREATE TABLE lost (id TEXT PRIMARY KEY, pos INTEGER NOT NULL, chain INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE acks (request TEXT PRIMARY KEY, ok BLOB NOT NULL) WITHOUT ROWID;
CREATE TABLE states (pos INTEGER PRIMARY KEY, chain INTEGER NOT NULL, body BLOB NOT NULL);
CREATE TABLE withheld (grp TEXT, pos INTEGER, chain INTEGER, PRIMARY KEY (grp, pos)) WITHOUT ROWID;
{passages.TABLES}
PRAGMA user_version = {LAYOUT};
COMMIT;
"""

_EARLIER = """
WITH RECURSIVE known (name) AS (
    SELECT min(contact) FROM entries WHERE grp IS NOT NULL UNION ALL
    SELECT (SELECT min(contact) FROM entries WHERE grp IS NOT NULL AND contact > name) FROM known
    WHERE name IS NOT NULL)
INSERT INTO earlier SELECT ?1, name, coalesce(
    (SELECT chain FROM entries INDEXED BY by_contact
        WHERE grp IS NOT NULL AND contact = name AND chain = ?2 AND pos <= ?3),
    (SELECT found FROM earlier WHERE chain = ?2 AND contact = name))
FROM known WHERE name IS NOT NULL"""
"""Fills `earlier` for a new chain, given the chain and the `pos` that it forks from."""

_COLUMNS = ("contact", "group", "provider", "call", "retries")

Place = tuple[int, int]
"""An entry's `pos` and chain; (0, 0) is the root."""


_copying = threading.Lock()


@functools.cache
def _blank() -> sqlite3.Connection:
    """Returns an empty index to copy. That is quicker than making the tables, which counts when many slots open at
    once.
    """
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.executescript(_TABLES)
    return db


class Index:
    def __init__(self, path: pathlib.Path | None) -> None:
        """Raises `sqlite3.Error` if the file is not a cache of this layout."""
        self.db = sqlite3.connect(path or ":memory:", check_same_thread=False)
        try:
            if path is None:
                with _copying:
                    _blank().backup(self.db)
            self.db.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = NORMAL; PRAGMA journal_mode = WAL;"
                "PRAGMA cache_size = -1024;"  # This is in KiB for each open slot. The system caches the file as well.
            )
            if self.db.execute("PRAGMA user_version").fetchone()[0] != LAYOUT:
                self.db.executescript(_TABLES)
            meta = dict(self.db.execute("SELECT key, value FROM meta"))
            self.count: int = self.db.execute("SELECT coalesce(max(pos), 0) FROM entries").fetchone()[0]
        except sqlite3.Error:
            self.db.close()
            raise
        self.mark: str | None = meta.get("mark")
        self.ledger = Ledger(**orjson.loads(meta.get("ledger", "{}")))
        self.damage: list[str] = orjson.loads(meta.get("damage", "[]"))
        self.renamed: object = orjson.loads(meta.get("renamed", "{}"))
        """The renames that have been applied to its entries."""
        self._newest: tuple[str, Place] | None = None
        self._last_path = Path({}, [], set())
        self._passages = passages.Writer(self.db)

    def add(self, lines: Iterable[tuple[Entry, bytes]]) -> None:
        for entry, body in lines:
            self._add(entry, body)
        self._passages.flush()

    def commit(self, mark: str) -> None:
        self.note(mark)
        self.db.commit()

    def note(self, mark: str) -> None:
        """Records how much of the log the index holds, so that any later commit leaves a consistent cache."""
        self.mark = mark
        meta = {"mark": mark, "ledger": orjson.dumps(asdict(self.ledger)), "damage": orjson.dumps(self.damage)}
        meta["renamed"] = orjson.dumps(self.renamed)
        self.db.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", meta.items())

    def place(self, entry_id: str) -> Place | None:
        """Returns an entry's position and chain. For an entry whose line was damaged, it returns its parent's."""
        if entry_id == ROOT:
            return 0, 0
        found: Place | None = self.db.execute(
            "SELECT pos, chain FROM entries WHERE id = ?1 AND chain IS NOT NULL "
            "UNION ALL SELECT pos, chain FROM lost WHERE id = ?1",
            (entry_id,),
        ).fetchone()
        return found

    def position(self, entry_id: str) -> int:
        """Returns an entry's `pos`, or 0 if it is not in the tree."""
        return (self.place(entry_id) or (0, 0))[0]

    def lose(self, entry_id: str, parent: str) -> None:
        """Lets the parent of a damaged entry stand in for it."""
        if place := self.place(parent):
            self.db.execute("INSERT OR IGNORE INTO lost VALUES (?, ?, ?)", (entry_id, *place))

    def id_at(self, pos: int) -> str:
        found = self.db.execute("SELECT id FROM entries WHERE pos = ?", (pos,)).fetchone()
        return found[0] if found else ROOT

    def path(self, entry_id: str) -> Path:
        last, stretches = self._last_path, self.stretches(entry_id)
        rows = self.db.execute("SELECT pos, chain, body FROM rewinds ORDER BY pos DESC")
        rewinds = (Rewind(*orjson.loads(body)) for pos, chain, body in rows if pos <= stretches.get(chain, 0))
        if (newest := list(itertools.islice(rewinds, 1))) != last.rewinds[:1]:
            newest += rewinds
            last = Path(stretches, newest, taken_back_by(newest))
        self._last_path = last._replace(stretches=stretches)
        return self._last_path

    def rewind(self, stretches: Stretches, contact: str, to: int, pos: int = 0) -> Rewind:
        """Returns what a `fork` at the end of a path skips. Without `pos`, it is one that is yet to be written."""
        query = "SELECT pos, grp, body FROM entries WHERE chain = ? AND pos > ? AND pos <= ? AND +contact = ?"
        later = ((chain, to, last, contact) for chain, last in stretches.items() if last > to)
        rows = [row for stretch in later for row in self.db.execute(query, stretch)]
        groups = {group for _, group, _ in rows}
        skipped = [at for at, _, body in rows if is_talk(orjson.loads(body), groups)]
        return Rewind(pos or self.count + 1, contact, to, skipped)

    def stretches(self, entry_id: str) -> Stretches:
        pos, chain = self.place(entry_id) or (0, 0)
        rows = self.db.execute(
            "WITH RECURSIVE up (chain, pos) AS (VALUES (?, ?) UNION ALL "
            "SELECT from_chain, from_pos FROM chains JOIN up USING (chain)) SELECT * FROM up WHERE chain",
            (chain, pos),
        )
        found: Stretches = {}
        known = self._last_path.stretches
        for chain, last in rows:
            found[chain] = last
            if chain in known:  # From here to the root the two are the same.
                found.update(itertools.islice(known.items(), list(known).index(chain) + 1, None))
                break
        return found

    def _add(self, entry: Entry, body: bytes) -> None:
        pos, kind = self.count + 1, entry["kind"]
        chain, fork = self._chain_for(entry, pos) if "parent" in entry else (None, None)
        # Only fields that the kind's schema has checked may be trusted to be text.
        checked = getattr(kind_of(entry).shape, "__annotations__", ())
        columns = {key: entry.get(key) if key in checked else None for key in _COLUMNS}
        row = (pos, entry["id"], chain, kind, *columns.values(), body)
        if not self.db.execute("INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row).rowcount:
            return  # The line is a duplicate, from a merge of two copies of the log.
        self.count = pos
        if chain:
            self._newest = entry["id"], (pos, chain)
        if fork:
            self.db.execute("INSERT INTO chains VALUES (?, ?, ?)", (chain, fork[1], fork[0]))
            self.db.execute(_EARLIER, (chain, fork[1], fork[0]))
        if "ack" in entry:
            for request in (entry["ack"]["id"], *(entry.get("also", ()) if entry["kind"] == "ack" else ())):
                ok = orjson.dumps({**entry["ack"], "id": request})
                self.db.execute("INSERT OR IGNORE INTO acks VALUES (?, ?)", (request, ok))
        if chain and "sent_as" in entry:
            ok = orjson.dumps({"checkpoint": entry["id"]})
            self.db.execute("INSERT OR IGNORE INTO acks VALUES (?, ?)", (IMPORTED + entry["sent_as"], ok))
        if chain and columns["group"] is not None and "group" in entry:
            self._remember(entry, pos, chain)
        if entry["kind"] == "fork" and "to" in entry and (to := self.place(entry["to"])):
            rewind = self.rewind(self.stretches(entry["id"]), entry["contact"], to[0], pos)
            self.db.execute("INSERT INTO rewinds VALUES (?, ?, ?)", (pos, chain, orjson.dumps(list(rewind))))
        if entry["kind"] == "head":
            place = self.place(entry["to"])
            # If the target was the damaged last entry of a batch, the head moves to the entry before it.
            entry = entry | {"to": self.id_at(place[0]) if place else self._fallback(entry)}
        self.ledger.apply(entry)

    def _remember(self, entry: Entry, pos: int, chain: int) -> None:
        match entry["kind"]:
            case "event" | "end" if not entry.get("once"):
                text = entry["text"]
            case "say" | "post":
                text = passages.post_text(entry)
            case "result" | "did":
                rows = self.db.execute("SELECT body FROM entries WHERE call = ? AND kind = 'call'", (entry["call"],))
                call = orjson.loads(next(rows, [b"null"])[0])
                if card := passages.card_text(entry, call):
                    self._make_searchable(pos, card)
                    self._passages.add(
                        pos, chain, {**entry, "contact": passages.cards_of(entry["contact"])}, "card", card
                    )
                text = passages.result_text(entry, call)
                # The other members of a group are not told a result, so it joins the speaker's own memories.
                entry = entry | {"contact": entry.get("speaker", entry["contact"])}
            case _:
                return
        if text:
            role = entry["role"] if entry["kind"] == "post" else passages.ROLES[entry["kind"]]
            self._passages.add(pos, chain, entry, role, text)
            if entry["kind"] in ("say", "post", "end"):
                self._make_searchable(pos, text)
        for group in entry.get("withheld", ()) if entry["kind"] == "end" else ():
            self.db.execute("INSERT OR IGNORE INTO withheld VALUES (?, ?, ?)", (group, pos, chain))

    def _make_searchable(self, pos: int, text: str) -> None:
        self.db.execute("INSERT INTO searchable VALUES (?, ?)", (pos, searchable(text)))

    def _fallback(self, move: Head) -> str:
        return self._newest[0] if self._newest and move["reason"] == "branch" else self.ledger.head

    def _chain_for(self, entry: Node, pos: int) -> tuple[int, Place | None]:
        """Returns the entry's chain, and the place that it forks from if the chain is new."""
        if self._newest and self._newest[0] == entry["parent"]:
            return self._newest[1][1], None
        parent = self.place(entry["parent"])
        if parent is None:
            parent = self.place(entry["grand"]) or self.place(self.ledger.head) or (0, 0)
            self.db.execute("INSERT INTO lost VALUES (?, ?, ?)", (entry["parent"], *parent))
        tip = self.db.execute("SELECT max(pos) FROM entries WHERE chain = ?", (parent[1],)).fetchone()[0]
        return (parent[1], None) if tip == parent[0] else (pos, parent)
