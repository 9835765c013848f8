"""Decides whether a turn makes another request, and what the model is then reminded of. Free of I/O."""

from bridge.prompt import notes
from bridge.prompt.exchange import calling_response, without_untrue_words
from bridge.storage.schema import InThread, TurnStatus, Verdict

_EMPTY_RETRIES = 2


def has_untrue_words(entries: list[InThread]) -> bool:
    """Returns whether a reply still shows words that came with a call which was then not carried out."""
    entries = without_untrue_words(entries)
    response = entries[calling_response(entries)]
    calls = {entry["call"] for entry in response if entry["kind"] == "call" and "by" not in entry}
    results = (entry for entry in entries if entry["kind"] == "result" and entry["call"] in calls)
    undone = any(
        "ran_with" in each or (each["status"] in ("failed", "refused") and each.get("code") != "looping")
        for each in results
    )
    return undone and any(entry["kind"] == "text" and not entry.get("reasoning") for entry in response)


class FollowUp:
    """Follows the responses of one turn."""

    def __init__(self, *, silent: bool) -> None:
        self.status: TurnStatus = "done"
        self.is_needed = False
        """Whether the model must hear the last response's results: tool calls, a failure or a value."""
        self._silent = silent
        self._has_words = self._has_calls = self._reminded = False
        self._new_calls = self._leaked = False
        self._empty = 0

    def add(
        self, results: list[Verdict], *, words: bool, tools: bool = False, leaked: bool = False, cut: bool = False
    ) -> None:
        """Takes what one more response brought. After one that was `cut` off, the model is asked for words at most."""
        if cut:
            self.status = "truncated"
        going = self.status == "done"
        news = any(result["status"] != "ok" or "value" in result or "ran_with" in result for result in results)
        self.is_needed, self._leaked = going and (tools or news), going and leaked
        self._new_calls = going and any(not result.get("repeat") for result in results)
        self._has_words |= words
        self._has_calls |= bool(results)
        self._empty += self.is_empty

    @property
    def is_empty(self) -> bool:
        return not (self._has_words or self._has_calls)

    @property
    def is_due(self) -> bool:
        """Whether an extra request is called for: to get words, or to answer a tool call that came as text."""
        if self.is_empty:
            return self.status == "done" and self._empty <= _EMPTY_RETRIES
        return self._leaked or not (self._has_words or self._silent or self._reminded)

    @property
    def fault(self) -> str:
        """The name of the guard that asks for the extra request."""
        return "no_answer" if self.is_empty else "leaked_call" if self._leaked else "no_words"

    @property
    def is_optional(self) -> bool:
        """Whether the turn can end well if its next request fails."""
        return not (self.is_needed or self.is_empty)

    def reminder(self, *, last: bool) -> str:
        """The note that ends the next request, which may be the `last` that the turn is allowed.

        The results of new calls are prompt enough, and leave the model free to make another call.
        """
        if self.is_empty:
            return notes.ASK_FOR_ANSWER
        if self._has_words or self._silent or (self._new_calls and not last):
            return ""
        self._reminded = True
        return notes.ASK_FOR_WORDS
