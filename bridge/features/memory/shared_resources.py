"""The lore and the embedding model, which the memories of all slots share."""

import asyncio
import contextlib
import importlib.util
import logging
import os
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, TypeVar

from bridge.errors import BridgeError
from bridge.features.memory.config import Config, MemoryConfig
from bridge.features.memory.lore import Lore
from bridge.features.memory.ranking import Ranked, rank
from bridge.packs.invoke import invoke
from bridge.protocol import DEFAULT_CONTACT
from bridge.slot.runtime import Runtime
from bridge.storage import passages
from bridge.storage.query_terms import QueryTerms, gist

if TYPE_CHECKING:
    from bridge.features.memory.encoder import Encoder, Floats
    from bridge.features.memory.vector_index import Read, VectorIndex

log = logging.getLogger(__name__)

T = TypeVar("T")

EXTRA = ("numpy", "sentencepiece", "tokenizers", "huggingface_hub")


def settings(runtime: Runtime) -> MemoryConfig:
    return runtime.config.view(Config).memory


class SharedResources:
    def __init__(self, runtime: Runtime) -> None:
        """Raises `bad_config` for the faults that are quick to find. `warm` does the slow part of loading."""
        config, contacts = settings(runtime), [DEFAULT_CONTACT, *runtime.config.contacts]
        if config.embeddings and not all(map(importlib.util.find_spec, EXTRA)):
            raise BridgeError("bad_config", 'memory.embeddings needs the extra: pip install ".[embeddings]".')
        if config.embeddings and (folder := config.embedding_folder) and not (folder / "model.safetensors").is_file():
            raise BridgeError("bad_config", f"memory.embedding_folder: {folder} holds no model.safetensors.")
        self.lore = Lore(config.lore, config.recall_tokens) if config.lore else None
        for warning in self.lore.warnings if self.lore else ():
            log.warning("memory.lore: %s", warning)
        if self.lore and (unread_folders := self.lore.unread_folders(contacts)):
            log.warning(
                "memory.lore: only a contact of the same id reads %s, and the config has none. "
                "Lore for everyone goes into the subfolder shared.",
                ", ".join(unread_folders),
            )
        self.warmed = asyncio.Event()
        self._config = config
        self._store = runtime.store
        self._db: sqlite3.Connection | None = None
        self._encoder: Encoder | None = None
        self._lore_vectors: VectorIndex | None = None
        # Threads start with their first job. There are two, so that a player's question never waits behind embedding.
        self._reader = ThreadPoolExecutor(1, thread_name_prefix="lore")
        self._backlog = ThreadPoolExecutor(1, thread_name_prefix="embedding")

    async def warm(self) -> None:
        if self.lore:
            await self._read(lambda db: None)
        if self._config.embeddings:
            await invoke(self._load)  # In its daemon thread, a download cannot keep the bridge from stopping.
        if self.lore and (vectors := self.vector_index(self._read)):
            self._lore_vectors = vectors
            try:
                for reader in self.lore.threads:
                    await vectors.catch_up(reader)
            except sqlite3.Error as error:
                log.warning("Some lore is recalled by its words alone, since its vectors cannot be kept: %s", error)
        self.warmed.set()

    def vector_index(self, read: "Read") -> "VectorIndex | None":
        """Returns a new vector index, or None until the model is loaded, since no turn may wait for a download."""
        if self._encoder is None:
            return None
        from bridge.features.memory.vector_index import VectorIndex

        return VectorIndex(self._encoder, read, self._backlog)

    async def encode(self, text: str) -> "Floats | None":
        if self._encoder is None:
            return None
        vector: Floats = (await asyncio.to_thread(self._encoder.encode, [gist(text)]))[0]
        return vector

    def has_lore(self, contact: str) -> bool:
        return bool(self.lore and self.lore.readers(contact))

    async def find(self, contact: str, terms: QueryTerms, asked: "Floats | None") -> Ranked:
        readers = self.lore.readers(contact) if self.lore else []

        def search(db: sqlite3.Connection) -> Ranked:
            spans = [ids for reader in readers if (ids := passages.span(db, reader, 0, 1 << 62))]
            alike = self._lore_vectors.nearest(asked, spans) if self._lore_vectors and asked is not None else {}
            return rank(db, terms, spans, list, alike, self._config.recall_tokens)

        return await self._read(search) if readers else Ranked()

    async def _read(self, question: Callable[[sqlite3.Connection], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._reader, lambda: question(self._index()))

    def _index(self) -> sqlite3.Connection:
        assert self.lore
        if self._db is None:
            self._db = db = self.lore.index()
            cache = self._store.cache_path("lore") if self._config.embeddings else None
            if cache:
                # If this fails, the vectors are made again at each start.
                with contextlib.suppress(OSError, sqlite3.Error):
                    cache.parent.mkdir(parents=True, exist_ok=True)
                    db.execute("ATTACH ? AS kept", (str(cache.with_name("lore.vectors")),))
                    db.execute(f"CREATE TABLE IF NOT EXISTS kept.{passages.VECTORS}")
                    db.execute("DROP TABLE main.vectors")
        return self._db

    def _load(self) -> None:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The other cores are left to the game.
        folder, model = self._config.embedding_folder, self._config.embedding_model
        try:
            from bridge.features.memory.encoder import Encoder, from_hub

            encoder = Encoder(folder or from_hub(model))
            encoder.encode(["ready"])
            self._encoder = encoder
        except Exception as error:  # The hub, the tokenizer and NumPy each raise their own errors.
            cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).strip().split("\n")[0]
            name = folder or model
            log.error("Recall goes by words alone, since the embedding model %s did not load: %s", name, cause)
