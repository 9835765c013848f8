"""Fires the cues that a message calls for, before its reply is asked for."""

import difflib
import logging
from collections.abc import Mapping
from typing import Any

from bridge.commands.conditions import lookup
from bridge.engine.feature import Feature, RunCommand
from bridge.engine.meanings import true_of_message
from bridge.engine.reply import ReplyContext
from bridge.errors import BridgeError
from bridge.features.cues.config import Config, Cue
from bridge.features.cues.entries import Cued
from bridge.features.cues.listening import changes, cues_by_key, rules_for, why_deaf
from bridge.protocol import DEFAULT_CONTACT
from bridge.retrieval.phrases import is_said
from bridge.slot.facts import fact_entries
from bridge.slot.runtime import Runtime
from bridge.storage.entries import extended, message_of
from bridge.storage.schema import Say
from bridge.storage.state import EVERYONE
from bridge.storage.terms import searchable

logger = logging.getLogger(__name__)


class Cues(Feature):
    @classmethod
    def check_config(cls, runtime: Runtime) -> None:
        """It only warns of a contact that looks misspelt, since the game may add one of that id."""
        known = {searchable(each): each for each in (DEFAULT_CONTACT, *runtime.config.contacts)}
        known |= {searchable(old): new for new, each in runtime.config.contacts.items() for old in each.renamed_from}
        for contact in {cue.contact for cue in runtime.config.view(Config).cues} - {*known.values()}:
            if contact and (close := difflib.get_close_matches(searchable(contact), known, n=1)):
                logger.warning("cues.contact: the config has no contact %r. Did you mean %s?", contact, known[close[0]])

    def own_facts(self) -> list[str]:
        return [name for cue in self.log.runtime.config.view(Config).cues for name in cue.set | cue.add]

    async def before_reply(self, turn: ReplyContext, run_command: RunCommand) -> None:
        said, state = turn.opener, self.log.state
        if said["kind"] != "say":
            return
        cues = cues_by_key(self.log.runtime.config)
        listening = {key: cue for key, cue in cues.items() if not why_deaf(key, cue, said, state)}
        heard = {key: cue for key, cue in listening.items() if any(is_said(p, said["text"]) for p in cue.says or ())}
        was = self._fire(turn, said, heard) if heard else {}
        asked = {key: cue for key, cue in listening.items() if cue.means}
        if not asked or turn.typed_by_hand:
            return
        try:
            statements = [str(cue.means) for cue in asked.values()]
            true = await true_of_message(self.models, self.windows, turn, statements, "cues")
        except BridgeError as error:
            logger.warning("The cues of slot %r were not judged, with %s: %s", self.log.name, error.code, error.message)
            self._fire(turn, said, {}, asked=list(asked), error=error.code)
            return
        # The game or another thread may have closed a cue while the model was asked.
        rules = rules_for(self.log.state, turn.contact, was)
        meant = {key: cue for key, cue in asked.items() if cue.means in true and rules.holds(cue.when)}
        late = [key for key, cue in asked.items() if cue.means in true and key not in meant]
        self._fire(turn, said, meant, asked=list(asked), **({"late": late} if late else {}))

    def _fire(self, turn: ReplyContext, said: Say, cues: Mapping[str, Cue], **outcome: Any) -> dict[str, Any]:
        """Commits the cues with their facts in one step, and returns the values that those facts had."""
        state = self.log.state
        facts = state.facts.get(EVERYONE, {})
        values = changes(cues.values(), facts)
        was = {name: lookup(facts, name) for name in values}
        entry = Cued(kind="cued", turn=turn.id, message=message_of(said), fired=list(cues), was=was, now=values)
        turn.write(extended(entry, outcome), *fact_entries(values, state))
        return was


FEATURE = Cues
