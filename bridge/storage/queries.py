"""Queries on the index. Except for a search, their time depends on the size of the answer and not of the log."""

import heapq
import itertools
from collections.abc import Iterable, Iterator
from typing import Any, TypedDict

import orjson

from bridge.errors import BridgeError
from bridge.protocol.outgoing import CommandPart, Save
from bridge.storage import passages, schema
from bridge.storage.entries import ROOT, bubble_of, group_of
from bridge.storage.index import Index
from bridge.storage.paths import Path, Stretches
from bridge.storage.schema import Entry, InThread, InTree, Outcome, Result, Say, Text
from bridge.storage.state import DONE, RAN, State
from bridge.storage.terms import all_words, searchable

STATE_EVERY = 512
"""The fewest entries between two cached states. The entries must also outweigh the state, or the cache of a game with
many facts would grow far beyond its log."""

_LAST = 1 << 62


class Row(TypedDict):
    kind: str
    group: str
    provider: str | None


def _bodies(index: Index, where: str, *values: object) -> list[Any]:
    rows = index.db.execute(f"SELECT body FROM entries WHERE {where} ORDER BY pos", values)
    return [orjson.loads(body) for (body,) in rows]


def entry(index: Index, entry_id: str) -> Entry | None:
    return next(iter(_bodies(index, "id = ?", entry_id)), None)


def ack(index: Index, request: str) -> dict[str, Any] | None:
    found = index.db.execute("SELECT ok FROM acks WHERE request = ?", (request,)).fetchone()
    return orjson.loads(found[0]) if found else None


def about_call(index: Index, call: str) -> list[Entry]:
    """Returns every line about a call, on any branch."""
    return _bodies(index, "call = ?", call)


def in_group(index: Index, group: str) -> list[InThread]:
    """Returns every line of a group, on any branch."""
    return _bodies(index, "grp = ?", group)


def outcome(index: Index, call: str) -> Result | Outcome | None:
    """Returns the game's answer to a call, on any branch."""
    endings = (found for found in about_call(index, call) if found["kind"] == "result" or found["kind"] == "outcome")
    return next((ending for ending in endings if ending["status"] in ("ok", "failed")), None)


def parent_of(index: Index, entry_id: str) -> str:
    found = entry(index, entry_id)
    return found["parent"] if found and "parent" in found else ROOT


def at_positions(index: Index, positions: Iterable[int]) -> list[InTree]:
    return _bodies(index, "pos IN (SELECT value FROM json_each(?))", orjson.dumps(list(positions)).decode())


def versions(index: Index, first: str, known: Iterable[str]) -> list[Say]:
    """Returns the versions of the message whose first has this group, oldest first, on any branch."""
    among = "kind = 'say' AND (retries = ? OR grp IN (SELECT value FROM json_each(?)))"
    found = _bodies(index, among, first, orjson.dumps([first, *known]).decode())
    return list({say["group"]: say for say in found}.values())


def run_of(index: Index, path: Path, call: str) -> dict[str, Any] | None:
    """Returns a call's lines as one, if it has or may have changed the world. `asked` has the model's arguments."""
    rows = index.db.execute("SELECT pos, chain, body FROM entries WHERE call = ? ORDER BY pos", (call,))
    merged: dict[str, Any] = {}
    ran = False
    for pos, chain, body in rows:
        line = orjson.loads(body)
        if line["kind"] == "call":
            merged = {**line, "asked": line["args"], **merged}
        elif path.passes(pos, chain):
            ran = ran or line["kind"] == "did" or line.get("stage") in RAN
            merged = {key: value for key, value in merged.items() if key != "error" or "status" not in line} | line
    return merged if ran and merged.get("status") in DONE else None


def forward(index: Index, stretches: Stretches, after: int = 0) -> Iterator[tuple[int, int, bytes]]:
    """Yields the `pos`, chain and line of each entry on a path, oldest first."""
    for chain, last in reversed(stretches.items()):
        if last > after:
            query = "SELECT pos, chain, body FROM entries WHERE chain = ? AND pos > ? AND pos <= ? ORDER BY pos"
            yield from index.db.execute(query, (chain, after, last))


def state_at(index: Index, entry_id: str, *, keep: bool = False) -> State:
    return state_along(index, index.path(entry_id), keep=keep)


def state_along(index: Index, path: Path, *, keep: bool = False) -> State:
    """Returns the state at a path's end, replayed from the nearest cached state. With `keep`, it is cached too."""
    start, cached = _cached_state(index, path)
    state, head = State(**orjson.loads(cached)), next(iter(path.stretches.values()), 0)
    count = size = 0
    for pos, chain, body in forward(index, path.stretches, start):
        state.apply(orjson.loads(body), taken_back=pos in path.taken_back)
        count, size = count + 1, size + len(body)
        due = size >= len(cached) and (count >= STATE_EVERY or (keep and pos == head))
        if due and _holds_at(path, pos):
            cached, count, size = orjson.dumps(state), 0, 0
            index.db.execute("INSERT OR IGNORE INTO states VALUES (?, ?, ?)", (pos, chain, cached))
    index.db.commit()
    return state


