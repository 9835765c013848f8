"""Wraps ink's runtime, bink. One runner belongs to one thread."""

from typing import Any

import orjson

Values = dict[str, Any]


class Runner:
    def __init__(self, story: str) -> None:
        from bink.story import Story

        self.story = Story(story)
        self.errors: list[str] = []
        self.call: tuple[str, list[Any]] | None = None
        """The first call that has no answer."""
        self.at_call: Values = {}
        self.is_midway = False
        self._is_bound = False
        self._variables: list[str] = []
        self.answers: list[tuple[list[Any], Values]] = []
        """Those that have not been asked for yet, each with the facts that follow it."""
        self.story.set_error_handler(lambda message, is_error: self.errors.append(message) if is_error else None)

    def begin(self, state: Values, inputs: Values, externals: list[str], variables: list[str]) -> None:
        for name in () if self._is_bound else externals:
            self.story.bind_external_function(name, self._external)
        self._is_bound, self._variables = True, variables
        self.story.load_state(orjson.dumps(state).decode())
        self._write(inputs)

    def read(self, names: list[str]) -> Values:
        values = {}
        for name in names:
            try:
                values[name] = _plain(self.story.get_variable(name))
            except TypeError:  # It holds a divert.
                continue
        return values

    def _write(self, values: Values) -> None:
        for name, value in values.items():
            self.story.set_variable(name, _inky(value))

    def _external(self, name: str, *given: Any) -> Any:
        args = list(map(_plain, given))
        # The arguments are not compared, or a patch that mends one would run the command again.
        answer = next((each for each in self.answers if each[0][0] == name), None)
        if answer is None or self.call:
            if not self.call:
                self.call, self.at_call = (name, args), self.read(self._variables)
            return True  # The rest of this run is thrown away.
        self.answers.remove(answer)
        self._write(answer[1])
        return _inky(answer[0][2])


def _plain(value: Any) -> Any:
    """Returns an ink value as JSON. A list becomes the names of its items."""
    if isinstance(value, float):
        return float(f"{value:.7g}") if abs(value) < float("inf") else 0  # ink's numbers have 32 bits.
    if isinstance(value, bool | int | str):
        return value
    return [name.rpartition(".")[2] for name, _ in sorted(value.items, key=lambda item: item[1])]


def _inky(value: Any) -> bool | int | float | str:
    if type(value) is int and not -(2**31) <= value < 2**31:
        return float(value)
    return value if isinstance(value, bool | int | float | str) else orjson.dumps(value).decode()
