"""Writes files so that they survive a power cut, and names what goes wrong with a disk."""

import contextlib
import errno
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from bridge.errors import BridgeError
from bridge.storage.held_files import retry_if_held


def append(path: Path, data: bytes, *, flush: bool = True) -> None:
    """Appends all of the data or none. It opens the file each time, since a cloud sync may have replaced it."""
    descriptor = retry_if_held(
        os.open, path, os.O_APPEND | os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o666
    )
    written = 0
    try:
        while written < len(data):
            written += os.write(descriptor, data[written:])
        if flush:
            _flush(descriptor)
    except OSError:
        with contextlib.suppress(OSError):
            os.ftruncate(descriptor, os.fstat(descriptor).st_size - written)
        raise
    finally:
        os.close(descriptor)


def create(path: Path, data: bytes) -> None:
    """Makes or replaces a file by a rename, so that a crash cannot leave half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    (fresh := path.with_suffix(".new")).unlink(missing_ok=True)
    append(fresh, data)
    retry_if_held(fresh.replace, path)
    for folder in path.parents[:2] if sys.platform != "win32" else ():
        descriptor = os.open(folder, os.O_RDONLY)
        with contextlib.suppress(OSError):  # Some network file systems cannot flush a folder.
            os.fsync(descriptor)
        os.close(descriptor)


def _flush(descriptor: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        with contextlib.suppress(OSError):  # On macOS, fsync stops at the drive's cache.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


@contextlib.contextmanager
def faults(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        code = "disk_full" if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else "storage_failed"
        where = error.filename or path
        raise BridgeError(code, f"Cannot use {where}: {error.strerror or error}.", retry=True) from error
