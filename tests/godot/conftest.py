import contextlib
import json

import pytest

from tests.support.engines import program
from tests.support.godot import copy_project, environment, playing, remote_controlled


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    return remote_controlled(copy_project(tmp_path_factory.mktemp("godot") / "我的 game"))


@pytest.fixture
def sample(project, tmp_path):
    """The sample as a player starts it: it launches the bridge, whose model is scripted."""
    return lambda *flags, **more: playing(
        program("godot"), "--path", project, *flags, env=environment(tmp_path, **more)
    )


@pytest.fixture
def bare(project, stage, tmp_path):
    """A client, `kept.tablet`, and a tablet, `kept.view`, on the stage's bridge. They have not entered the tree."""

    @contextlib.asynccontextmanager
    async def start(script_errors=0, **config):
        await stage.start(**config)
        (project / "empty.tscn").write_text('[gd_scene format=3]\n[node name="Empty" type="Node"]\n')
        command = [program("godot"), "--headless", "--path", project, "empty.tscn"]
        async with playing(*command, env=environment(tmp_path), script_errors=script_errors) as game:
            await game.run(f"""
                get_tree().root.size = Vector2i(1280, 720)
                kept.tablet = TabletClient.new()
                kept.tablet.url = {json.dumps(stage.bridge.url)}
                kept.view = load("res://addons/tablet_bridge/tablet.tscn").instantiate()
                kept.view.client = kept.tablet
                kept.tablet.add_child(kept.view)
            """)
            yield game

    return start
