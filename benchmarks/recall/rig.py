"""A real bridge on a long save, with a model that only keeps the requests that it gets."""

import asyncio
import contextlib

import orjson

from bridge.client import Client
from bridge.config.model import Config, ProviderConfig
from bridge.features.memory.feature import Memory
from bridge.features.memory.shared_resources import SharedResources
from bridge.prompt.assembly import measure
from bridge.providers.base import Provider
from bridge.providers.types import Delta, End
from bridge.server import Bridge
from bridge.storage.entries import ROOT, new_id
from bridge.storage.files import FileStore

REQUEST_TOKENS = 4000


class Listener(Provider):
    scripted = True

    def __init__(self):
        super().__init__("listener", ProviderConfig(max_context_tokens=REQUEST_TOKENS))
        self.prompt = None

    async def stream(self, prompt):
        assert measure(prompt) <= REQUEST_TOKENS
        self.prompt = prompt
        yield Delta("I see.")
        yield End("stop")


def save(folder, slot, lines):
    """Writes the lines as a slot's log, unless an earlier run has."""
    store = FileStore(folder)
    if slot in store.slots():
        return
    entries, parent, grand = [], ROOT, ROOT
    for line in lines:
        entry = {"kind": "post", "id": new_id(), "at": f"{line.at:%Y-%m-%dT%H:%M:%S}.000Z", "parent": parent}
        entry |= {"grand": grand, "contact": "default", "group": new_id(), "role": line.role, "text": line.text}
        entries.append(orjson.dumps(entry))
        parent, grand = entry["id"], parent
    log = store.open(slot)
    log.append(entries)
    log.close()


class Player:
    def __init__(self, client, slot, listener):
        self.client, self.slot, self.listener = client, slot, listener
        self.start = None

    async def request_for(self, text):
        """All that the model was sent for this message. No question sees an earlier one."""
        await self.client.load(self.start)
        reply = await self.client.ask(text)
        assert reply.status == "done", reply.end
        return "\n".join(message.content for message in self.listener.prompt.messages)


@contextlib.asynccontextmanager
async def running(folder, recall=True, **memory):
    config = Config.model_validate({"provider": "listener", "context": {"recall": recall}, "memory": memory})
    bridge = Bridge(config, {}, folder, port=0)
    bridge.runtime.providers.add(Listener())
    async with bridge:
        await bridge.runtime.shared(SharedResources).warmed.wait()
        if config.memory.embeddings and bridge.runtime.retriever.encoder is None:
            raise SystemExit("The embedding model did not load.")
        yield bridge


@contextlib.asynccontextmanager
async def playing(bridge, name):
    """At the end of a save, after one more turn, which trims the context and starts the embedding."""
    # Opened first, since a client does not wait as long as indexing a large save on a busy machine may take.
    async with bridge.slots.use(name) as slot, Client(bridge.url, name) as client:
        player = Player(client, slot, bridge.runtime.providers.get("listener"))
        if not slot.log.state.cuts:
            await client.ask("Hello.")
        await asyncio.gather(*slot.feature(Memory).recall.embed("default"))
        player.start = await client.save()
        yield player
        await client.load(player.start)
