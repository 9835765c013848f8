"""Sets facts for the bridge's own reasons."""

from collections.abc import Mapping
from typing import Any

from bridge.storage.schema import Facts
from bridge.storage.state import EVERYONE, State


def fact_entries(values: Mapping[str, Any], state: State) -> list[Facts]:
    """Returns the entries that set these shared facts, each of them hidden unless it is visible already."""
    facts, hidden = state.facts_for(EVERYONE)
    visible = {name: value for name, value in values.items() if name in facts and name not in hidden}
    others = {name: value for name, value in values.items() if name not in visible}
    return [Facts(kind="facts", values=each, hidden=each is others) for each in (visible, others) if each]
