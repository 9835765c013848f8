"""Scenarios and the bench play a story in ink."""

import pytest

from bridge.config.load import load
from bridge.errors import BridgeError
from bridge.testing import Bench
from bridge.testing.reading import read_scenarios
from bridge.testing.running import Project
from tests.support.ink import export

CAST = """
[story]
ink = "story.ink.json"
pace = 100
[contacts.mei]
name = "Mei"
[contacts.bo]
name = "Bo"
[contacts.crew]
members = ["mei", "bo"]
[[cues]]
means = "The player swears."
set = {rude = true}
"""
FERRY = """
    EXTERNAL Ring(times)
    VAR hour = 0
    VAR has_model = false
    mei: Are you awake? It is {hour}. # pause: 60
    {Ring(2): mei: I rang.|mei: The bell is broken.}
    * [Yes, I am.] -> cook
    * [Yes, but go away.]
      mei: Fine. # ending: alone
      -> END
    * [Dawn # when: hour >= 6] -> dawn
    * [Break it.]
      mei: Oops.
      -> broken
    === cook
    bo: I took no tree. # goal: Admit nothing.
    * [Kind # means: The player is kind to the cook.] -> accuse
    * [Tide # says: low tide] -> dawn
    * [Tired # turns: 2] -> dawn
    === accuse
    mei@crew: Who took it? # verdict: Whom does the player accuse?
    + [Bo] -> accuse
    + [Ivy] -> motive
    + [No one # otherwise] -> accuse
    = motive
    # verdict: Why?
    + [To save it. # means: To keep the tree from harm] -> dawn
    + [No reason # otherwise] -> accuse
    === dawn
    The sun is up.
    -> END
    === broken
    nobody: Hello?
    -> END
    === function Ring(times)
    ~ return true
"""
RING = "game: {Ring: {parameters: {times: integer}}}\n"


@pytest.fixture
def ferry(desk):
    export(desk.folder, FERRY)
    desk.configure(CAST)
    return desk


async def test_a_story_is_played_to_its_ending(ferry):
    result = await ferry.run("""
        has_model: true
        facts: {hour: 3}
        game: {Ring: {parameters: {times: integer}}}
        steps:
          - expect: {lines: [It is 3, I rang], choices: [I am, go away, Break], called: [Ring], ending: false}
          - choose: i am
            expect: {lines: no tree, not_lines: I am, choices: []}
          - say: Damn you.
            means: swears
            reply: Hmph.
            expect: {lines: [], text: Hmph, prompt: Admit nothing, facts: {rude: true}}
          - say: Lovely bread.
            means: kind to the cook
            expect: {lines: Who took it, choices: []}
          - say: Hm.
            verdicts: no one
            expect: {lines: Who took it}
          - say: Ivy did, to save it.
            verdicts: [Ivy, from harm]
            expect: {lines: sun is up, ending: dawn}
    """)
    assert result.verdict == "passed", result.report


@pytest.mark.parametrize(
    ("steps", "verdict", "words"),
    [
        (
            "{choose: Maybe, expect: {ending: true}}",
            "failed",
            'no button has the words "Maybe". They are ["Yes, I am."',
        ),
        ("{choose: 'Yes', expect: {ending: true}}", "failed", "more than one button"),
        ("{choose: away, expect: {ending: dawn}}", "failed", "+ alone"),
        ("{expect: {lines: [I rang, awake]}}", "failed", '…awake… after "I rang"'),
        ("{expect: {not_lines: awake}}", "failed", "nothing like"),
        ("{expect: {choices: [I am]}}", "failed", '+ "Break it."'),
        ("{choose: Break, expect: {lines: Oops}}", "failed", "story.ink:32: there is no contact 'nobody'"),
        ("{choose: I am}, {say: Hi, expect: {lines: sun}}", "failed", "has no `reply`"),
        ("{choose: I am}, {say: Hi, expect: {text: Hello}}", "skipped", "needs --provider"),
        ("{choose: I am}, {say: Hi, means: cruel, expect: {lines: sun}}", "error", "nor any exit's"),
        ("{choose: I am, verdicts: Bo, expect: {lines: tree}}", "failed", "not asked for"),
        ("{choose: I am}, {say: a, means: kind}, {say: b, expect: {lines: x}}", "error", "add the answer to"),
        ("{choose: I am}, {say: a, means: kind}, {say: b, verdicts: Al, expect: {lines: x}}", "error", "no option"),
    ],
)
async def test_a_difference_is_explained(ferry, steps, verdict, words):
    result = await ferry.run(f"{RING}has_model: true\nsteps: [{steps}]")
    assert result.verdict == verdict
    assert words in "\n".join(result.report)


def test_the_bench_plays_with_no_model(ferry):
    with Bench(ferry.config) as bench:
        bench.choose("I am").expect(lines=["awake", "bell is broken", "no tree"])
        assert bench.say("Thanks!", means="kind").choices == ["Bo", "Ivy"]
        assert bench.choose("Ivy").ending is None
        assert bench.choose("save").ending == "dawn"
        with pytest.raises(BridgeError, match="no button is open"):
            bench.choose("Bo")


def test_facts_and_turns_move_the_story(ferry):
    with Bench(ferry.config) as bench:
        assert bench.look().lines == ["Are you awake? It is 0.", "The bell is broken."]
        assert bench.set_facts({"hour": 6}).ending == "dawn"
    with Bench(ferry.config) as bench:
        bench.choose("I am")
        assert bench.say("One", reply="No.").lines == []
        bench.say("Two", reply="No!").expect(text="No!", lines="sun", ending=True)


def test_a_failed_verdict_leaves_buttons(ferry):
    with Bench(ferry.config, has_model=True) as bench:
        bench.choose("I am")
        bench.say("Thanks!", means="kind")
        bench.say("Ivy", verdicts="(fails)").expect(choices=["Bo", "Ivy"])


def test_a_story_does_not_disturb_a_command(ferry):
    with Bench(ferry.config, game={"Ring": {"parameters": {"times": "integer"}}}) as bench:
        assert bench.call("GiveItem", item="key").name == "GiveItem"
    with Bench(ferry.config, story=False) as bench:
        assert (bench.look().lines, bench.facts) == ([], {})


async def test_a_real_model_judges_the_exits_and_nothing_waits(ferry, stage):
    ferry.configure(f"{CAST}[providers.deepseek]\nbase_url = '{stage.vendor.url('deepseek')}'")
    ferry.write(".env", f"DEEPSEEK_API_KEY={stage.vendor.key}")
    steps = "steps: [{choose: I am}, {say: Lovely bread., expect: {lines: Who took it, choices: []}}]"
    (scenario,) = read_scenarios(ferry.write("s.yaml", steps))
    stage.vendor.script('{"english": ""}', '{"english": "", "The player is kind to the cook.": "yes"}')
    model = (project := Project(load(ferry.config))).model("deepseek")
    result = await project.run(scenario, model)
    await model.providers.close()
    assert result.verdict == "passed", result.report
    assert len(stage.vendor.requests) == 2
