"""Searches texts that are held in memory and each stand alone, unlike the lines of a conversation."""

import asyncio
import contextlib
import logging
import re
import sqlite3
import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from bridge.retrieval.query import Query
from bridge.retrieval.ranking import Ranked, rank
from bridge.retrieval.retriever import Retriever
from bridge.storage import passages

if TYPE_CHECKING:
    from bridge.retrieval.vector_index import VectorIndex

log = logging.getLogger(__name__)

T = TypeVar("T")

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_")


class Document(NamedTuple):
    name: str
    """The `group` of its passage."""
    text: str
    reader: str = ""


def spaced(name: str) -> str:
    """`OpenDoor` and `open_door` become two words each."""
    return _WORD_START.sub(" ", name)


class Collection:
    def __init__(self, documents: Iterable[Document], vector_cache: Path | None = None) -> None:
        """Indexes the documents. It blocks."""
        self._db = db = sqlite3.connect(":memory:", check_same_thread=False)
        self._lock = threading.Lock()
        self._vectors: VectorIndex | None = None
        self._embedding = asyncio.Lock()
        db.executescript(passages.TABLES)
        writer = passages.Writer(db)
        for pos, (name, text, reader) in enumerate(documents, 1):
            writer.add(pos, 0, {"kind": "lore", "contact": reader, "group": name, "at": ""}, "lore", text)
        writer.flush()
        db.commit()
        readers = [reader for (reader,) in db.execute("SELECT contact FROM threads")]
        self._spans = {reader: passages.span(db, reader, 0, 1 << 62) for reader in readers}
        if vector_cache:
            # If this fails, the vectors are made again at each start.
            with contextlib.suppress(OSError, sqlite3.Error):
                vector_cache.parent.mkdir(parents=True, exist_ok=True)
                db.execute("ATTACH ? AS kept", (str(vector_cache),))
                db.execute(f"CREATE TABLE IF NOT EXISTS kept.{passages.VECTORS}")
                db.execute("DROP TABLE main.vectors")

    async def embed(self, retriever: Retriever) -> None:
        """Makes the vectors that are missing. A search meanwhile uses those that are ready."""
        self._vectors = self._vectors or retriever.vector_index(self._read)
        if self._vectors and not self._embedding.locked():
            try:
                async with self._embedding:
                    for reader in self._spans:
                        await self._vectors.catch_up(reader)
            except sqlite3.Error as error:
                log.warning("Some texts are found by their words alone, since their vectors cannot be kept: %s", error)

    def search(self, query: Query, tokens: int = 0, readers: Sequence[str] = ("",)) -> Ranked:
        """Returns the best of these readers' documents, enough of them to fill `tokens`. It blocks."""
        spans = [self._spans[reader] for reader in readers if reader in self._spans]
        alike = self._vectors.nearest(query.vector, spans) if self._vectors and query.vector is not None else {}
        with self._lock:
            return rank(self._db, query, spans, alike, tokens)

    async def _read(self, question: Callable[[sqlite3.Connection], T]) -> T:
        def ask() -> T:
            with self._lock:
                return question(self._db)

        return await asyncio.to_thread(ask)