def _cached_state(index: Index, path: Path) -> tuple[int, bytes]:
    query = "SELECT pos, body FROM states WHERE pos BETWEEN ?1 AND ?2 AND chain = ?1 ORDER BY pos DESC"
    found = (row for stretch in path.stretches.items() for row in index.db.execute(query, stretch))
    return next(((pos, body) for pos, body in found if _holds_at(path, pos)), (0, b"{}"))


def _holds_at(path: Path, pos: int) -> bool:
    """Returns whether the state at a position is still true at the path's end, since no later rewind passes it."""
    return all(each.to >= pos for each in itertools.takewhile(lambda each: each.pos > pos, path.rewinds))


def grouped(index: Index, path: Path, groups: Iterable[str]) -> list[InThread]:
    """Returns the entries of these groups that are on the path, oldest first."""
    return [orjson.loads(body) for _, body in sorted(row for group in groups for row in _rows(index, path, group))]


def following_words(index: Index, path: Path, state: State) -> Iterator[Text]:
    """Yields, for each reply that was streaming at a path's end, the entry that holds its words of that moment."""
    for turn in state.turns.values():
        pos, body = (_rows(index, path, turn["group"]) or [(0, b"{}")])[-1]
        if (last := orjson.loads(body)).get("kind") == "text" and "more" in last:
            following = _bodies(index, "grp = ? AND pos > ?", turn["group"], pos)[:1]
            yield from (each for each in following if each["kind"] == "text" and "origin" not in each)


def groups_of_turn(index: Index, turn: str) -> list[str]:
    """Returns the turn's own group, and those of its later replies."""
    rows = index.db.execute("SELECT DISTINCT grp FROM entries WHERE grp > ? AND grp < ?", (f"{turn}.", f"{turn}/"))
    return [turn, *sorted((group for (group,) in rows), key=lambda group: (len(group), group))]


def _rows(index: Index, path: Path, group: str) -> list[tuple[int, bytes]]:
    rows = index.db.execute("SELECT pos, chain, body FROM entries WHERE grp = ? ORDER BY pos", (group,))
    return [(pos, body) for pos, chain, body in rows if path.shows(pos, chain)]


def backward(
    index: Index, path: Path, contact: str | None, kinds: tuple[str, ...], before: int = _LAST, after: int = 0
) -> Iterator[Row]:
    """Returns the kind, group and provider of a thread's entries of these kinds, newest first."""
    query = (
        f"SELECT pos, kind, grp, provider FROM entries INDEXED BY {'by_contact' if contact else 'by_chain'} "
        f"WHERE chain = ? AND pos > ? AND pos <= ? AND grp IS NOT NULL AND kind IN ({', '.join('?' * len(kinds))}) "
        f"{'AND contact = ?' if contact else ''} ORDER BY pos DESC"
    )
    for chain, last in _stretches_of(index, path, contact) if contact else path.stretches.items():
        if last <= after:
            return
        values = (chain, after, min(last, before - 1), *kinds, *([contact] if contact else []))
        for pos, kind, group, provider in index.db.execute(query, values):
            if pos not in path.taken_back:
                yield {"kind": kind, "group": group, "provider": provider}


def _stretches_of(index: Index, path: Path, contact: str) -> Iterator[tuple[int, int]]:
    """Yields the newest stretch of a path, and then those that hold entries of this thread."""
    chain = next(iter(path.stretches), None)
    while chain:
        yield chain, path.stretches[chain]
        rows = index.db.execute("SELECT found FROM earlier WHERE chain = ? AND contact = ?", (chain, contact))
        (chain,) = next(rows, [None])


def last_command(index: Index, head: str) -> CommandPart | None:
    """Returns the last visible command that succeeded on a path, as a command part. A retry does not take it back."""
    query = "SELECT body FROM entries WHERE chain = ? AND pos <= ? AND kind IN ('result', 'did') ORDER BY pos DESC"
    for (body,) in (row for stretch in index.stretches(head).items() for row in index.db.execute(query, stretch)):
        result = orjson.loads(body)
        if result["status"] != "ok" or result.get("repeat") or result.get("retold"):
            continue
        lines: list[Any] = [result, *about_call(index, result["call"])]
        if not any(line.get("show") == "hidden" for line in lines):
            args: dict[str, Any] = next((line["args"] for line in reversed(lines) if "args" in line), {})
            return {"type": "command", "call": result["call"], "name": result["name"], "args": args, "status": "ok"}
    return None


def save_entries(index: Index) -> list[schema.Save]:
    """They are in the order of their times, since a merge puts another machine's older entries last."""
    return sorted(_bodies(index, "chain IS NULL AND kind = 'save'"), key=lambda entry: entry["at"])


