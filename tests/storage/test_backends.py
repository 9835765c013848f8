"""One suite for every back end."""

import json
import math
import threading
from concurrent.futures import ThreadPoolExecutor

import orjson
import pytest

from bridge.config.model import Config
from bridge.errors import BridgeError
from bridge.storage import archive
from bridge.storage.indexed_log import IndexedLog
from bridge.storage.meters import Charge
from bridge.storage.stores import open_meters, open_store
from tests.support import postgres


@pytest.fixture(params=["files", "postgres"])
def connect(request, tmp_path):
    """Each call gives the store as another process would see it."""
    config = Config(storage={"url": postgres.shared().fresh() if request.param == "postgres" else None})
    opened = []

    def another():
        opened.append(open_store(config, tmp_path))
        return opened[-1]

    yield another
    for store in opened:
        store.close()


@pytest.fixture
def meters(connect, tmp_path):
    opened = [open_meters(connect(), tmp_path) for _ in range(2)]
    yield opened
    for each in opened:
        each.close()


def write(store, slot, *batches):
    log = store.open(slot)
    log.seek(None)
    list(log.read())
    for batch in batches:
        log.append(batch)
    mark = log.mark
    log.close()
    return mark


def read(store, slot, mark=None):
    log = store.open(slot, write=mark is not None)
    try:
        return log.seek(mark), list(log.read())
    finally:
        log.close()


def said(number):
    parent = f"e{number - 1}" if number else ""
    entry = {"kind": "say", "id": f"e{number}", "at": "2026-01-01T00:00:00Z", "parent": parent, "grand": ""}
    return orjson.dumps(entry | {"contact": "default", "group": f"g{number}", "text": f"开门 \0 {number}"})


def test_lines_come_back_in_order_with_their_numbers(connect):
    write(connect(), "a", [b"1", b"2"], ['"门"'.encode()])
    write(connect(), "a", [b"\xff not text"])
    assert read(connect(), "a")[1] == [(2, b"1"), (3, b"2"), (4, '"门"'.encode()), (5, b"\xff not text")]


def test_a_log_of_many_appends_is_read_whole(connect):
    write(connect(), "a", *([b"%d" % number] for number in range(1001)))
    assert [int(body) for _, body in read(connect(), "a")[1]] == list(range(1001))


def test_a_slot_exists_from_its_first_append(connect):
    store = connect()
    write(store, "looked at")
    assert read(store, "never opened") == (False, [])
    assert store.slots() == []


def test_any_name_is_a_slot_of_its_own(connect):
    names = ["A", "a", "../x", "CON", "存档", "a\0b", "a%", "a_", "a/", "a/b", "'; DROP TABLE bridge_slots; --"]
    store = connect()
    for name in names:
        write(store, name, [orjson.dumps(name)])
    assert store.slots() == sorted(names)
    assert [json.loads(read(store, name)[1][0][1]) for name in names] == names
    assert store.slots_under("a/") == ["a/", "a/b"]
    assert store.slots_under("a%") == ["a%"]


def test_a_slot_has_one_writer_and_any_number_of_readers(connect):
    first, second = connect(), connect()
    write(first, "a", [b"1"])
    log = first.open("a")
    for store in (first, second):
        with pytest.raises(BridgeError) as refusal:
            store.open("a")
        assert (refusal.value.code, refusal.value.retry) == ("slot_locked", True)
    assert read(second, "a")[1] == [(2, b"1")]
    log.close()
    second.open("a").close()


def test_of_many_that_open_at_once_one_wins(connect):
    stores, start = [connect() for _ in range(6)], threading.Barrier(6)

    def attempt(store):
        start.wait()
        try:
            return store.open("a")
        except BridgeError:
            return None

    with ThreadPoolExecutor(6) as threads:
        (winner,) = filter(None, list(threads.map(attempt, stores)))
    winner.close()


