import asyncio
import contextlib
import itertools
import zlib
from collections import Counter

import pytest
from websockets.exceptions import ConnectionClosed

from bridge.client import Client
from tests.support import victim
from tests.support.game import DOOR, statuses


def contact_for(request):
    return ("default", "ada")[zlib.crc32(request.encode()) % 2]


class Player:
    """Keeps two messages under way. It has no memory of calls, so a call that came twice would run twice."""

    def __init__(self, slot, doors):
        self.slot, self.doors = slot, doors
        self.unanswered, self.acknowledged, self.cut = {}, [], {}
        self.opened, self.endings = Counter(), Counter()

    async def come_back(self, stage, url):
        self.game = game = await stage.join(self.slot, url=url, client="same", commands=[DOOR])
        assert game.frames[1]["turns"] == []
        assert all(bubble["status"] != "streaming" for bubble in game.bubbles.values())
        assert not {"running", "confirm"} & {status for each in game.bubbles.values() for status in statuses(each)}
        for turn, text in self.cut.items():
            assert game.bubbles[turn]["text"] == text
            reply = game.bubbles[f"{turn}.r"]
            # Done only if its end reached the disk, and the frame did not reach us.
            assert reply["status"] == "cancelled" or reply["text"].endswith("开了。")
            self.endings[reply["status"]] += 1

    async def play(self):
        game, resend = self.game, list(self.unanswered)
        with contextlib.suppress(ConnectionClosed, AssertionError):
            for sent in itertools.count():
                await game.until(lambda n=sent: n - len(game.all("turn.end")) < 2 + len(resend))
                request = resend[sent] if sent < len(resend) else f"door {next(self.doors)}"
                self.unanswered[request] = None
                await game.send({"type": "say", "id": request, "text": request, "contact": contact_for(request)})

    async def take_stock(self):
        await self.game.closed()
        assert not self.game.all("error")
        ended = {end["turn"] for end in self.game.all("turn.end")}
        self.cut = {ok["turn"]: ok["id"] for ok in self.game.all("ok") if ok["turn"] not in ended}
        for ok in self.game.all("ok"):
            del self.unanswered[ok["id"]]
            self.acknowledged.append(ok["id"])
        self.opened.update(call["args"]["id"] for call in self.game.calls)


@pytest.mark.timeout(3600)
async def test_kills_at_random_moments_lose_no_acknowledged_word_and_repeat_no_command(stage, rng, full):
    doors = itertools.count()
    players = [Player(f"slot{number}", doors) for number in range(4)]
    kills = 1000 if full else 12
    for left in range(kills, -1, -1):
        process, _pipe, url = victim.start(stage.data)
        try:
            await asyncio.gather(*(player.come_back(stage, url) for player in players))
            if not left:
                await check_history(url, players)
                break
            playing = [asyncio.create_task(player.play()) for player in players]
            game, frames = rng.choice(players).game, rng.randint(2, 60)
            await game.until(lambda g=game, n=frames: len(g.frames) >= n)
        finally:
            process.kill()
            process.join()
        await asyncio.gather(*playing, *(player.take_stock() for player in players))
        await stage.stop()
    endings = sum((player.endings for player in players), Counter())
    calls = sum((player.opened for player in players), Counter())
    assert endings["cancelled"] >= kills / 2
    assert set(calls.values()) == {1}
    said = sum(len(player.acknowledged) for player in players)
    print(f"{kills} kills, {said} acknowledged messages, {len(calls)} calls, cut turns {dict(endings)}")


async def check_history(url, players):
    for player in players:
        async with Client(url, player.slot) as client:
            history = await client.history(limit=10**6)
        said = [bubble.text for bubble in history if bubble.role == "player"]
        for contact in ("default", "ada"):  # Only the messages of one thread keep their order.
            kept = [text for text in said if text not in player.unanswered and contact_for(text) == contact]
            assert kept == [text for text in player.acknowledged if contact_for(text) == contact]
        assert len(said) == len(set(said))
        parts = [part for bubble in history for part in bubble.parts or () if part.type == "command"]
        told = {part.args["id"]: part.status for part in parts}
        assert all(told[door] in ("ok", "unknown") for door in player.opened)
        assert all(door in player.opened for door, status in told.items() if status == "ok")
