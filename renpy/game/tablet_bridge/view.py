"""Rebuilds what the tablet shows from the bridge's frames."""

from __future__ import annotations

from .frames import Frame


class View:
    def __init__(self) -> None:
        self.welcome: Frame = {}
        self.welcomes = 0
        self.epoch: str | None = None
        self.seq = 0
        self.checkpoint = ""
        self.play: str | None = None
        self.unread: dict[str, int] = {}
        self.contacts: dict[str, Frame] = {}
        self.bubbles: dict[str, Frame] = {}
        self.turns: dict[str, Frame] = {}
        """The turns that have not ended. One that waits behind another has the player's `text`."""
        self.model_status: Frame = {}

    def apply(self, frame: Frame) -> None:
        kind = frame["type"]
        if frame.get("seq") is not None:
            self.seq = frame["seq"]
            if frame.get("checkpoint") is not None:
                self.checkpoint, self.unread = frame["checkpoint"], frame.get("unread") or {}
        if kind in ("welcome", "snapshot", "contacts"):
            self.contacts = {contact["id"]: contact for contact in frame["contacts"]}

        if kind == "welcome":
            self.welcome, self.model_status = frame, {}
            self.welcomes += 1
        elif kind == "model.status":
            self.model_status = frame
        elif kind == "snapshot":
            self.epoch, self.play = frame["epoch"], frame.get("play")
            self.bubbles = {bubble["id"]: bubble for bubble in frame["bubbles"]}
            self.turns = {turn["turn"]: turn for turn in frame["turns"]}
        elif kind == "turn.start":
            self.turns[frame["turn"]] = frame
        elif kind == "turn.end":
            self.turns.pop(frame["turn"], None)
        elif kind == "bubble.add" or (kind == "bubble.update" and frame["bubble"]["id"] in self.bubbles):
            self.bubbles[frame["bubble"]["id"]] = frame["bubble"]
        elif kind == "bubble.delta" and frame["bubble_id"] in self.bubbles:
            self.bubbles[frame["bubble_id"]] = _extended(self.bubbles[frame["bubble_id"]], frame["text"])
        elif kind == "bubble.remove":
            for bubble_id in frame["bubble_ids"]:
                self.bubbles.pop(bubble_id, None)

    def note_waiting(self, turn: str, say: Frame) -> None:
        """No frame tells of a message that waits behind a running turn, so its sender adds it once it has its `ok`."""
        running = any(each["contact"] == say["contact"] for each in self.turns.values())
        if running and turn not in self.turns and turn not in self.bubbles:
            self.turns[turn] = {"turn": turn, "request": say["id"], "contact": say["contact"], "text": say["text"]}


def _extended(bubble: Frame, text: str) -> Frame:
    """Returns a longer copy, because Ren'Py's screens take the same object to mean the same picture."""
    parts = bubble.get("parts")
    if parts and parts[-1]["type"] == "text":
        parts = [*parts[:-1], {**parts[-1], "text": parts[-1]["text"] + text}]
    elif parts:
        parts = [*parts, {"type": "text", "text": text}]
    return {**bubble, "text": bubble["text"] + text, "parts": parts}
