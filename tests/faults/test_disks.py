"""Disks that fill up or turn read-only, logs that are cut or swapped, and clocks that jump."""

import contextlib
import json
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from bridge.storage import journal
from tests.support.game import DOOR


@pytest.mark.timeout(1800)
async def test_a_log_cut_at_any_byte_opens_with_every_whole_line(stage, rng, full):
    game = await stage.join(commands=[DOOR])
    await game.ok("post", text="最初")
    start = stage.log_path().stat().st_size
    stage.vendor.script("门开了。[CMD:OpenDoor(1)]")
    await game.ask("开门")
    await stage.start(storage={"idle_unload_s": 0.001})
    whole, cache = stage.log_path().read_bytes(), (stage.data / "cache" / "main.sqlite").read_bytes()
    ends = [end for end in range(start, len(whole)) if whole[end] == 10]
    cuts = range(start, len(whole) + 1) if full else {*ends, *rng.sample(range(start, len(whole)), 25)}
    for cut in cuts:
        slot = f"cut{cut}"
        stage.log_path(slot).parent.mkdir()
        stage.log_path(slot).write_bytes(whole[:cut])
        (stage.data / "cache" / f"{slot}.sqlite").write_bytes(cache)  # stale: it knows the whole log
        kept = {
            json.loads(line)["kind"] for line in whole[: max(e for e in (start, *ends) if e <= cut)].splitlines()[1:]
        }
        game = await stage.join(slot)
        reply = ["开门", "门开了。" * ("text" in kept)] if "say" in kept else []
        assert game.texts == ["最初", *reply], cut
        assert game.last["status"] == ("cancelled" if reply and "end" not in kept else "done")
        await game.ok("post", text="继续")
        assert stage.log(slot)[-1]["text"] == "继续"
        await game.socket.close()
    print(f"{len(cuts)} cuts")


@pytest.mark.parametrize("fault", ["disk_full", "storage_failed"])
async def test_a_full_or_read_only_disk_is_told_acknowledges_nothing_and_recovers(stage, serve, fault):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("needs Linux with util-linux and user namespaces, to give the bridge a small disk of its own")
    disk = stage.data if fault == "disk_full" else stage.data / "saves"
    disk.mkdir(parents=True)
    server = await serve("unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=2m tmpfs "$0" && exec "$@"', disk)
    ballast = Path(f"/proc/{server.pid}/root{disk}/ballast")

    def break_disk(broken):
        if fault == "storage_failed":
            enter = ["nsenter", "-t", str(server.pid), "-U", "-m", "--preserve-credentials"]
            subprocess.run([*enter, "mount", "-o", f"remount,bind,{'ro' if broken else 'rw'}", disk], check=True)
        elif broken:
            with contextlib.suppress(OSError):
                ballast.write_bytes(bytes(3 << 20))
        else:
            ballast.unlink()

    game = await stage.join(url=server.url, commands=[DOOR], locale="zh")
    game.answer = lambda call: None
    cut = await game.ok("say", text="open door 1")
    call = await game.frame("command.call")
    break_disk(True)
    for _ in range(2):
        error = await game.request("say", id="long", text="字" * 3000)
        assert (error["type"], error["code"], error["retry"]) == ("error", fault, True)
        assert "保存" in error["message"]
    assert (await game.ended(cut))["error"]["code"] == fault
    assert [bubble["role"] for bubble in (await game.ok("history.get"))["bubbles"]] == ["player", "ai"]
    break_disk(False)
    assert (await game.ended(await game.ok("say", id="long", text="字" * 3000)))["status"] == "done"
    await game.ok("command.result", call=call["call"], ok=True)
    assert [len(game.all("turn.end")), len(game.calls), len(game.texts)] == [2, 1, 4]
    assert (await stage.join(url=server.url, locale="zh")).bubbles == game.bubbles
    log = Path(f"/proc/{server.pid}/root{stage.log_path()}").read_bytes()
    assert all(map(json.loads, log.splitlines()))


async def test_a_second_process_is_refused_until_the_first_is_dead(stage, serve):
    server = await serve()
    await (await stage.join(url=server.url)).ok("post", text="first")
    error = await stage.rejection()
    assert (error["code"], error["retry"]) == ("slot_locked", True)
    server.kill()
    await server.wait()
    assert (await stage.join()).texts == ["first"]


async def test_a_clock_that_jumps_changes_no_order_and_locks_no_command(stage, monkeypatch):
    game = await stage.join(commands=[{**DOOR, "cooldown_s": 60}])
    stage.vendor.responder = lambda request: "Open. [CMD:OpenDoor(1)]"
    for year in (2090, 1999, 2030):
        with monkeypatch.context() as patch:
            patch.setattr(journal, "now", lambda year=year: f"{year}-01-01T00:00:00.000Z")
            patch.setattr(time, "time", lambda year=year: (year - 1970) * 365.2425 * 86400)
            assert 0 <= (await game.ask(str(year)))["ms"] < 60_000
    await stage.stop()
    shutil.rmtree(stage.data / "cache")
    assert (await stage.join()).texts[::2] == ["2090", "1999", "2030"]
    assert len(game.calls) == 3
