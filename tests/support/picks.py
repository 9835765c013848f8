"""Answers that a scripted vendor gives to a pick."""

import json

REDACTING_PACK = """
    from bridge import hook

    @hook("before_request")
    def redact(messages):
        for message in messages:
            message["content"] = message["content"].replace("555-0100", "a number")
"""


def picks(*made, meaning="The player wants something.", should="serve the player"):
    """Each call is a name and its arguments. With none, the player only talks."""
    listed = [{"name": name, "arguments": arguments} for name, arguments in made or [("just_talk", {})]]
    return json.dumps({"meaning": meaning, "character_should": should, "calls": listed})
