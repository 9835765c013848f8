"""The bridge with a stopwatch on the way from `say` to the first word. Each turn adds a line to `laps.jsonl`."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

from bridge.cli import main
from bridge.features.memory import recall
from bridge.providers import sdk
from bridge.server.outbox import Outbox
from bridge.storage.journal import Journal

marks: list[tuple[str, float]] = []
"""Each names the stretch that ends at it."""


def mark(stretch: str | None) -> None:
    if marks and stretch:
        marks.append((stretch, perf_counter()))


def timed(function: Callable[..., Any], before: str | None, during: str | None) -> Callable[..., Any]:
    async def wrapper(*args: Any) -> Any:
        mark(before)
        result = await function(*args)
        mark(during)
        return result

    return wrapper


def first_ok(journal: Journal, request: str, look_up: Any = Journal.first_ok) -> Any:
    marks[:] = [("", perf_counter())]
    return timed(look_up, None, "request id")(journal, request)


def rank(*args: Any, rank: Any = recall.rank) -> Any:
    mark("on the way to the index")
    ranked = rank(*args)
    mark("recall's ranking")
    return ranked


def send(outbox: Outbox, frame: dict[str, Any], send: Any = Outbox.send) -> None:
    send(outbox, frame)
    if marks and frame["type"] == "bubble.delta":
        mark("rest of the flush, decoding, frames")
        with Path("laps.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps(marks) + "\n")
        marks.clear()


if __name__ == "__main__":
    Journal.first_ok, recall.rank, Outbox.send = first_ok, rank, send
    recall.Recall.find = timed(recall.Recall.find, "entries and prompt", None)
    sdk.Sdk._request = timed(sdk.Sdk._request, "entries and prompt", "the SDK and the stand-in")
    sys.exit(main())
