"""A story in ink, played on the phone in the real engine."""

import pytest

from tests.renpy.player import playing
from tests.renpy.test_project import first_steps
from tests.support.engine_story import MARKUP, STORY, story_config

pytestmark = [pytest.mark.xdist_group("renpy"), pytest.mark.timeout(240)]

AWAKE, GONE = "Are you awake?", "The tree is gone."


@pytest.fixture
def game(tmp_path, display):
    project = first_steps(tmp_path / "project")
    (project / "game/script.rpy").write_text('label start:\n    "Night."\n    call tablet\n    "Morning."\n')
    (project / "tablet_bridge/bridge.toml").write_text(story_config(project / "tablet_bridge", STORY))
    with playing(project, tmp_path / "home", display) as game:
        game.advance("Night.")
        yield game


def offers(game, text):
    game.until(f"probe.place_of({text!r}) and not _tablet.phone.is_second_press")


def pad(game, name):
    game(f"renpy.display.controller.post_event({name!r}, 'press', False)")


def test_choices_are_taken_by_key_mouse_and_gamepad_and_each_rollback_takes_one_back(game):
    game.until("probe.focused() == ['Yes.']")
    game.sees("You cannot write here right now.")
    assert "Submit" not in game("probe.drawn()")
    game.press("Down")
    game.until(f"probe.focused() == [{MARKUP!r}]")
    game("tablet.contact('bo', name='Beau')")
    game.sees("Beau")
    assert game("probe.focused()") == [MARKUP]
    game.press("Return", "Return")
    game.until("_tablet.phone.drawn('bo')[-1]['id'] == 'typing'")
    offers(game, "Who took it?")
    game.chat_is([AWAKE, MARKUP, GONE], "bo")
    assert "Retry" not in game("probe.drawn()")
    game("renpy.save('asked')")

    game.click("Who took it?")
    game.until("_tablet.phone.choices('crew') and _tablet.thread == 'bo'")
    game.click("←")
    game.sees("Waiting for your choice")
    game.click("Crew")
    offers(game, "Here.")
    for _ in range(3):  # From no focus, the D-pad starts in the header.
        pad(game, "dpdown")
    game.until("probe.focused() == ['Here.']")
    pad(game, "a")
    game.chat_is(["Hello?", "Here.", "Good."], "crew")

    for choice, thread, chat in (
        ("Here.", "crew", ["Hello?"]),
        ("Who took it?", "bo", [AWAKE, MARKUP, GONE]),
        ("Yes.", "bo", [AWAKE]),
    ):
        game.press("Prior")
        offers(game, choice)
        game.chat_is(chat, thread)
    game.until("probe.focused() == ['Yes.']")
    game.press("Return")
    game.chat_is([AWAKE, "Yes.", GONE], "bo")

    game("renpy.load('asked')")
    game.chat_is([AWAKE, MARKUP, GONE], "bo")
    game.say("what tree")
    game.sees("Retry")
    offers(game, "Who took it?")
    game.say("aha")
    game("_tablet.text_box.set_text('a draft')")  # Real keys would race the lock.
    game.sees("You cannot write here right now.")
    game.press("h", "f", "Return")  # Outside the phone, these hide it and change to fullscreen.
    assert game("[_tablet.draft, len(_tablet.phone.bubbles('bo')), len(_tablet.phone.drawn('bo'))]") == [
        "a draft",
        8,
        7,
    ]
    assert "Retry" not in game("probe.drawn()") and not game("_preferences.fullscreen or _windows_hidden")

    bubble, index, _ = game.until("tablet.choices('crew')")[0]
    game(f"tablet.choose({bubble!r}, {index})")
    game.chat_is(["Hello?", "Here.", "Good."], "crew")
