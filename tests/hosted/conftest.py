import pytest

from tests.support import postgres
from tests.support.game import DOOR, GIVE, Stage
from tests.support.hosted import ANY_TEXT, ENV, pins


@pytest.fixture
def host(stage):
    """`await host(hosted={…}, …)` starts the stage's bridge hosted, with two commands and any text pinned."""
    stage.env |= ENV

    async def start(hosted=None, **keys):
        hosted = hosted or {}
        pinned = hosted.get("pins") or pins(stage.folder, commands=[DOOR, GIVE], **ANY_TEXT)
        await stage.start(hosted={"pins": pinned, **hosted}, **keys)

    return start


@pytest.fixture
def database():
    return postgres.shared().fresh()


@pytest.fixture
async def fleet(stage, database):
    """`await fleet(2, …)` starts that many hosted bridges on one database, and gives a stage for each."""
    stages = []

    async def start(count, hosted=None, **keys):
        for _ in range(count):
            stages.append(each := Stage(stage.vendor, stage.folder))
            each.env |= ENV
            pinned = pins(stage.folder, commands=[DOOR, GIVE], **ANY_TEXT)
            await each.start(hosted={"pins": pinned, **(hosted or {})}, storage={"url": database}, **keys)
        return stages[-count:]

    yield start
    for each in stages:
        await each.stop()
