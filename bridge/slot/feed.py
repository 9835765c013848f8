"""The numbered frames that every client of a slot gets, and the backlog from which one may resume."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Protocol

import orjson

from bridge.protocol.outgoing import Frame, Sequenced, Snapshot, Welcome
from bridge.protocol.shapes import Resume
from bridge.storage.entries import new_id
from bridge.storage.journal import Journal

_BACKLOG_BYTES = 256 << 10
_FRAME_BYTES = 128


class Peer(Protocol):
    """The sending side of one socket. Neither method waits."""

    def send(self, frame: Frame) -> None: ...

    def close(self, code: int, reason: str) -> None: ...


class Feed:
    """Numbers a frame when it is made, and sends it once the entries behind it are on disk."""

    def __init__(self, journal: Journal) -> None:
        self.epoch = ""
        self.seq = 0
        self._journal = journal
        self._peers: list[Peer] = []
        self._backlog: deque[Sequenced] = deque()
        self._backlog_bytes = 0
        self._forgotten = 0
        """The newest `seq` that the backlog no longer holds."""

    def emit(self, frame: Sequenced) -> None:
        self._journal.when_safe(partial(self._release, self._numbered(frame)))

    def interrupt(self, frame: Sequenced) -> None:
        """Sends a frame without waiting for the disk, in order to tell that the disk has failed."""
        self._release(self._numbered(frame))

    def tell(self, frame: Frame) -> None:
        """Sends a frame that has nothing to do with the log. It is not numbered, and never replayed."""
        for peer in self._peers:
            peer.send(frame)

    def renew(self, snapshot: Callable[[], Snapshot]) -> None:
        """Starts an epoch. It names the last load, so a client that missed one can be told even after a restart."""
        self.epoch = f"{self._journal.ledger.load}.{new_id()}"
        self.seq += 1
        self._journal.when_safe(partial(self._restart, snapshot()))

    def missed_load(self, resume: Resume) -> bool:
        load = self._journal.ledger.load
        return bool(load) and resume.epoch.rpartition(".")[0] != load

    def follow(self, peer: Peer, welcome: Welcome, snapshot: Snapshot, resume: Resume | None) -> None:
        """Adds a client. Call it through `Journal.when_safe`, with frames that were made at the time of that call."""
        if resume and resume.epoch == welcome["epoch"] and self._forgotten <= resume.seq <= snapshot["seq"]:
            frames: list[Frame] = [
                welcome | {"resumed": True},
                *(frame for frame in self._backlog if frame["seq"] > resume.seq),
            ]
        else:
            frames = [welcome, snapshot]
        for frame in frames:
            peer.send(frame)
        self._peers = [*self._peers, peer]

    def unfollow(self, peer: Peer) -> None:
        self._peers = [other for other in self._peers if other is not peer]

    def _numbered(self, frame: Sequenced) -> Sequenced:
        self.seq = frame["seq"] = self.seq + 1
        return frame

    def _release(self, frame: Sequenced) -> None:
        self.tell(frame)
        self._backlog.append(frame)
        self._backlog_bytes += _weight(frame)
        while self._backlog_bytes > _BACKLOG_BYTES:
            oldest = self._backlog.popleft()
            self._backlog_bytes -= _weight(oldest)
            self._forgotten = oldest["seq"]

    def _restart(self, snapshot: Snapshot) -> None:
        self._backlog.clear()
        self._backlog_bytes, self._forgotten = 0, snapshot["seq"]
        self.tell(snapshot)


def _weight(frame: Sequenced) -> int:
    return _FRAME_BYTES + len(frame["text"] if "text" in frame else orjson.dumps(frame))
