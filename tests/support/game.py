"""A bridge, the vendor stand-in, and bare sockets to it that check every frame against the protocol's models.

    async def test_…(stage):
        await stage.start(commands=[…])              # any keys of bridge.toml
        game = await stage.join(commands=[DOOR])     # any fields of hello
        stage.vendor.script(says("Open. [CMD:OpenDoor(1)]"))
        end = await game.ask("open door 1")

`Game` is for tests of the wire itself. For a client that reconnects and remembers calls, use `stage.client()`.
"""

import asyncio
import base64
import contextlib
import json
import textwrap
import uuid
import zlib

import msgpack
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from bridge.client import Client
from bridge.protocol.pushes import SERVER_FRAMES
from bridge.server import Bridge


def spec(name, properties=None, **more):
    parameters = {"type": "object", "properties": properties or {}, "required": list(properties or {})}
    return {"name": name, "description": f"{name} for the player.", "parameters": parameters, **more}


DOOR = spec("OpenDoor", {"id": {"type": "integer"}})
GIVE = spec("GiveItem", {"item": {"type": "string"}})


def parts(bubble, kind):
    return [part for part in bubble.get("parts", []) if part["type"] == kind]


def statuses(bubble):
    return [part["status"] for part in parts(bubble, "command")]


async def export(game, checkpoint):
    pages = [await game.ok("checkpoint.export", checkpoint=checkpoint)]
    while pages[-1]["next"]:
        pages.append(await game.ok("checkpoint.export", cursor=pages[-1]["next"]))
    return [page["data"] for page in pages]


def unpacked(pages):
    return "".join(zlib.decompress(base64.b64decode(page)).decode() for page in pages)


async def imported(game, pages):
    return sum([(await game.ok("checkpoint.import", data=page))["added"] for page in pages])


class Game:
    def __init__(self, socket, binary):
        self.socket = socket
        self.binary = binary
        self.frames = []
        self.bubbles = {}
        self.calls = []
        self.checkpoint = None
        self.cursor = {}
        self.answer = lambda call: {"ok": True}
        """Gives the fields of a call's result, or None to leave it unanswered."""
        self._arrived = asyncio.Event()
        self._reader = asyncio.create_task(self._read())

    @property
    def texts(self):
        return [bubble["text"] for bubble in self.bubbles.values()]

    @property
    def last(self):
        return list(self.bubbles.values())[-1]

    def all(self, kind):
        return [frame for frame in self.frames if frame["type"] == kind]

    async def send(self, frame):
        await self.socket.send(msgpack.packb(frame) if self.binary else json.dumps(frame))

    async def request(self, kind, **fields):
        """The `ok` or `error`."""
        frame, start = {"type": kind, "id": uuid.uuid4().hex[:12], **fields}, len(self.frames)
        await self.send(frame)
        return await self.until(
            lambda: next(
                (f for f in self.frames[start:] if f["type"] in ("ok", "error") and f["id"] == frame["id"]), None
            )
        )

    async def ok(self, kind, **fields):
        answer = await self.request(kind, **fields)
        assert answer["type"] == "ok", answer
        return answer

    async def refused(self, kind, **fields):
        """The error's code."""
        answer = await self.request(kind, **fields)
        assert answer["type"] == "error", answer
        return answer["code"]

    async def ask(self, text, **fields):
        """The `turn.end`."""
        return await self.ended(await self.ok("say", text=text, **fields))

    async def ended(self, ok):
        return await self.frame("turn.end", turn=ok["turn"])

    async def frame(self, kind, **fields):
        return await self.until(lambda: next((f for f in self.all(kind) if fields.items() <= f.items()), None))

    async def until(self, found):
        try:
            async with asyncio.timeout(30):
                while not (result := found()):
                    if self._reader.done():
                        self._reader.result()
                        raise AssertionError(f"The socket closed. Frames: {self.frames[-8:]}")
                    self._arrived.clear()
                    await self._arrived.wait()
        except TimeoutError:
            raise AssertionError(f"It never came. Frames: {self.frames[-8:]}") from None
        return result

    async def closed(self):
        """The close code."""
        await self._reader
        return self.socket.close_code

    async def drop(self):
        self.socket.transport.abort()
        await self._reader

    async def _read(self):
        try:
            with contextlib.suppress(ConnectionClosed):
                async for message in self.socket:
                    assert isinstance(message, bytes) == self.binary
                    frame = msgpack.unpackb(message) if self.binary else json.loads(message)
                    model = SERVER_FRAMES[frame["type"]]
                    model.model_validate(frame)
                    assert frame.keys() <= model.model_fields.keys(), frame
                    self.frames.append(frame)
                    await self._apply(frame)
                    self._arrived.set()
        finally:
            self._arrived.set()

    async def _apply(self, frame):
        kind = frame["type"]
        if kind == "snapshot":
            self.bubbles = {bubble["id"]: json.loads(json.dumps(bubble)) for bubble in frame["bubbles"]}
            self.cursor = {"epoch": frame["epoch"], "seq": -1}
        if "seq" in frame:
            assert frame["seq"] > self.cursor["seq"], frame
            self.cursor["seq"] = frame["seq"]
        if kind != "ok":
            self.checkpoint = frame.get("checkpoint", self.checkpoint)
        if kind in ("bubble.add", "bubble.update"):
            assert (frame["bubble"]["id"] in self.bubbles) == (kind == "bubble.update"), frame
            self.bubbles[frame["bubble"]["id"]] = json.loads(json.dumps(frame["bubble"]))
        elif kind == "bubble.delta":
            bubble = self.bubbles[frame["bubble_id"]]
            bubble["text"] += frame["text"]
            if "parts" in bubble:
                if bubble["parts"][-1]["type"] != "text":
                    bubble["parts"].append({"type": "text", "text": ""})
                bubble["parts"][-1]["text"] += frame["text"]
        elif kind == "bubble.remove":
            for bubble in frame["bubble_ids"]:
                del self.bubbles[bubble]
        elif kind == "command.call":
            self.calls.append(frame)
            if (result := self.answer(frame)) is not None:
                await self.send({"type": "command.result", "call": frame["call"], **result})


