"""Finds the passages nearest in meaning to a message. Vectors are made in the background and cached by their text."""

import asyncio
import hashlib
import sqlite3
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np

from bridge.retrieval.encoder import Encoder, Floats
from bridge.storage import passages

Read = Callable[[Callable[[sqlite3.Connection], Any]], Awaitable[Any]]
"""Runs a question on the thread that owns the database."""

MOST_PASSAGES = 30_000
"""Only this many of a thread's newest passages get vectors, to bound time and memory. Older ones match by words."""

_BLOCK = 256
_BATCH = 16
_MOST_RECENT = 4096
_CANDIDATES = 512
_NEAREST = 96
_NEIGHBOURS = 10
_CROWDED = 0.75
_ORDINARY = 0.5
"""A similarity must be this many standard deviations above the mean before it counts."""


class VectorIndex:
    def __init__(self, encoder: Encoder, read: Read, worker: Executor, recent: dict[bytes, bytes]) -> None:
        """`recent` has the vectors that any index made last, since a list of commands often changes only a little."""
        self._encoder = encoder
        self._model = hashlib.blake2b(encoder.name.encode(errors="replace")).digest()
        self._read = read
        self._recent = recent
        self._worker = worker
        self._db: sqlite3.Connection | None = None
        self._blocks: dict[int, Floats] = {}
        """Blocks of vectors, by the passage id of their first row."""

    async def catch_up(self, thread: str) -> None:
        """Embeds a thread's missing passages, newest first. A search meanwhile uses the vectors that are ready."""
        db, ids = await self._read(lambda db: (db, passages.span(db, thread, 0, 1 << 62)))
        if db is not self._db:  # A rebuilt index may number its passages differently.
            self._db, self._blocks = db, {}
        blocks, starts = self._blocks, ids[::_BLOCK]
        for start in starts[: -MOST_PASSAGES // _BLOCK]:
            blocks.pop(start, None)
        for start in reversed(starts[-MOST_PASSAGES // _BLOCK :]):
            known = [blocks[start]] if start in blocks else []
            if missing := range(start + sum(map(len, known)), min(start + _BLOCK, ids.stop)):
                if (vectors := await self._vectors(db, missing)) is None:
                    return
                blocks[start] = np.concatenate([*known, vectors])

    def nearest(self, asked: Floats, spans: list[range]) -> dict[int, float]:
        """Returns, for the nearest passages, how far each stands out from the rest. It blocks."""
        places, similarities = [], []
        blocks = self._blocks.copy()
        for start, block in blocks.items():
            for span in spans:
                if (low := max(start, span.start)) < (high := min(start + len(block), span.stop)):
                    rows = np.arange(low - start, high - start)
                    places.append(np.column_stack([np.full_like(rows, start), rows]))
                    similarities.append(block[low - start : high - start] @ asked)
        if not places:
            return {}
        where, scores = np.concatenate(places), np.concatenate(similarities)
        # A line said a hundred times must not take every place. Its first and last stay, as one may be off the path.
        levels = -scores.round(5)
        first, last = (np.unique(each, return_index=True)[1][:_CANDIDATES] for each in (levels, levels[::-1]))
        crowding = _crowding(np.stack([blocks[start][row] for start, row in where[first].tolist()]))
        leads = (scores[first] - _CROWDED * crowding - scores.mean()) / (scores.std() + 1e-6) - _ORDINARY
        best = [each for each in np.argsort(-leads)[:_NEAREST] if leads[each] > 0]
        return {int(where[at].sum()): float(leads[each]) for each in best for at in (first[each], -1 - last[each])}

    async def _vectors(self, db: sqlite3.Connection, ids: range) -> Floats | None:
        """Returns the vectors of these passages, or None if the database has been replaced meanwhile."""
        found = await self._read(partial(self._look_up, db, ids))
        if found is None:
            return None
        keys, texts, cached = found
        new = [key for key in texts if key not in cached]
        cached |= {key: self._recent[key] for key in new if key in self._recent}
        unknown = [key for key in new if key not in cached]
        for start in range(0, len(unknown), _BATCH):
            batch = unknown[start : start + _BATCH]
            work = partial(self._encoder.encode, [texts[key] for key in batch])
            vectors = await asyncio.get_running_loop().run_in_executor(self._worker, work)
            cached.update(zip(batch, (vector.astype("<f2").tobytes() for vector in vectors), strict=True))
            if len(self._recent) > _MOST_RECENT:
                self._recent.clear()
            self._recent.update((key, cached[key]) for key in batch)
        if new:
            await self._read(partial(_keep, db, [(key, cached[key]) for key in new]))
        return np.frombuffer(b"".join(cached[key] for key in keys), "<f2").reshape(len(keys), -1).astype(np.float32)

    def _look_up(
        self, expected: sqlite3.Connection, ids: range, db: sqlite3.Connection
    ) -> tuple[list[bytes], dict[bytes, str], dict[bytes, bytes]] | None:
        if db is not expected:
            return None
        texts = [passage.text for passage in sorted(passages.fetch(db, ids))]
        keys = [hashlib.blake2b(text.encode(), digest_size=16, key=self._model).digest() for text in texts]
        cached = db.execute(f"SELECT key, vector FROM vectors WHERE key IN ({', '.join('?' * len(keys))})", keys)
        return keys, dict(zip(keys, texts, strict=True)), dict(cached)


def _crowding(vectors: Floats) -> Floats:
    """Returns how much closer than usual each vector is to its neighbours.

    This marks small talk, which is near any question and also near other small talk.
    """
    if len(vectors) < 4 * _NEIGHBOURS:  # There are too few to measure, or to crowd anything out.
        return np.zeros(len(vectors), np.float32)
    between = vectors @ vectors.T
    np.fill_diagonal(between, 0)
    near: Floats = np.partition(between, -_NEIGHBOURS, axis=1)[:, -_NEIGHBOURS:].mean(axis=1)
    near -= near.mean()
    return near


def _keep(expected: sqlite3.Connection, rows: list[tuple[bytes, bytes]], db: sqlite3.Connection) -> None:
    if db is expected:  # Otherwise the slot may have been deleted, and nothing of it may be written again.
        db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        db.commit()
