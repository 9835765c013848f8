"""What the game has done for Python commands whose own changes were never saved.

A crash, a save or an error can come between a command's `ctx.call` and its end. Its "paid" is then lost though the
coins were given, so its next run is told that those calls succeeded, and they are not made again. A
`final` result, such as the command's own refusal, ends that.
"""

from typing import Any, TypedDict

from bridge.storage.schema import Call, Result, Stage


class Part(TypedDict):
    of: str
    by: str
    """The latest run of the Python command to have made this call."""
    call: str
    name: str
    args: dict[str, Any]
    sent: bool
    value: Any


def applied(parts: list[Part], entry: Call | Stage | Result) -> list[Part]:
    call = entry["call"]
    if entry["kind"] == "call":
        if "part_of" not in entry:
            return parts
        of, by = entry["part_of"], entry["by"]
        new = Part(of=of, by=by, call=call, name=entry["name"], args=entry["args"], sent=False, value=None)
        return [*(part | {"by": by} if part["of"] == of else part for part in parts), new]
    if entry["kind"] == "stage":
        return [part | {"sent": True} if part["call"] == call and entry["stage"] == "game" else part for part in parts]
    over, done = entry["status"] == "ok" or "final" in entry, entry["status"] in ("ok", "unknown")
    left = (
        part for part in parts if (done and part["sent"] if part["call"] == call else not over or part["by"] != call)
    )
    return [part | {"value": entry.get("value")} if part["call"] == call else part for part in left]
