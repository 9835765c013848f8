"""Works out which cues listen to a message, and what they do to the facts. It is free of I/O."""

import hashlib
import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import orjson

from bridge.commands.conditions import lookup
from bridge.commands.rules import RuleContext
from bridge.config.section import Section
from bridge.features.cues import entries
from bridge.features.cues.config import LARGEST, Config, Cue
from bridge.storage.entries import message_of
from bridge.storage.schema import Say
from bridge.storage.state import EVERYONE, State

logger = logging.getLogger(__name__)

Deafness = Literal["other_thread", "spent", "unmet", "own_doing"]


def cues_by_key(config: Section) -> dict[str, Cue]:
    """A key follows from what a cue does. So a save holds no trace of its phrases, and it may be moved or reworded."""
    cues, seen = {}, Counter[str]()
    for cue in config.view(Config).cues:
        effect = orjson.dumps([cue.contact, cue.set, cue.add], option=orjson.OPT_SORT_KEYS)
        seen[digest := hashlib.sha256(effect).hexdigest()[:10]] += 1
        cues[f"{digest}-{seen[digest]}"] = cue
    return cues


def why_deaf(key: str, cue: Cue, said: Say, state: State) -> Deafness | None:
    """Returns why a cue does not listen to a message, or None if it does."""
    earlier = state.of(entries.State).of(message_of(said))
    if cue.contact not in (None, said["contact"]):
        return "other_thread"
    if key in earlier["cues"]:
        return "spent"
    if not rules_for(state, said["contact"], {}).holds(cue.when):
        return "unmet"
    # Otherwise each Retry would climb one step of a chain of cues.
    return None if rules_for(state, said["contact"], earlier["was"]).holds(cue.when) else "own_doing"


def rules_for(state: State, contact: str, shared: Mapping[str, Any]) -> RuleContext:
    """Returns what a `when` in this thread would be checked against, if these shared facts had these values."""
    facts = {**state.facts.get(EVERYONE, {}), **shared, **state.facts.get(contact, {})}
    return RuleContext(facts, set(), {}, {}, 0, state.game_time)


def changes(cues: Iterable[Cue], facts: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the new values of the facts that these cues change, in the order of the config."""
    values: dict[str, Any] = {}
    for cue in cues:
        values |= cue.set
        for name, amount in cue.add.items():
            old = lookup({**facts, **values}, name)
            if old is None or (type(old) in (int, float) and abs(old) < LARGEST):
                values[name] = round((old or 0) + amount, 9)  # Otherwise ten steps of 0.1 would fall short of 1.
            else:
                logger.warning("A cue cannot add to the fact %r, which is not a number. It is left as it is.", name)
    return values
