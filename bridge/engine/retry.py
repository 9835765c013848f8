"""Answers a player's message again, and steps between the versions that this makes."""

from collections.abc import Iterable, Sequence
from functools import partial

from bridge.commands.effects import Effect, Effects
from bridge.engine.feature import Feature
from bridge.engine.scheduler import Scheduler
from bridge.errors import BridgeError
from bridge.slot.branches import commit_switch, plan_switch
from bridge.slot.log import SlotLog
from bridge.storage import queries
from bridge.storage.entries import ROOT, calls_in, extended, group_of, new_id, pick, turn_of
from bridge.storage.index import Index
from bridge.storage.paths import Path
from bridge.storage.schema import Say
from bridge.storage.state import Family

_MOST_FAMILIES = 16
_MOST_VERSIONS = 20


async def find_message(log: SlotLog, bubble: str | None, contact: str | None = None) -> Say:
    """Returns the player's message behind a bubble, or else the last one."""
    head = log.journal.head

    def find(index: Index) -> Say:
        path = index.path(head)
        last = next(queries.backward(index, path, contact, ("say",)), None) if bubble is None else None
        group = last["group"] if last else turn_of(group_of(bubble or ""))
        said = next((entry for entry in queries.grouped(index, path, [group]) if entry["kind"] == "say"), None)
        if said is None:
            raise BridgeError("unknown_bubble", "There is no such player bubble to answer again.")
        return said | {"parent": index.id_at(index.position(said["parent"]))}

    return await log.journal.read(find)


async def retry(
    log: SlotLog, scheduler: Scheduler, features: Sequence[Feature], said: Say, text: str, request: str
) -> str:
    """Returns the id of the new turn."""
    contact, group = said["contact"], new_id()
    scheduler.cancel_queue(contact)
    families = log.state.families.get(contact, [])
    family = _family_of(families, said["group"]) or [{"group": said["group"], "tip": ROOT}]
    first = said.get("retries", family[0]["group"])
    again = Say(kind="say", contact=contact, group=group, text=text, request=request)
    again |= {"retries": first, "replaces": said["group"]}
    again = extended(again, pick(said, "to", "attachment"))
    effects = await log.journal.read(partial(_effects, head=log.journal.head, again=again, family=family))
    switch = await plan_switch(log, contact, said["parent"], scheduler.cancel_queue)
    entries = [entry for feature in features for entry in feature.retrying(said, again)]
    grown: Family = [*_left_at(family, said["group"], log.journal.head), {"group": group, "tip": ROOT}]
    others = (each for each in families if each is not family)
    commit_switch(log, switch, [*others, grown[-_MOST_VERSIONS:]][-_MOST_FAMILIES:])
    log.commit(*entries, again)
    scheduler.expect_retry(group, effects)
    return group


async def step_to_version(log: SlotLog, scheduler: Scheduler, said: Say, to: int) -> None:
    contact, families = said["contact"], log.state.families.get(said["contact"], [])
    family = _family_of(families, said["group"])
    if to >= max(len(family), 1):
        raise BridgeError("unknown_branch", f"That bubble has {max(len(family), 1)} version(s), counted from 0.")
    if family and family[to]["group"] != said["group"]:
        switch = await plan_switch(log, contact, family[to]["tip"], scheduler.cancel_queue)
        left = _left_at(family, said["group"], log.journal.head)
        commit_switch(log, switch, [left if each is family else each for each in families])


def same_words(one: str, other: str) -> bool:
    return one.split() == other.split()


def _family_of(families: list[Family], group: str) -> Family:
    return next((family for family in families if any(version["group"] == group for version in family)), [])


def _left_at(family: Family, group: str, tip: str) -> Family:
    """Returns the family, noting the entry at which one of its versions is being left."""
    return [version | {"tip": tip} if version["group"] == group else version for version in family]


def _effects(index: Index, head: str, again: Say, family: Family) -> Effects:
    """Returns what has run for the words of a new version, and for those that the edit which brought them replaced."""
    path, says = index.path(head), [*queries.versions(index, again["retries"], (v["group"] for v in family)), again]
    places = {say["group"]: at for at, say in enumerate(says)}

    def since_edit(at: int) -> tuple[list[Effect], int]:
        """Returns the effects of one version's words since an edit brought them, and the version that was edited."""
        words = says[at]["text"]
        while at >= 0 and same_words(says[at]["text"], words):
            # A version that does not say which it replaces follows the last with its words, or else the one before.
            alike = max((each for each in range(at) if same_words(says[each]["text"], words)), default=at)
            start, at = at, min(places.get(says[at].get("replaces", ""), alike), at - 1)
        turns = (say["group"] for say in says[start:] if same_words(say["text"], words))
        return _effects_of(index, path, turns), at

    retried, edited = since_edit(len(says) - 1)
    return Effects(retried, since_edit(edited)[0] if edited >= 0 else ())


def _effects_of(index: Index, path: Path, turns: Iterable[str]) -> list[Effect]:
    groups = (group for turn in turns for group in queries.groups_of_turn(index, turn))
    calls = calls_in(entry for group in groups for entry in queries.in_group(index, group))
    firsts = {each.get("first", call): each for call, each in calls.items()}
    # A repeat that does not name the call which ran stands for it.
    runs = (
        each if each.get("repeat") and "first" not in each else queries.run_of(index, path, call)
        for call, each in firsts.items()
    )
    return [
        Effect(run["call"], run["name"], run.get("asked", run["args"]), run, run.get("speaker"), "by" in run)
        for run in runs
        if run
    ]
