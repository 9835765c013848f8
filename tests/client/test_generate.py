"""`generate` and `suggest` through the Python client."""

import asyncio
import enum
from dataclasses import dataclass

import pytest

from bridge.errors import BridgeError
from tests.support.vendor import says


class Move(enum.Enum):
    FIGHT = "fight"
    FLEE = "flee"


@dataclass
class Plan:
    move: Move
    steps: list[int]


async def test_answers_have_the_type_that_was_asked_for_and_a_load_ends_one(stage):
    await stage.start()
    stage.vendor.script('{"move": "Flee", "steps": [1]}', "fight", "b", "Halt!", '["Hi"]', says([asyncio.Event()]))
    async with stage.client() as client:
        assert await client.generate("Plan.", Plan) == Plan(Move.FLEE, [1])
        assert await client.generate("Move.", Move) is Move.FIGHT
        assert await client.generate("Pick.", choices=("a", "b")) == "b"
        assert (await client.generate("Bark.", contact="default"), await client.suggest()) == ("Halt!", ["Hi"])
        slow = asyncio.create_task(client.generate("A speech."))
        await stage.vendor.request(5)
        await client.load("")
        with pytest.raises(BridgeError, match="rewound"):
            await slow
