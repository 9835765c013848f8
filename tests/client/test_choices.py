"""A story's choices through the Python client."""

import pytest

from bridge.client import Client
from bridge.errors import BridgeError
from tests.support.ink import story_keys


async def test_a_choice_is_taken_once_and_a_load_opens_it_again(stage):
    await stage.start(**story_keys(stage.folder, "bo: Tea?\n* [Yes]\n* [No]\n- bo: Fine.\n-> END"))
    async with Client(stage.bridge.url, "main") as client:
        choices = await client.until(lambda: client.choices)
        assert (choices.contact, choices.options) == ("bo", ("Yes", "No"))
        saved = await client.save()
        ok = await client.choose(choices.bubble, 1)
        await client.until(lambda: client.bubbles[-1].text == "Fine.")
        assert (client.bubbles[1].id, client.bubbles[1].text, client.choices) == (ok.bubble, "No", None)
        with pytest.raises(BridgeError) as refusal:
            await client.choose(choices.bubble, 0)
        assert refusal.value.code == "choice_closed"
        await client.load(saved)
        assert client.choices == choices
