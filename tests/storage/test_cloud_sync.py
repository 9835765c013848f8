"""A cloud sync brings any copy of a log, at any time and in any way."""

import os
import random
import shutil

import pytest

from bridge.storage import disk
from tests.support.game import Stage


@pytest.fixture
async def synced(stage, tmp_path):
    """A game that has posted "shared", and another machine's log and checkpoint after it went on with "away"."""
    game = await stage.join()
    await game.ok("post", text="shared")
    other = Stage(stage.vendor, tmp_path / "other")
    shutil.copytree(stage.data / "saves", other.data / "saves")
    checkpoint = (await (await other.join()).ok("post", text="away"))["checkpoint"]
    await other.stop()
    return game, other.log_path().read_bytes(), checkpoint


def replace(path, data):
    """As a sync does, it renames a file into place. The time of writing does not give it away."""
    before, fresh = path.stat(), path.with_suffix(".tmp")
    fresh.write_bytes(data)
    os.utime(fresh, ns=(before.st_atime_ns, before.st_mtime_ns))
    fresh.replace(path)


async def check_both_plays(stage, texts, checkpoint):
    await stage.stop()
    ids = [entry["id"] for entry in stage.log()]
    assert len(ids) == len(set(ids))
    assert (await stage.join()).texts == texts
    await stage.stop()
    shutil.rmtree(stage.data / "cache")
    assert (await stage.join()).texts == texts
    assert (await stage.join(checkpoint=checkpoint)).texts == ["shared", "away"]


@pytest.mark.parametrize("then", ["post", "load", "quit"])
async def test_a_replacement_of_the_same_size_is_merged(stage, synced, then):
    game, theirs, checkpoint = synced
    own = await game.ok("post", id="a" * 12, text="home")
    assert stage.log_path().stat().st_size == len(theirs)
    replace(stage.log_path(), theirs)
    if then == "post":
        await game.ok("post", text="more")
    elif then == "load":
        await game.ok("checkpoint.load", checkpoint=checkpoint)
        assert game.texts == ["shared", "away"]
        await game.ok("checkpoint.load", checkpoint=own["checkpoint"])
        assert await game.ok("post", id=own["id"], text="home") == own
    await check_both_plays(stage, ["shared", "home", "more"][: 3 if then == "post" else 2], checkpoint)


async def test_a_replacement_in_the_middle_of_a_write_loses_nothing(stage, synced, monkeypatch):
    def write_then_replace(*args, **options):
        monkeypatch.undo()
        write(*args, **options)
        replace(stage.log_path(), theirs)

    (game, theirs, checkpoint), write = synced, disk.append
    monkeypatch.setattr(disk, "append", write_then_replace)
    await game.ok("post", text="at home")
    assert "at home" in [entry.get("text") for entry in stage.log()]
    await check_both_plays(stage, ["shared", "at home"], checkpoint)


@pytest.mark.parametrize("playing", [False, True])
async def test_a_longer_log_moves_the_head_only_if_nobody_is_playing(stage, synced, playing):
    game, theirs, _ = synced
    if not playing:
        await game.socket.close()
        while stage.bridge.slots._slots["main"].users:
            await stage.bridge.slots.find("main").log.journal.read(lambda index: None)
    replace(stage.log_path(), theirs)
    game = await stage.join()
    await game.ok("post", text="next")
    assert game.texts == (["shared", "next"] if playing else ["shared", "away", "next"])


async def test_a_deleted_log_comes_back_and_an_unreadable_one_is_left_alone(stage):
    game = await stage.join()
    await game.ok("post", text="one")
    shutil.rmtree(stage.log_path().parent)
    await game.ok("post", text="two")
    replace(stage.log_path(), newer := b'{"format":"tablet-bridge","version":2}\n')
    assert await game.refused("post", text="three") == "newer_save"
    await stage.stop()
    assert stage.log_path().read_bytes() == newer
    stage.log_path().unlink()
    assert (await stage.join()).texts == ["one", "two"]


async def test_an_older_log_that_arrives_while_the_game_is_closed_loses_nothing(stage, synced):
    game, theirs, checkpoint = synced
    older = stage.log_path().read_bytes()
    newest = (await game.ok("post", text="home"))["checkpoint"]
    for arriving in (older, theirs, b"", b"<html>", older[:-9]):
        await stage.stop()
        shutil.rmtree(stage.data / "cache")
        replace(stage.log_path(), arriving)
        game = await stage.join()
        assert (game.texts, game.checkpoint) == (["shared", "home"], newest)
    await check_both_plays(stage, ["shared", "home"], checkpoint)


@pytest.mark.parametrize("name", ["log (conflicted copy).jsonl", "log.jsonl.conflict1", "unmerged-1.jsonl"])
async def test_a_conflict_copy_is_merged_and_left_in_place(stage, synced, name):
    game, theirs, checkpoint = synced
    await game.ok("post", text="home")
    (copy := stage.log_path().with_name(name)).write_bytes(theirs)
    await check_both_plays(stage, ["shared", "home"], checkpoint)
    assert copy.read_bytes() == theirs and "away" in [entry.get("text") for entry in stage.log()]


@pytest.mark.parametrize("case", ["ours is last there", "ours only named a save"])
async def test_the_head_is_with_whoever_played_last(stage, synced, case):
    game, theirs, _ = synced
    shared = stage.log_path().stat().st_size
    if case == "ours is last there":
        await game.ok("post", text="home")
        theirs += stage.log_path().read_bytes()[shared:]
    else:
        await game.ok("save.set", save={"id": "a", "name": "A", "checkpoint": "", "at": "now"})
    await stage.stop()
    replace(stage.log_path(), theirs)
    assert (await stage.join()).texts == ["shared", "home" if case == "ours is last there" else "away"]


