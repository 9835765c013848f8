"""Tells a scenario which waiting messages have arrived."""

from typing import Any

from bridge.testing.played import Played


async def observe(slot: object, contact: str, commits: list[list[dict[str, Any]]], played: Played) -> None:
    delivered = (entry for first, *others in commits if first["kind"] == "unscheduled" for entry in others)
    played.arrived = [entry.get("item", entry)["text"] for entry in delivered]