def named_saves(index: Index) -> dict[str, Save]:
    """Returns the slot's list of named checkpoints by id, in the order that they were added."""
    saves: dict[str, Save] = {}
    for entry in save_entries(index):
        if "details" in entry:
            saves[entry["save"]] = {**entry["details"], "id": entry["save"]}
        else:
            saves.pop(entry["save"], None)
    return saves


def bubble_ids(
    index: Index, path: Path, contact: str | None, limit: int, before: str | None = None, query: str = ""
) -> list[str]:
    """Returns the ids of the bubbles on a path, newest first.

    Parallel threads interleave, so a bubble must have one place, which is also where the page after it ends. That is
    its first entry; in a search, which finds a reply by its `end`, it is its last.
    """
    if searchable(query).strip():
        end = _LAST if before is None else _bubble_places(index, path, before)[-1]
        found = (bubble for bubble in _matches(index, path, contact, end, query) if bubble != before)
        return list(itertools.islice(found, limit))
    end = _LAST if before is None else _bubble_places(index, path, before)[0]
    rows = backward(index, path, contact, ("say", "post", "turn", "end"), end)
    if contact is None:  # An `end` stands in only for a `turn` whose line was damaged.
        has_turn = "SELECT 1 FROM entries WHERE grp = ? AND kind = 'turn'"
        rows = (
            row for row in rows if row["kind"] != "end" or not index.db.execute(has_turn, (row["group"],)).fetchone()
        )
    found = (bubble_of(row["kind"], row["group"]) for row in rows)
    return [bubble for bubble, _ in itertools.islice(itertools.groupby(found), limit)]


def _bubble_places(index: Index, path: Path, bubble: str) -> list[int]:
    """Returns the positions of a bubble's entries, up to its `end`."""
    places = []
    for pos, body in _rows(index, path, group_of(bubble)):
        found = orjson.loads(body)
        if found["kind"] != "event" and bubble_of(found["kind"], found["group"]) == bubble:
            places.append(pos)
        if found["kind"] == "end":
            break
    if not places:
        raise unknown_bubble(bubble)
    return places


def unknown_bubble(bubble: str) -> BridgeError:
    return BridgeError("unknown_bubble", f"No bubble {bubble[:64]!r} is in this conversation.")


def _matches(index: Index, path: Path, contact: str | None, before: int, query: str) -> Iterator[str]:
    """Yields the bubbles that match a search. The full-text index finds candidates, and their text decides.

    A query such as `?` matches every candidate. So the texts are compared inside SQLite, which frees the GIL for
    other slots.
    """
    words, narrowed = orjson.dumps(list({*searchable(query).split()})).decode(), all_words(query)
    key = "words.rowid" if narrowed else "p.id"
    source = "words CROSS JOIN passages p ON p.id = words.rowid" if narrowed else "passages p"
    select = (
        f"SELECT pos, chain, kind, grp FROM {source} CROSS JOIN searchable USING (pos) "
        f"WHERE {'words MATCH ?4 AND' if narrowed else ''} {key} >= ?1 AND {key} < ?2 "
        "AND (kind IN ('say', 'post', 'end') OR role = 'card') "
        f"AND NOT EXISTS (SELECT 1 FROM json_each(?3) WHERE NOT instr(folded, value)) ORDER BY {key} DESC"
    )
    everyone = (name for (name,) in index.db.execute("SELECT contact FROM threads"))
    contacts = [contact, passages.cards_of(contact)] if contact else list(everyone)
    spans = [passages.span(index.db, each, 0, before) for each in contacts]
    threads = [index.db.execute(select, (ids.start, ids.stop, words, *filter(None, [narrowed]))) for ids in spans]
    seen: set[str] = set()
    for pos, chain, kind, group in heapq.merge(*threads, reverse=True):
        if path.shows(pos, chain) and (bubble := bubble_of(kind, group)) not in seen:
            seen.add(bubble)
            yield bubble


def window(index: Index, head: str, state: State, contact: str, provider: str, own: bool, limit: int) -> list[InThread]:
    """Returns the entries of a provider's context, from its cut to the head. With `own`, only its own turns count."""
    path = index.path(head)
    first = _rows(index, path, state.cuts.get(contact, {}).get(provider, ""))
    after = max(index.position(state.floor or ROOT), first[0][0] - 1 if first else 0)
    current = state.turns[contact]["group"] if contact in state.turns else None
    groups = {current: None} if current else {}
    for row in backward(index, path, contact, ("end", "event", "post", "did") + ("say",) * (not own), after=after):
        if len(groups) > limit:
            break
        if not own or row["kind"] != "end" or row["provider"] == provider:
            groups[row["group"]] = None
    # A turn that was running when the provider was cleared began before the floor.
    rows = ((group, _rows(index, path, group)) for group in groups)
    kept = (row for group, found in rows if found and (found[0][0] > after or group == current) for row in found)
    return [orjson.loads(body) for _, body in sorted(kept)]