async def test_play_after_a_damaged_line_reaches_another_machine_and_the_logs_come_to_rest(stage, synced, tmp_path):
    game, other = synced[0], Stage(stage.vendor, tmp_path / "other")
    await game.ok("post", text="damaged")
    checkpoint = (await game.ok("post", text="after"))["checkpoint"]
    await stage.stop()
    stage.only_log(stage.log_path().read_bytes().replace(b'"damaged"', b'"dam\0'))
    await stage.join()
    logs = []
    for source, target in [(stage, other), (other, stage)] * 2:
        await source.stop()
        shutil.copy(source.log_path(), target.log_path())
        await target.join()
        logs.append(target.log_path().read_bytes())
    assert logs[1] == logs[2] == logs[3]
    assert (await other.join(checkpoint=checkpoint)).texts == ["shared", "after"]
    await other.stop()


async def test_a_kept_copy_that_is_deleted_during_play_is_made_again(stage):
    game = await stage.join()
    await game.ok("post", text="one")
    shutil.rmtree(stage.data / "kept")
    assert await game.refused("post", text="two") == "save_changed"
    await game.ok("post", text="two")
    await stage.start()
    assert (await stage.join()).texts == ["one", "two"]


async def test_an_older_named_save_does_not_replace_a_newer_one(stage, tmp_path, monkeypatch):
    async def save(game, name):
        await game.ok("save.set", save={"id": "quick", "name": name, "checkpoint": "", "at": "now"})

    async def names():
        return [each["name"] for each in (await game.ok("save.list"))["saves"]]

    other = Stage(stage.vendor, tmp_path / "other")
    monkeypatch.setattr("bridge.api.saves.now", lambda: "2001-01-01T00:00:00.000Z")
    await save(await other.join(), "older")
    await other.stop()
    with monkeypatch.context() as patch:
        patch.setattr("bridge.api.saves.now", lambda: "2002-01-01T00:00:00.000Z")
        await save(game := await stage.join(), "newer")
    replace(stage.log_path(), other.log_path().read_bytes())
    assert await names() == ["newer"]
    await save(game, "made while the clock is behind")
    assert await names() == ["made while the clock is behind"]


@pytest.mark.parametrize("how", ["slot.delete", "the slot's folder", "the saves folder"])
async def test_deleting_erases_every_copy(stage, how):
    game = await stage.join()
    await game.ok("post", text="forget me")
    if how == "slot.delete":
        await game.ok("slot.delete")
    await stage.stop()
    if how != "slot.delete":
        shutil.rmtree(stage.log_path().parents["saves" in how])
    await stage.start()
    assert not [path for path in stage.data.rglob("*") if path.is_file() and b"forget" in path.read_bytes()]
    assert (await stage.join()).texts == []


@pytest.mark.parametrize("seed", range(int(os.environ.get("BRIDGE_SEEDS", "8"))))
async def test_two_machines_and_a_careless_sync_lose_no_acknowledged_entry(stage, tmp_path, seed):
    rng, machines = random.Random(seed), [stage, Stage(stage.vendor, tmp_path / "other")]
    games, saved, cloud, writing = {}, {machine: {} for machine in machines}, [], []

    async def game_on(machine):
        if machine not in games:
            games[machine] = await machine.join()
        return games[machine]

    async def close(machine):
        games.pop(machine, None)
        await machine.stop()

    async def post(machine, text):
        game = await game_on(machine)
        ok = await game.ok("post", text=text)
        saved[machine][ok["checkpoint"]] = game.texts

    async def check(machine, checkpoints):
        game = await game_on(machine)
        for checkpoint, texts in checkpoints.items():
            await game.ok("checkpoint.load", checkpoint=checkpoint)
            assert game.texts == texts

    for machine in machines:
        await post(machine, "first")
    for number in range(60):
        machine, step = rng.choice(machines), rng.choice(["post"] * 4 + ["upload"] * 3 + ["sync"] * 3 + ["close"] * 2)
        path = machine.log_path()
        if step == "post":
            await post(machine, f"line {number}")
            if rng.random() < 0.2:
                await check(machine, dict([rng.choice(list(saved[machine].items()))]))
        elif step == "upload":
            cloud.append(path.read_bytes() if path.exists() else b"")
        elif step == "close":
            await close(machine)
            shutil.rmtree(machine.data / "cache", ignore_errors=True) if rng.random() < 0.5 else None
        elif cloud:
            data, way = rng.choice(cloud), rng.choice(["rename", "in place", "in two halves", "beside", "delete"])
            if way == "in two halves":
                (file := path.open("wb", buffering=0)).write(data[: (cut := rng.randint(0, len(data)))])
                writing.append((file, data[cut:]))
            elif way == "delete":
                path.unlink(missing_ok=True)
            else:
                (target := path if way == "in place" else path.with_name(f"log {number}.jsonl")).write_bytes(data)
                target.replace(path) if way == "rename" else None
        while writing and (rng.random() < 0.4 or number == 59):
            with (last := writing.pop())[0] as file:
                file.write(last[1])
    for machine in machines:
        await check(machine, saved[machine])
        await close(machine)
    replace(machines[0].log_path(), machines[1].log_path().read_bytes())
    await check(machines[0], everything := saved[machines[0]] | saved[machines[1]])
    await close(machines[0])
    (third := Stage(stage.vendor, tmp_path / "third")).log_path().parent.mkdir(parents=True)
    shutil.copy(stage.log_path(), third.log_path())
    await check(third, everything)
    await close(third)
