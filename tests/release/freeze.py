"""Records a release: `python tests/release/freeze.py CHECKOUT`, where CHECKOUT holds the released code.

It plays a story with a scripted model, and writes `saves/v1-story` and `surface.yaml`. Those files are never made
again. For the next release, change the names that it writes to.
"""

import asyncio
import contextlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

HERE = Path(__file__).resolve().parent
# The release's `bridge` package runs under today's test support.
sys.path[:1] = [sys.argv[1]]
import bridge  # noqa: E402, F401

sys.path[:1] = [str(HERE.parent.parent)]
import yaml  # noqa: E402

from bridge.cli import main  # noqa: E402
from tests.release.showing import COMMANDS, STORY, said, shown_of_story, start  # noqa: E402
from tests.release.surface import surface  # noqa: E402
from tests.support import postgres  # noqa: E402
from tests.support.game import Stage  # noqa: E402
from tests.support.vendor import Vendor  # noqa: E402


async def play(stage):
    """Returns the checkpoints by name, and the log."""
    vendor, saved = stage.vendor, {}
    await start(stage, STORY)
    game = await stage.join(commands=COMMANDS)
    vendor.responder = lambda request: "Hm."

    async def turn(kind, *replies, **fields):
        vendor.script(*replies)
        await game.ended(await game.ok(kind, **fields))
        assert not vendor._replies, vendor._replies

    async def save(name):
        saved[name] = (await game.ok("checkpoint.create"))["checkpoint"]
        at = datetime.now(UTC).isoformat()
        await game.ok("save.set", save={"id": name, "name": f"存档 {name}", "checkpoint": saved[name], "at": at})

    await game.ok("post", text="Good morning.", contact="bo", when={"hour": 6})
    await game.ok("event", text="Dawn breaks.", contact="ada", when={"hour": 6})
    withdrawn = await game.ok("post", text="Never sent.", when={"hour": 6})
    await game.ok("schedule.cancel", request=withdrawn["id"])
    await turn("say", "在。", "Here. [CMD:GiveItem(Key)]", text="Roll call", contact="crew", to=["ada", "bo"])
    await game.ok("post", text="Dinner is at eight.", contact="crew", speaker="bo")
    await save("group")

    await turn("say", "The kettle is on. [CMD:Brew()]", "Soon.", text="tea")
    await turn("retry", "It is on already.")
    await turn("retry", "Present.", "Me too.", contact="crew")
    await save("waiting")

    await turn("say", "Here. [CMD:GiveItem(Map)]", text="a map", contact="bo")
    await turn("retry", "No.", text="nothing", contact="bo")
    await game.ok("branch.set", bubble=said(game, "nothing")["id"], index=0)
    await turn("retry", "As I said.", contact="bo")
    await turn("say", "Here. [CMD:GiveItem(Gem)]", text="a gme", contact="ada")
    await turn("retry", "Here. [CMD:GiveItem(Gem)]", text="a gem", contact="ada")
    await save("edited")
    await save("deleted")
    await game.ok("save.delete", save="deleted")
    await game.ok("state.set", values={"hour": 6})
    await save("waiting")  # It replaces the earlier save of that name.
    return saved, stage.log_path().read_bytes()


@contextlib.asynccontextmanager
async def staged():
    with tempfile.TemporaryDirectory() as folder:
        async with Vendor() as vendor:
            stage = Stage(vendor, Path(folder))
            try:
                yield stage
            finally:
                await stage.stop()


def steady(one, other):
    """Leaves out the fields that differ between two openings: the times and ids that closing a cut turn makes."""
    if isinstance(one, dict):
        kept = (key for key in one if isinstance(one[key], dict | list) or one[key] == other[key])
        return {key: steady(one[key], other[key]) for key in kept}
    if isinstance(one, list):
        return [steady(*pair) for pair in zip(one, other, strict=True)]
    assert one == other
    return one


def dump_database(folder):
    """Imports the log into PostgreSQL, and dumps the tables with their rows for whichever schema is current."""
    url = postgres.shared().url("postgres")
    (config := folder / "bridge.toml").write_text(f'storage.url = "{url}"')
    assert not main(["saves", "import", str(STORY / "log.jsonl"), "--config", str(config), "--data-dir", str(folder)])
    command = [postgres.programs() / "pg_dump", "--inserts", "--no-owner", "--no-comments", url]
    dump = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    dump = re.sub(r"^(--|SET |\\|SELECT pg_catalog.set_config).*\n", "", dump, flags=re.MULTILINE)
    return re.sub(r"\n{3,}", "\n\n", dump.replace("public.", "")).strip() + "\n"


def write_yaml(path, comment, data, **style):
    text = yaml.safe_dump(json.loads(json.dumps(data)), allow_unicode=True, sort_keys=False, width=120, **style)
    path.write_text(f"# {comment} Never edit it.\n{text}", encoding="utf-8", newline="\n")


async def freeze():
    async with staged() as stage:
        checkpoints, log = await play(stage)
        (STORY / "log.jsonl").write_bytes(log)
        (STORY / "postgres.sql").write_text(dump_database(stage.folder), encoding="utf-8", newline="\n")
        listed = await surface(stage.folder)
        write_yaml(HERE / "surface.yaml", "The public surface of the release, commit f5b5c1d.", listed)
    openings = []
    for _ in range(2):
        async with staged() as stage:
            stage.log_path().parent.mkdir(parents=True)
            shutil.copy(STORY / "log.jsonl", stage.log_path())
            await start(stage, STORY)
            openings.append(await shown_of_story(stage, checkpoints))
    data = {"checkpoints": checkpoints, "shown": steady(*openings)}
    write_yaml(STORY / "shown.yaml", "What the release showed for this save.", data, default_flow_style=None)


asyncio.run(freeze())
