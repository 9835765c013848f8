"""The sample and the guide, played in the real engine on the sidecar that they launch. Its model is scripted."""

import asyncio
import re
import shutil

import png
import psutil
import pytest

from bridge.server.parent import wait_for_exit
from tests.support.engines import program, virtual_display
from tests.support.godot import PROJECT, copy_project, edit, environment, playing, remote_controlled

IDLE = "game.tablet.turns.is_empty() and game.tablet.waiting_texts('default').is_empty()"


async def take_out_tablet(game):
    await game.until("game.tablet.bubbles")
    await game.do("key(KEY_T)", "frames()")


async def say(game, text, wait=IDLE):
    await game.do(f'type("{text}")', "key(KEY_ENTER)")
    await game.until(wait)


async def texts(game):
    return await game.get("game.tablet.bubbles.map(func(bubble): return bubble.text)")


async def test_a_save_in_mid_reply_rewinds_the_world_and_the_talk_across_a_kill_and_a_relaunch(sample):
    async with sample("--headless", "--language", "zh_CN") as game:
        await take_out_tablet(game)
        await say(game, "给我钥匙")
        await game.run("""
            var save = func(bubble):
                if bubble.status == "streaming" and bubble.text and not kept:
                    kept.seen = bubble.text
                    game.quicksave()
            game.tablet.bubble_changed.connect(save)
        """)
        await say(game, "打开三号门")
        assert await game.get("game.world.open") == [False, False, True]
        seen, whole = await game.get("kept.seen"), await texts(game)
        (bridge,) = psutil.Process(game.process.pid).children()
        bridge.kill()
        await say(game, "给我一块电池")
        assert await game.get("game.world.items") == {"key": 1, "battery": 1} and (await texts(game))[:5] == whole
        (bridge,) = psutil.Process(game.process.pid).children()
    await asyncio.wait_for(wait_for_exit(bridge.pid), 30)
    async with sample("--headless", "--language", "zh_CN") as game:
        await take_out_tablet(game)
        await game.do("key(KEY_F9)")
        await game.until("game.tablet.bubbles.size() == 5")
        *earlier, cut = await texts(game)
        assert earlier == whole[:4] and cut.startswith(seen) and cut != whole[4]
        assert await game.get("[game.world.items, game.world.open]") == [{"key": 1}, [False] * 3]


async def test_the_door_is_drawn_open_and_the_player_walks_through_it(sample, tmp_path):
    async def colour_of_doorway(game):
        x, y = await game.run(f"""
            await RenderingServer.frame_post_draw
            get_viewport().get_texture().get_image().save_png("{tmp_path}/shot.png")
            var at = get_viewport().get_screen_transform() * game.get_global_transform_with_canvas() * Vector2(-265, 18)
            return [int(at.x), int(at.y)]
        """)
        return list(png.Reader(filename=str(tmp_path / "shot.png")).asRGBA8()[2])[y][4 * x]

    with virtual_display() as display:
        async with sample("--audio-driver", "Dummy", "--resolution", "640x360", DISPLAY=display) as game:
            await take_out_tablet(game)
            assert await colour_of_doorway(game) > 120
            await say(game, "open door 1", f"{IDLE} and game._deck._doors[0] == 1")
            assert await colour_of_doorway(game) < 80
            await game.do("key(KEY_ESCAPE)", "until(func(): return game._camera.position.x < 1)")
            await game.do("click_at(game.get_global_transform_with_canvas() * Vector2(-255, -60))")
            await game.until("game.world.room() == 0")


async def test_an_export_carries_the_sidecar_but_no_key_and_plays_with_no_python(shipped, tmp_path):
    project = copy_project(tmp_path / "source")
    shutil.copytree(shipped.program.parent, project / "tablet_bridge/linux", ignore=shutil.ignore_patterns("*.meta"))
    (project / "tablet_bridge/.env").write_text("DEEPSEEK_API_KEY=secret")
    (project / "tablet_bridge/windows").mkdir()
    (project / "tablet_bridge/windows/tablet-bridge.exe").touch()
    presets = project / "export_presets.cfg"
    presets.write_text(presets.read_text().replace('release=""', f'release="{program("godot-template-release")}"'))
    (out := tmp_path / "张 三").mkdir()
    edit(remote_controlled(project), "--export-release", "Linux", out / "station.x86_64")
    shutil.rmtree(project)
    assert {path.name for path in (out / "tablet_bridge").iterdir()} == {"bridge.toml", "linux"}
    async with playing(out / "station.x86_64", "--headless", env=environment(tmp_path, PATH="")) as game:
        await take_out_tablet(game)
        await say(game, "打开一号门，然后打开实验室的灯")
        assert await game.get("[game.world.open[0], game.world.lit[0]]") == [True, True]


async def test_a_bridge_that_is_not_installed_is_named(sample):
    async with sample("--headless", PATH="") as game:
        await game.until("game.tablet.refusal and game.tablet.refusal.code == 'no_sidecar'")
        assert not await game.get("(await game.tablet.say('hi')).ok")
    assert "tablet-bridge did not start" in game.printed


@pytest.mark.parametrize(("page", "words"), [("godot.md", "open door 1"), ("godot.zh-CN.md", "打开一号门")])
async def test_the_guide_goes_from_an_empty_project_to_an_open_door(page, words, tmp_path):
    config, script, *_ = re.findall(r"```\w+\n(.*?)```", (PROJECT.parent / "docs" / page).read_text("utf-8"), re.S)
    project = copy_project(tmp_path / "game", "addons")
    (project / "tablet_bridge").mkdir()
    (project / "tablet_bridge/bridge.toml").write_text(config)
    (project / "main.gd").write_text(script)
    scene = '[ext_resource type="Script" path="res://main.gd" id="1"]\n[node name="Main" type="Node2D"]\n'
    (project / "main.tscn").write_text(f'[gd_scene format=3]\n{scene}script = ExtResource("1")\n')
    command = [program("godot"), "--headless", "--path", remote_controlled(project), "main.tscn"]
    async with playing(*command, env=environment(tmp_path)) as game:
        await say(game, words, f"{IDLE} and game.door.size.y == 10")
        assert await game.get("game.tablet.bubbles[-1].parts.any(func(part): return part.get('status') == 'ok')")
