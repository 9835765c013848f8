"""Waits until a story has nothing more to write, so that a pipe's next line does not come too early."""

import asyncio

from bridge import installed
from bridge.cli.terminal.story import Story
from bridge.client import Client
from bridge.engine.slot import Slot

QUIET_S = 3.0
"""How long a story on another bridge may be silent, with no choices open, before it is taken to be waiting."""
MOMENT_S = 0.5
"""How long such a story gets to begin, or to take an exit while its choices are still open."""


def story_task(slot: Slot | None) -> asyncio.Task[None] | None:
    """Returns the task that last moved the story on. There is none in a game that has no story."""
    tasks = (work(slot) for work in installed.provided("scenario", "work")) if slot else ()
    return next(filter(None, tasks), None)


async def own_story(client: Client, slot: Slot) -> None:
    while True:
        if task := story_task(slot):
            await asyncio.wait([task])
        await client.request({"type": "state.get"})  # Its answer comes behind every frame so far.
        if client.turns:
            await client.until(lambda: not client.turns)
        elif story_task(slot) is task:
            return


async def joined_story(client: Client, story: Story) -> None:
    """No frame says that a story waits, so this goes by silence."""
    heard = asyncio.Event()
    stop = client.subscribe(lambda _: heard.set())
    try:
        while story.is_known or not client.bubbles:
            await client.until(lambda: not (story.is_known and (story.typists() or client.turns)))
            heard.clear()
            await asyncio.wait_for(heard.wait(), QUIET_S if story.is_known and not client.choices else MOMENT_S)
    except TimeoutError:
        pass
    finally:
        stop()
