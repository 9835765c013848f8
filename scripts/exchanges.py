"""Records `protocol/exchanges` from a real bridge that runs the scripted model: `python scripts/exchanges.py`."""

import asyncio
import json
import tempfile
from pathlib import Path
from typing import Any

from websockets.asyncio.client import ClientConnection, connect

from bridge.config.load import read_config
from bridge.server import Bridge

FOLDER = Path(__file__).resolve().parent.parent / "protocol" / "exchanges"

Json = dict[str, Any]

_CONFIG = """
provider = "scripted"
providers.scripted = { rules = "rules.toml", chunk_delay_s = 0.01 }
contacts.default = { name = "Nova" }
contacts.ada = { name = "Ada" }
contacts.bo = { name = "小波" }
"""
_RULES = """
unmatched = { en = "I am listening.", zh = "我在听。" }
results = [{ status = "ok", say = { en = "It is open.", zh = "门开了。" } }]
answers = [{ hear = [["guard"]], value = "flee" }, { value = { guilty = true } }]
suggestions = [{ say = [{ en = "Who is there?" }, { en = "Open door 1" }] }]

[[rules]]
hear = [["open", "打开"], ["door", "号门"]]
call = "OpenDoor"
args = { id = "{number}" }
say = { en = "One moment.", zh = "稍等。" }
"""
_DOOR = {
    "name": "OpenDoor",
    "description": "Open a door.",
    "parameters": {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]},
}


class Recording:
    """A bare client that writes down every frame."""

    socket: ClientConnection

    def __init__(self, url: str, slot: str) -> None:
        self.lines: list[Json] = []
        self._url = url
        self._hello = {"type": "hello", "protocol": 1, "slot": slot}
        self._seen = self._requests = 0

    async def join(self, **fields: Any) -> None:
        self.socket = await connect(self._url, proxy=None)
        self._hello |= {key: fields[key] for key in fields.keys() & {"locale"}}
        await self.send({**self._hello, "client": "c41f", **fields})
        if not (await self.next("welcome"))["resumed"]:
            await self.next("snapshot")

    async def drop(self) -> Json:
        """Returns what to send as `hello.resume`."""
        await self.socket.close()
        self.lines.append({"dropped": True})
        frames = [line["server"] for line in self.lines if "server" in line]
        epoch = [frame["epoch"] for frame in frames if frame["type"] == "snapshot"][-1]
        return {"epoch": epoch, "seq": [frame["seq"] for frame in frames if "seq" in frame][-1]}

    async def send(self, frame: Json) -> None:
        self._seen = len(self.lines)
        self.lines.append({"client": frame})
        await self.socket.send(json.dumps(frame))

    async def request(self, kind: str, answer: str = "ok", **fields: Any) -> Json:
        self._requests += 1
        await self.send({"type": kind, "id": f"r{self._requests}", **fields})
        return await self.next(answer)

    async def next(self, kind: str, having: str = "") -> Json:
        """Returns the first frame of this type, and with this text in it, since the last one was sent."""
        while True:
            for line in self.lines[self._seen :]:
                if "server" in line and line["server"]["type"] == kind and having in json.dumps(line["server"]):
                    return dict(line["server"])
            self.lines.append({"server": json.loads(await self.socket.recv())})

    async def expect(self) -> str:
        """Notes what a client should hold now, from the snapshot that a second client gets. Returns the checkpoint."""
        await self.request("state.get")
        async with connect(self._url, proxy=None) as other:
            await other.send(json.dumps(self._hello))
            await other.recv()
            snapshot = json.loads(await other.recv())
        self.lines.append({"expect": {key: snapshot[key] for key in ("bubbles", "checkpoint")}})
        return str(snapshot["checkpoint"])

    async def answer_call(self) -> None:
        await self.request("command.result", call=(await self.next("command.call"))["call"], ok=True)
        await self.next("turn.end")
        await self.expect()


async def command(game: Recording) -> None:
    await game.join(commands=[_DOOR], locale="zh-CN")
    await game.request("say", text="打开1号门")
    await game.answer_call()
    await game.request("say", answer="error", text="Hello", contact="nobody")


async def confirm(game: Recording) -> None:
    await game.join(commands=[{**_DOOR, "confirm": True}])
    await game.request("say", text="Open door 2")
    asking = await game.next("bubble.update", having='"confirm"')
    await game.request("confirm", call=asking["bubble"]["parts"][-1]["call"], allow=True)
    await game.answer_call()


async def reconnect(game: Recording) -> None:
    await game.join(commands=[_DOOR])
    await game.request("say", text="Open door 1")
    await game.next("command.call")
    await game.join(commands=[_DOOR], resume=await game.drop())
    await game.answer_call()


async def save_and_load(game: Recording) -> None:
    await game.join()
    await game.request("post", text="Welcome aboard.", attachment={"asset": "dock", "caption": "The dock"})
    await game.request("post", text="It is dawn.", when={"hour": {">=": 6}})
    saved = await game.expect()
    for _ in range(2):
        await game.request("state.set", values={"hour": 6})
        await game.next("bubble.add")
        await game.expect()
        await game.request("checkpoint.load", checkpoint=saved)
        await game.expect()


async def group(game: Recording) -> None:
    await game.join()
    secret = {"text": "You saw the cook leave.", "when": {"trust": {">=": 60}}}
    await game.request("contact.set", contact="ada", secrets=[secret])
    await game.request("contact.set", contact="crew", name="Crew", members=["ada", "bo"])
    await game.request("say", text="Anybody there?", contact="crew", to=["ada", "bo"])
    await game.next("turn.end")
    await game.expect()


async def generate(game: Recording) -> None:
    await game.join()
    await game.request("generate", prompt="What does the guard do?", choices=["fight", "flee"])
    schema = {"type": "object", "properties": {"guilty": {"type": "boolean"}}, "required": ["guilty"]}
    await game.request("generate", prompt="Did the cook do it?", schema=schema, contact="ada")
    await game.request("suggest", count=2)
    await game.expect()


async def record() -> dict[str, list[Json]]:
    recorded = {}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder, "rules.toml").write_text(_RULES, encoding="utf-8")
        (config := Path(folder, "bridge.toml")).write_text(_CONFIG, encoding="utf-8")
        async with asyncio.timeout(120), Bridge(read_config(config), {}, Path(folder, "data"), port=0) as bridge:
            for play in (command, confirm, reconnect, save_and_load, group, generate):
                await play(game := Recording(bridge.url, play.__name__))
                await game.socket.close()
                recorded[play.__name__] = game.lines
    return recorded


if __name__ == "__main__":
    for name, lines in asyncio.run(record()).items():
        text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
        (FOLDER / f"{name}.jsonl").write_text(text, encoding="utf-8", newline="\n")