def test_a_mark_skips_what_was_read_unless_the_log_is_another(connect):
    store = connect()
    mark = write(store, "a", [b"1"])
    write(store, "a", [b"2"])
    assert read(store, "a", mark) == (True, [(3, b"2")])
    archive.delete(store, "a")
    write(store, "a", [b"8"], [b"9"])
    assert read(store, "a", mark) == (False, [(2, b"8"), (3, b"9")])


def test_an_erased_slot_stays_locked_and_starts_afresh(connect):
    store = connect()
    book = IndexedLog(store, "a")
    book.log.append([said(0), said(1)])
    assert book.log.size > len(said(0) + said(1))
    book.erase()
    assert (store.slots(), book.log.size) == ([], 0)
    with pytest.raises(BridgeError):
        connect().open("a")
    book.log.append([said(0)])
    book.close()
    assert read(store, "a")[1] == [(2, said(0))]


def test_a_damaged_line_costs_that_entry_alone(connect):
    store = connect()
    write(store, "a", [said(0), b'{"kind": "sa', said(2)])
    book = IndexedLog(store, "a")
    assert book.read(lambda index: (index.count, index.ledger.head)) == (2, "e2")
    book.close()
    assert "line 3: not JSON" in archive.faults(store, "a")[1][0]


def test_a_slot_moves_to_the_other_back_end_and_back_unchanged(connect, tmp_path):
    store = connect()
    other = open_store(Config(storage={"url": postgres.shared().fresh() if store.cache_path("a") else None}), tmp_path)
    write(store, "a", [said(0), said(1)], [b"broken"])
    first = b"".join(archive.export(store, "a"))
    archive.restore(other, "a", archive.read_archive(json.loads(first), "first"))
    second = b"".join(archive.export(other, "a"))
    other.close()
    archive.delete(store, "a")
    archive.restore(store, "a", archive.read_archive(json.loads(second), "second"))
    assert first == second == b"".join(archive.export(store, "a"))


def tokens(account, amount, limit=math.inf, at=0, since=0):
    return Charge(account, "tokens", since, at, amount, limit)


def test_charges_are_taken_all_or_none(meters):
    one, other = meters
    assert one.take(None, [tokens("ada", 7), tokens("", 7, limit=5)], 0) is None
    assert other.take(None, [tokens("bo", 1), tokens("", 1, limit=5)], 0) == tokens("", 1, limit=5)
    assert (one.history("ada"), one.history("bo"), one.history("")) == ([("tokens", 0, 7)], [], [("tokens", 0, 7)])


def test_only_buckets_in_the_window_count(meters):
    for at in (10, 20):
        meters[0].take(None, [tokens("ada", 1, at=at)], 0)
    assert meters[0].take(None, [tokens("ada", 0, limit=2, since=10)], 0)
    assert not meters[0].take(None, [tokens("ada", 0, limit=2, since=11)], 0)


def test_a_hold_counts_until_it_is_settled_and_is_settled_once(meters):
    one, other = meters
    one.take("h", [tokens("ada", 100), Charge("ada", "money", 0, 0, 2, 9)], 1000)
    assert other.take(None, [tokens("ada", 1, limit=100)], 1000)
    assert (other.settled(tokens("ada", 0), 1000), other.settled(tokens("ada", 0), 2000)) == (0, 100)
    for _ in range(2):
        one.settle("h", {"tokens": 30, "money": 0.5})
    assert other.history("ada") == [("money", 0, 0.5), ("tokens", 0, 30)]


def test_a_crowd_passes_a_limit_by_one_charge_at_most(meters):
    def attempt(number):
        return meters[number % 2].take(f"h{number}", [tokens(f"p{number % 5}", 10), tokens("", 10, limit=95)], 0)

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(attempt, range(80))).count(None) == 10


def test_old_spending_is_swept_and_a_player_erased(meters):
    now = 40 * 86400
    for account in ("ada", "bo"):
        charges = [tokens(account, 1), tokens(account, 2, at=now), Charge(account, "messages", 0, now - 200, 1, 9)]
        meters[0].take(None, charges, now)
    meters[0].sweep(now)
    meters[0].erase("bo")
    assert (meters[1].history("ada"), meters[1].history("bo")) == ([("tokens", now, 2)], [])
