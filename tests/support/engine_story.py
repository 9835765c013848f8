"""The story that each engine's tablet plays in its tests."""

from tests.support.ink import export

MARKUP = "[b]{i}<b>好 [1/0]"
STORY = r"""
    bo: Are you awake? # lock
    * [Yes.]
    * [\[b\]\{i\}<b>好 \[1/0\]]
    - bo: The tree is gone. # unlock
    * [Who took it?]
    * [Aha # says: aha]
    - bo: Ask the crew. # lock
    mei@crew: Hello?
    * [Here.]
    - mei@crew: Good. # unlock
    -> END
"""


def story_config(folder, source):
    """Exports the story, and returns a bridge.toml for that folder."""
    return f"""
        provider = "scripted"
        story.ink = "{export(folder, source).name}"
        contacts.mei.name = "Mei"
        contacts.bo.name = "Bo"
        contacts.crew = {{ name = "Crew", members = ["mei", "bo"] }}
    """
