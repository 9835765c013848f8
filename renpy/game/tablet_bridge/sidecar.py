"""Starts the bridge beside the game, starts it again if it dies, and ends it."""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

from .frames import new_id

STOP_S = 3.0
_SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")
_PROGRAM = "tablet-bridge.exe" if _SYSTEM == "windows" else "tablet-bridge"


class Sidecar:
    def __init__(self, folder: str, data_folder: str) -> None:
        self._folder, self._data_folder = Path(folder), Path(data_folder)
        self._token = new_id()
        self._url = ""
        self._lock = threading.Lock()
        self._stopped = False
        self.process: subprocess.Popen[bytes] | None = None

    def locate(self) -> tuple[str, str]:
        """Returns the address and the token, once the bridge listens. Raises `OSError` if it cannot start."""
        with self._lock:
            if self._stopped:
                raise OSError("The game is ending.")
            if self.process and self.process.poll() is None and self._url:
                return self._url, self._token
            self._end()
            self._url = ""
            process = self.process = self._start()
        assert process.stdout
        word, _, url = process.stdout.readline().decode(errors="replace").strip().partition(" ")
        if word != "listening":
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(STOP_S)
            last_words = self._log_path.read_text(encoding="utf-8", errors="replace").strip()[-500:]
            raise OSError(f"The bridge did not start: {last_words}")
        self._url = url
        return url, self._token

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            self._end()

    @property
    def _log_path(self) -> Path:
        return self._data_folder / "bridge.log"

    def _start(self) -> subprocess.Popen[bytes]:
        config = self._folder / "bridge.toml"
        if not config.is_file():
            raise OSError(f"There is no {config}. Write one, or set tablet.url.")
        # With the game's process id, the bridge also ends when the game is killed.
        command = [self._program(), "serve", "--port", "0", "--parent-pid", str(os.getpid())]
        command += ["--config", str(config), "--data-dir", str(self._data_folder)]
        # PYTHONHOME would send an installed bridge to Ren'Py's own Python library.
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONHOME"}
        self._data_folder.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(OSError):  # The log of a bridge that crashed is kept for one more start.
            self._log_path.replace(self._log_path.with_suffix(".old.log"))
        with self._log_path.open("wb") as log_file:
            return subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log_file,
                env={**environment, "BRIDGE_TOKEN": self._token},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    def _program(self) -> str:
        built = self._folder / _SYSTEM / _PROGRAM
        if built.is_file():
            if not os.access(built, os.X_OK):  # Some unpackers drop the execute bit.
                built.chmod(built.stat().st_mode | 0o111)
            return str(built)
        if installed := shutil.which("tablet-bridge"):
            return installed
        raise OSError(f"There is no {built}, and no tablet-bridge on the PATH.")

    def _end(self) -> None:
        if process := self.process:
            process.terminate()
            try:
                process.wait(STOP_S)
            except subprocess.TimeoutExpired:
                process.kill()
