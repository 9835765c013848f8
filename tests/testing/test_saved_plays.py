"""Whatever was played, each turn that the inspector saves as a scenario passes untouched."""

import asyncio
import json
import random
import re

import pytest
import yaml

from bridge.config.load import load
from bridge.features.story.feature import Story
from bridge.server import Bridge
from bridge.server.inspector import attach
from tests.support.game import spec
from tests.support.ink import export, offer
from tests.support.vendor import calls, says
from tests.web.test_inspector_socket import inspect

PACK = """
    from bridge import Context, Refuse, command

    @command
    async def Haggle(ctx: Context):
        "Haggles."
        ctx.state["mood"] = mood = await ctx.generate("How does the seller feel?", choices=["glad", "cross"])
        return mood

    @command
    def Alarm(ctx: Context, who: str):
        "Sounds the alarm."
        ctx.state["alarms"] = ctx.state.get("alarms", 0) + 1
        ctx.event(f"Alarm {ctx.state['alarms']} sounds.", contact=who, reply=True)
        return "It sounds."

    @command
    def Trust(ctx: Context):
        "Trusts the player."
        ctx.set_fact("trusts", not ctx.facts.get("trusts"), contact=ctx.contact)

    @command(when={"trusts": True})
    def Confide(ctx: Context):
        "Confides."
        ctx.set_fact("told", ctx.facts.get("told", 0) + 1)
"""
CONFIG = """
[contacts.mei]
[contacts.bo]
[contacts.crew]
members = ["mei", "bo"]
[[cues]]
means = "The player swears."
add = {rude = 1}
"""
STORY = """
    EXTERNAL Ring(times)
    VAR rounds = 0
    - (top)
    ~ rounds += 1
    mei: Round {rounds}. {Ring(7): I rang.|No bell.}
    + [To the cook]
      bo: What now? # goal: Sulk.
      + + [Kind # means: The player is kind.] bo: Thank you.
      + + [Tide # says: low tide] bo: Hush.
      + + [Tired # turns: 2] bo: Enough.
      - - -> top
    + [To the crew]
      mei@crew: Who took it? # verdict: Whom does the player accuse?
      + + [Bo] mei@crew: Not Bo.
      + + [Ivy # means: The gardener] mei@crew: Ivy it is.
      + + [No one # otherwise] mei@crew: Speak up.
      - - -> top
    === function Ring(times)
    ~ return true
"""
GAME = [
    spec("Ring", {"times": {"type": "integer"}}),
    spec("Pay", {"coins": {"type": "integer"}}, max_per_turn=1, repeatable=True),
    spec("Gift", max_uses=1),
]
CALLS = {
    "Haggle": {},
    "Alarm": {"who": "bo"},
    "Trust": {},
    "Confide": {},
    "Ring": {"times": 1},
    "Pay": {"coins": 2},
    "Gift": {},
}


class Play:
    """A bridge with the inspector, whose model does what the dice say unless replies are scripted."""

    def __init__(self, stage, desk, seed=0):
        self.stage, self.desk, self.dice = stage, desk, random.Random(seed)

    async def start(self, story=False):
        self.desk.write("pack.py", PACK)
        if story:
            export(self.desk.folder, STORY)
        self.desk.configure('story = {ink = "story.ink.json", pace = 0}\n' * story + CONFIG)
        keys = load(self.desk.config).config.model_dump(exclude_unset=True)
        attach(served := Bridge(self.stage.vendor.config(**keys), self.stage.env, self.stage.data, port=0))
        self.stage.bridge = await served.__aenter__()
        self.stage.vendor.responder = self._respond
        self.game = await self.stage.join(commands=GAME)
        await self.rest()

    def _respond(self, request):
        dice, messages = self.dice, request.body["messages"]
        last = messages[-1]["content"]
        if last.startswith("Statements:"):
            verdicts = {each: dice.choice(["yes", "no", "no"]) for each in re.findall("(?m)^- (.*)", last)}
            return json.dumps({"english": "", **verdicts})
        if last.startswith("Question:"):
            return json.dumps(
                dice.choice([{}, "unreadable", *({each: "yes"} for each in re.findall("(?m)^- (.*)", last))])
            )
        if "How does the seller feel?" in str(messages):
            return json.dumps({"answer": dice.choice(["glad", "cross", "neither"])})
        if messages[-1]["role"] == "tool" or dice.random() < (0.7 if "sounds." in last else 0.2):
            return says(f"Well, {dice.randrange(1000)}.")
        names = dice.sample(sorted(CALLS), dice.randint(1, 2))
        if dice.random() < 0.5:
            return calls(*((name, CALLS[name]) for name in names))
        return says("So. " + "".join(f"[CMD:{name}({', '.join(map(str, CALLS[name].values()))})]" for name in names))

    async def rest(self):
        slot = self.stage.bridge.slots.find("main")
        narrator = slot.feature(Story).narrator
        while slot.log.state.turns or (narrator.task and not narrator.task.done()):
            if narrator.task and not narrator.task.done():
                await asyncio.wait([narrator.task])
            await self.game.ok("history.get", limit=1)
        await self.game.ok("history.get", limit=1)  # Its answer follows the frames that are still on their way.

    async def send(self, kind, **fields):
        answer = await self.game.request(kind, **fields)
        await self.rest()
        return answer

    async def check(self):
        """Saves and runs every turn. Returns the scenarios, oldest first."""
        openers = (each for each in self.stage.log() if each.get("kind") in ("say", "event") and "request" in each)
        async with inspect(self.stage) as ask:
            texts = [await ask("scenario", target=turn) for turn in dict.fromkeys(each["group"] for each in openers)]
        for text in texts:
            result = await self.desk.run(text)
            assert result.verdict == "passed", "\n".join([*result.report, text])
        return list(map(yaml.safe_load, texts))


