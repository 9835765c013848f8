"""With no model, a playtest walks the written choices."""

import pytest

HUB = """
    VAR asked = 0
    VAR door = false
    EXTERNAL OpenDoor(id)
    -> hub
    === hub
    mei: Well?
    + [Ask]
      ~ asked++
      -> hub
    + {asked > 4} [Leave] -> patient
    + [Try the door] -> try
    === try
    {OpenDoor(1): -> opened | -> stuck}
    === opened
    {door: -> lucky}
    mei: Open. -> END
    === stuck
    mei: Stuck. -> END
    === lucky
    mei: Lucky. -> END
    === patient
    mei: Bye. -> END
"""


async def test_the_planted_ending_is_unreachable(studio):
    studio.plant("ending")
    assert await studio.run("--walk") == 1
    assert "FAULT ferry.ink:13: Unreachable ending. No path leads to the ending together." in studio.said
    assert not studio.vendor.requests


async def test_a_hub_ends_and_commands_and_the_games_facts_go_both_ways(studio):
    studio.write(HUB)
    assert await studio.run("--walk") == 0
    assert "came to 4 ending(s).\n" in studio.said and "0 finding(s)" in studio.said
    assert "Neither a pack nor --world has OpenDoor" in studio.said


async def test_a_walk_that_is_cut_short_says_so_and_is_not_certain(studio):
    studio.write(HUB)
    assert await studio.run("--walk", "--walk-steps", 3) == 0
    assert "--walk-steps 3 cut it short" in studio.said and "Not walked" in studio.said
    assert "the ending patient" in studio.said and "Unreachable" not in studio.said


@pytest.mark.parametrize(
    ("rest", "kind", "line", "status", "replayed"),
    [
        ("* [On # when: trust > 5] -> END", "dead_end", "FAULT story.ink:8: Dead end", 1, 0),
        ("+ [Again] -> on", "loop", "FAULT story.ink:8: Loop. No ending", 1, 0),
        ("-> on", "loop", "FAULT story.ink:7: Loop. The story goes round", 1, 1),
        ("* [Once] -> on", "fault", "Story fault. ran out of content", 1, 1),
        ("* [Sorry # says: sorry] -> END", "can_stall", "note  story.ink:8: Talk that can stall", 0, 0),
        ("* [Opens # when: door.open] -> END", "waits_for_game", "note  story.ink:8: Waits for the game", 0, 0),
    ],
)
async def test_a_finding_names_its_line_and_its_scenario_plays_up_to_it(studio, rest, kind, line, status, replayed):
    start = "VAR trust = 0\n~ trust = 1\nmei: Hi.\n* [Bye] -> END\n* [Go # means: They go. # button] -> on\n"
    studio.write(f"{start}=== on\nmei: Here.\n{rest}")
    assert await studio.run("--walk") == status
    assert line in studio.said
    assert await studio.run(studio.scenario(kind), command="test") == replayed
    assert ("1 failed" if replayed else "1 passed") in studio.said


async def test_a_cue_can_open_a_path_and_a_line_with_no_translation_is_named(studio):
    ink = "VAR trust = 0\n~ trust = 1\nmei: Hi.\n* [Yes # when: trust > 5] mei: Good.\n-> END"
    studio.write(ink, cues=[{"says": ["please"], "add": {"trust": 5}}])
    (studio.folder / "story.zh-Hans.po").write_text('msgctxt "mei"\nmsgid "Hi."\nmsgstr "嗨。"\n', "utf-8")
    assert await studio.run("--walk") == 0
    assert "zh-Hans: Good." in studio.said and "zh-Hans: Hi." not in studio.said


async def test_with_no_key_it_walks_and_with_no_story_either_it_says_so(studio):
    studio.plant("password")
    (studio.folder / ".env").unlink()
    assert await studio.run() == 0
    assert "No model played" in studio.said and "The persona of Guard has “low tide”" in studio.said
    studio.plant("shopkeeper")
    assert await studio.run("--walk") == 1
    assert "nothing to playtest" in studio.said


async def test_choices_that_nothing_reads_again_do_not_multiply_the_states(studio):
    scenes = "".join(f"=== s{at}\nmei: {at}?\n* [A]\n* [B]\n- -> s{at + 1}\n" for at in range(20))
    studio.write(f"-> s0\n{scenes}=== s20\nmei: Done.\n-> END")
    assert await studio.run("--walk", "--walk-steps", 500) == 0
    assert "came to 1 ending(s).\n" in studio.said


async def test_a_count_that_is_compared_with_a_variable_or_read_later_is_not_merged(studio):
    studio.write("""
        VAR gold = 0
        VAR price = 0
        ~ price = 7
        -> work
        === work
        mei: Work?
        + {gold < price} [Dig]
          ~ gold++
          -> rest
        + [Stop] -> shop
        === rest
        -> work
        === shop
        {gold >= price && work > 5: -> rich}
        mei: Poor. # ending: poor
        -> END
        === rich
        mei: Rich. # ending: rich
        -> END
    """)
    assert await studio.run("--walk") == 0
    assert "came to 2 ending(s).\n" in studio.said
