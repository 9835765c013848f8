"""Answers that a scripted vendor gives to a pick."""

import json


def picks(*made, meaning="The player wants something.", should="serve the player"):
    """Each call is a name and its arguments. With none, the player only talks."""
    listed = [{"name": name, "arguments": arguments} for name, arguments in made or [("just_talk", {})]]
    return json.dumps({"meaning": meaning, "character_should": should, "calls": listed})
