"""Has one player play the project until it ends, stalls or runs out of moves."""

import random
from dataclasses import dataclass

from bridge.engine.gateway import ModelGateway
from bridge.engine.slot import Slot
from bridge.errors import BridgeError
from bridge.features.story.feature import Story
from bridge.features.story.markup import Exit
from bridge.features.story.playtest import waits
from bridge.features.story.playtest.player import Player
from bridge.features.story.playtest.records import Play
from bridge.features.story.playtest.spending import Meter
from bridge.features.story.playtest.survey import Survey, as_world
from bridge.features.story.playtest.transcript import Transcriber
from bridge.features.story.scenario import ending_of
from bridge.features.story.scene import Scene
from bridge.testing.running import Model
from bridge.testing.scenario import Step


@dataclass(frozen=True, slots=True)
class Table:
    """What all the plays of a run have in common."""

    survey: Survey
    game: Model
    player: Model
    moves: int
    patience: int

    async def play(self, play: Play, style: str, meter: Meter) -> None:
        """Fills in `play`. Raises `BridgeError` at a cap, or if a provider fails."""
        play.world = self.survey.world | {"locale": play.language} | ({"has_model": True} if self.survey.book else {})
        player = Player(style, play.language, self.player, ModelGateway(play.id, [meter]), random.Random(play.id))
        transcriber, spot, idle = Transcriber(play), None, 0
        async with self.survey.project.open_playthrough(as_world(play.world), self.game, [meter, transcriber]) as game:
            transcriber.flush({})
            narrator = game.slot.feature(Story).narrator
            while True:
                meter.purse.check()
                scene = await narrator.scene()
                if narrator.fault:
                    play.outcome, play.detail = "fault", narrator.fault
                    return
                if scene:
                    if ending := ending_of(scene):
                        play.outcome, play.detail, play.where = "ending", ending, ""
                        return
                    idle, spot = idle + 1 if spot == scene.step.here.state else 0, scene.step.here.state
                    if self._is_stuck(scene, play, idle):
                        return
                if len(play.steps) >= self.moves:
                    play.outcome = "out_of_moves"
                    return
                if not (step := await player.move(game.slot.log)):
                    return
                before = self._locked(game.slot)
                play.steps.append(step)
                played = await game.play(Step.model_validate(step))
                meter.purse.check()
                if played.status == "error":
                    raise BridgeError("turn_failed", f"A reply failed: {played.error}")
                after = self._locked(game.slot)
                script = transcriber.flush({who: [x for x in before[who] if x in after[who]] for who in before})
                step |= script | ({} if played.status == "done" else {"expect": {"status": played.status}})

    def _is_stuck(self, scene: Scene, play: Play, idle: int) -> bool:
        """Notes on the play how it would end here."""
        exits, open_now = [Exit.of(each.tags) for each in scene.step.choices], scene.exits()
        play.where, play.outcome = waits.where(scene.book, scene.step), "stalled"
        play.detail = waits.described(exits)
        if not open_now and waits.only_the_game(self.survey, exits):
            play.outcome = "waits_for_game"
            if not self.survey.has_packs:  # A pack's command may yet set the fact.
                return True
        return idle >= self.patience + max((each.turns or 0 for each in open_now.values()), default=0)

    def _locked(self, slot: Slot) -> dict[str, list[str]]:
        def of(contact: str) -> list[str]:
            rules = slot.catalog.rule_context(contact)
            return [each["text"] for each in self.survey.secrets(contact) if not rules.holds(each["when"])]

        return {contact: of(contact) for contact in self.survey.contacts.ids}