class Stage:
    def __init__(self, vendor, folder):
        self.vendor = vendor
        self.folder = folder
        self.data = folder / "data"
        self.bridge = None
        self.env = dict(vendor.env)
        self._keys = {}
        self._games = []

    async def start(self, **keys):
        """Also restarts, with these keys over the earlier ones. Every other key has its shipped default."""
        await self.stop()
        self._keys |= keys
        bridge = Bridge(self.vendor.config(**self._keys), self.env, self.data, port=0)
        self.bridge = await bridge.__aenter__()

    async def stop(self):
        bridge, self.bridge = self.bridge, None
        if bridge:
            await bridge.__aexit__()
        games, self._games = self._games, []
        for game in games:
            await game.socket.close()
            await game.closed()

    async def connect(self, binary=False, url=None, **options):
        """A socket that has not said hello; with `url`, to a bridge in another process."""
        if not (url or self.bridge):
            await self.start()
        game = Game(await connect(url or self.bridge.url, max_size=None, proxy=None, **options), binary)
        self._games.append(game)
        return game

    async def join(self, slot="main", *, binary=False, after=None, url=None, **hello):
        """With `after`, resumes where that game's socket stopped."""
        game = await self.connect(binary, url)
        if after:
            game.bubbles, game.cursor, game.answer = after.bubbles, dict(after.cursor), after.answer
            hello["resume"] = after.cursor
        await game.send({"type": "hello", "protocol": 1, "slot": slot, **hello})
        if not (await game.frame("welcome"))["resumed"]:
            await game.frame("snapshot")
        return game

    async def rejection(self, **hello):
        """The error that a hello gets."""
        game = await self.connect()
        await game.send({"type": "hello", "protocol": 1, "slot": "main", **hello})
        assert await game.closed() == 1008
        return game.frames[0]

    def client(self, slot="main", **options):
        return Client(self.bridge.url, slot, **options)

    def pack(self, source, name="pack.py"):
        path = self.folder / name
        path.write_text(textwrap.dedent(source), encoding="utf-8")
        return path

    def log_path(self, slot="main"):
        return self.data / "saves" / slot / "log.jsonl"

    def only_log(self, data, slot="main"):
        """Leaves these bytes as all that the machine has of a slot."""
        self.log_path(slot).write_bytes(data)
        (self.data / "kept" / f"{slot}.entries").unlink(missing_ok=True)

    def log(self, slot="main"):
        return [json.loads(line) for line in self.log_path(slot).read_bytes().splitlines()[1:]]

    def messages(self, request=-1):
        return self.vendor.requests[request].body["messages"]

    def prompt(self, request=-1):
        """All that a request said after its system message."""
        return "\n".join(message["content"] or "" for message in self.messages(request)[1:])
