"""Picks the back end that the config names."""

from pathlib import Path

from bridge.config.model import Config
from bridge.errors import BridgeError
from bridge.storage.backend import SharedStore, Store
from bridge.storage.files import FileStore
from bridge.storage.meters import FileMeters, Meters
from bridge.storage.renames import renames_in


def open_store(config: Config, data_dir: Path) -> Store:
    renamed, url = renames_in(config), (config.storage.url or "").strip()
    store = _postgres(url) if url else FileStore(data_dir)
    store.renamed = renamed
    return store


def _postgres(url: str) -> Store:
    scheme, _, rest = url.partition("://")
    if scheme.lower() not in ("postgresql", "postgres") or "://" not in url:
        raise BridgeError("bad_config", "storage.url should start with postgresql://. Leave it out to use files.")
    try:
        from bridge.storage.postgres import PostgresStore
    except ImportError as error:
        raise BridgeError(
            "missing_extra", f"storage.url needs psycopg ({error}). Install the bridge with its `postgres` extra."
        ) from None
    return PostgresStore(f"postgresql://{rest}")


def open_meters(store: Store, data_dir: Path) -> Meters:
    return store.meters() if isinstance(store, SharedStore) else FileMeters(data_dir / "spending.sqlite")