@pytest.mark.parametrize("story", [False, True])
@pytest.mark.parametrize("seed", range(3))
async def test_every_turn_of_a_random_play_passes(stage, desk, seed, story):
    play = Play(stage, desk, seed)
    await play.start(story)
    dice, contact = random.Random(seed), None
    for number in range(10):
        roll = dice.random()
        if (buttons := offer(play.game)) and roll < 0.8:
            await play.send("choose", bubble=buttons[0], index=dice.randrange(len(buttons[1])))
        elif contact and dice.random() < 0.3:
            await play.send("retry", contact=contact, **dice.choice([{}, {"text": f"Rather {number}"}]))
        else:
            talk = stage.bridge.slots.find("main").feature(Story).narrator.place.talk
            contact = dice.choice([*talk * 8, "mei", "bo", "crew"])
            await play.send("state.set", values={"trusts": dice.random() < 0.5}, contact=dice.choice(["mei", "bo"]))
            await play.send("say", text=dice.choice([f"Hello {number}"] * 4 + ["At low tide"]), contact=contact)
    assert await play.check()


async def test_a_packs_question_and_event_are_answered_as_they_were(stage, desk):
    await (play := Play(stage, desk)).start()
    judged = '{"english": ""}'
    stage.vendor.script(judged, calls(("Haggle", {})), '{"answer": "cross"}', calls(("Alarm", {"who": "mei"})), "Run.")
    stage.vendor.script("Coming. [CMD:Ring(3)]")
    await play.send("say", text="Cheaper?", contact="mei")
    (step,) = (await play.check())[0]["steps"]
    assert step["replies_to"].keys() == {"How does the seller feel?", "Alarm 1 sounds."}
    assert step["expect"]["state"] == {"mood": "cross", "alarms": 1}
    assert {"Ring": {"times": 3}} in step["expect"]["called"]


async def test_a_members_own_fact_is_kept(stage, desk):
    await (play := Play(stage, desk)).start()
    await play.send("state.set", values={"trusts": True}, contact="bo")
    stage.vendor.script('{"english": ""}', "Listen. [CMD:Confide()]")
    await play.send("say", text="Well?", contact="crew", to=["bo"])
    (scenario,) = await play.check()
    assert scenario["contacts"] == {"bo": {"facts": {"trusts": True}}}
    assert scenario["steps"][0]["expect"]["called"] == ["Confide"]


async def test_a_retry_is_refused_for_what_its_first_version_ran(stage, desk):
    await (play := Play(stage, desk)).start()
    judged, reply = '{"english": ""}', "Here. [CMD:Pay(2)] [CMD:Gift()]"
    stage.vendor.script(judged, reply, judged, reply, "No more.")
    await play.send("say", text="Pay me.", contact="mei")
    await play.send("retry", contact="mei")
    _, retry = (await play.check())[1]["steps"]
    assert (retry["retry"], retry["expect"]) == (True, {"called": [], "refused": [{"Pay": {"coins": 2}}]})


async def test_a_turn_of_a_story_starts_at_its_place_and_the_inspector_says_why(stage, desk):
    await (play := Play(stage, desk)).start(story=True)
    await play.send("choose", bubble=offer(play.game)[0], index=0)
    async with inspect(stage) as ask:
        story = await ask("story")
        assert (story["where"].rpartition("ink:")[2], story["goal"], story["fault"]) == ("7", "Sulk.", "")
        assert [each["text"] for each in story["exits"]] == ["Kind", "Tide", "Tired"]
        stage.vendor.script('{"english": ""}', '{"english": "", "The player is kind.": "yes"}')
        said = await play.send("say", text="Lovely bread.", contact="bo")
        exits = (await ask("turn", target=said["turn"]))["exits"]
        assert [each["why"] for each in exits] == ["taken", "not_said", "too_soon"]
    (step,) = (await play.check())[1]["steps"]
    assert (step["means"], step["expect"]["lines"]) == (["The player is kind."], ["Thank you.", "Round 2. I rang."])
    assert "reply" not in step
