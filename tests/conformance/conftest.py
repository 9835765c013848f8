import contextlib
import importlib
from pathlib import Path

import pytest

from tests.conformance.relay import Relay

CLIENTS = sorted(path.stem.removesuffix("_driver") for path in Path(__file__).parent.glob("*_driver.py"))


def pytest_generate_tests(metafunc):
    """A driver with `IS_GAME = False` has no commands, events or facts, and is left out of the tests marked `game`."""
    if "kind" in metafunc.fixturenames:
        modules = {name: importlib.import_module(f"tests.conformance.{name}_driver") for name in CLIENTS}
        for_games = metafunc.definition.get_closest_marker("game")
        kinds = [
            pytest.param(module, id=name, marks=getattr(module, "MARKS", ()))
            for name, module in modules.items()
            if getattr(module, "IS_GAME", True) or not for_games
        ]
        metafunc.parametrize("kind", kinds)


@pytest.fixture
async def relay(stage):
    await stage.start(contacts={"default": {}, "ada": {}}, limits={"frame_bytes": 16_384})
    async with Relay(stage) as relay:
        yield relay


@pytest.fixture
def launch(kind, request):
    @contextlib.asynccontextmanager
    async def launch(url):
        async with kind.start(request, url) as driver:
            await driver.until(lambda view: view["connected"])
            yield driver

    return launch


@pytest.fixture
async def client(launch, relay):
    async with launch(relay.url) as driver:
        yield driver
