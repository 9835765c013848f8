"""Writes the scenario that plays up to a finding."""

from copy import deepcopy

import yaml

from bridge.features.story.playtest.records import KINDS, Finding, Play

_OF_A_MODEL = "The last step has no reply, since it tests a real model: tablet-bridge test --provider NAME"
_OF_THE_STORY = "It plays up to the finding, with scripted replies. Add to the last `expect` what should come there."


def scenario(finding: Finding, play: Play) -> str:
    count = len(play.steps) if finding.line is None or not finding.expect else play.lines[finding.line].step
    # A step in which the story moved by itself has nothing to send.
    steps = [each for each in deepcopy(play.steps[:count]) if each] or [{}]
    last = steps[-1]
    if finding.expect and "say" in last:
        last.pop("reply", None)
        last["expect"] = finding.expect
    else:
        last["expect"] = last.get("expect") or (
            {"status": "done"} if last.keys() & {"say", "choose"} else {"lines": []}
        )
    name = f"{KINDS[finding.kind]}: {finding.text}"
    text = yaml.safe_dump({"name": name, **play.world, "steps": steps}, allow_unicode=True, sort_keys=False, width=110)
    return f"# {_OF_A_MODEL if finding.expect else _OF_THE_STORY}\n{text}"
