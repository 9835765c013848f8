"""Adds messages to their threads, or queues them in the log, so that a save holds them and a crash cannot lose them."""

from bridge.errors import BridgeError
from bridge.slot.log import SlotLog
from bridge.storage.schema import Item, Queued

_MOST_WAITING = 1024
"""This also counts the events and posts that start no turn."""


def enqueue(log: SlotLog, item: Item) -> str:
    """Commits the item, as waiting if its queue is busy, and returns its group. The scheduler starts what is due."""
    entry = placed(log, item)
    if entry is not item:
        check_room(log, item)
    log.commit(entry)
    return item["group"]


def placed(log: SlotLog, item: Item) -> Item | Queued:
    """Returns the entry that adds the item to its thread, or to its queue if that is busy."""
    if item["contact"] not in {*log.state.turns, *(other["contact"] for other in log.state.waiting)}:
        return item
    queued = Queued(kind="queued", item=item)
    return queued | {"game_time": item["game_time"]} if "game_time" in item else queued


def check_room(log: SlotLog, item: Item) -> None:
    waiting, most = log.state.waiting, log.runtime.config.limits.waiting_turns
    if "request" in item and sum("request" in other for other in waiting) >= most:
        raise BridgeError("queue_full", f"{most} turns are waiting already (limits.waiting_turns).", retry=True)
    if len(waiting) >= _MOST_WAITING and item["kind"] != "did":
        raise BridgeError("queue_full", f"{_MOST_WAITING} events and posts are waiting already.", retry=True)
