"""Handles the requests that tie a slot to the game's own saves."""

from collections.abc import Iterable
from functools import partial

import orjson

from bridge.api.context import RequestContext
from bridge.engine.slot import Slot
from bridge.errors import BridgeError
from bridge.protocol import IN_FLIGHT, requests
from bridge.protocol.outgoing import Ok
from bridge.slot.view import View, resolve
from bridge.storage import checkpoint_transfer, queries
from bridge.storage.entries import now
from bridge.storage.index import IMPORTED, Index
from bridge.storage.journal import Journal
from bridge.storage.schema import Save, SaveDetails

MOST_SAVES = 500


async def load(slot: Slot, checkpoint: str, request: str | None = None) -> None:
    slot.log.save_streamed_words()  # The checkpoint may hold them.
    view = await slot.log.view(checkpoint)  # This comes first, so that an unknown checkpoint changes nothing.
    slot.stop_work()
    slot.clients.forget_absent()
    slot.log.journal.move(view.head, view.head_parent, "load", request)
    slot.log.show(view, "load")


async def is_in_play(journal: Journal, ids: Iterable[str]) -> bool:
    """Returns whether what one of these requests wrote is part of the present play."""
    head = journal.head

    def on_path(index: Index) -> bool:
        oks = filter(None, (queries.ack(index, f"{start}{each}") for each in ids for start in ("", IMPORTED)))
        places = (index.place(ok["checkpoint"].removesuffix(IN_FLIGHT)) for ok in oks)
        return any(place and index.path(head).passes(*place) for place in places)

    return await journal.read(on_path)


async def create(context: RequestContext, frame: requests.CheckpointCreate) -> Ok:
    context.log.save_streamed_words()
    return {}


async def load_checkpoint(context: RequestContext, frame: requests.CheckpointLoad) -> Ok:
    try:
        await load(context.slot, frame.checkpoint, frame.id)
    except BridgeError:
        context.slot.clients.failed_loads.append((frame.id, context.log.journal.ledger.play))
        raise
    return {}


async def export(context: RequestContext, frame: requests.CheckpointExport) -> Ok:
    # The cursor names the checkpoint too, since the head may move between two pages.
    after, _, checkpoint = (frame.cursor or "").partition(":")
    if frame.cursor is None:
        after, checkpoint = "0", context.log.checkpoint if frame.checkpoint is None else frame.checkpoint
    elif not (after.isascii() and after.isdigit() and len(after) < 18):
        raise BridgeError("bad_frame", "checkpoint.export.cursor: should be the `next` of the page before.")
    context.log.save_streamed_words(more=True)  # The checkpoint may hold them.
    # Even text that does not compress then fits into a checkpoint.import frame.
    page_bytes = context.log.runtime.config.limits.frame_bytes
    page_bytes = min(page_bytes, context.client.max_frame_bytes or page_bytes) // 2

    def page(index: Index) -> tuple[str, int | None]:
        return checkpoint_transfer.export_page(index, resolve(index, checkpoint), int(after), page_bytes)

    data, following = await context.log.journal.read(page)
    return {"checkpoint": checkpoint, "data": data, "next": None if following is None else f"{following}:{checkpoint}"}


async def import_page(context: RequestContext, frame: requests.CheckpointImport) -> Ok:
    entries = await context.log.journal.read(partial(checkpoint_transfer.missing_entries, page=frame.data))
    # A small frame may unpack to megabytes.
    if (
        (most := context.log.runtime.most_slot_bytes)
        and entries
        and context.log.journal.size + len(orjson.dumps(entries)) > most
    ):
        raise BridgeError("slot_full", "The page would take the slot past hosted.slot_bytes.")
    for entry in entries:
        context.log.journal.record(entry)
    return {"added": len(entries)}


async def list_saves(context: RequestContext, frame: requests.SaveList) -> Ok:
    return {"saves": list((await context.log.journal.read(queries.named_saves)).values())}


async def set_save(context: RequestContext, frame: requests.SaveSet) -> Ok:
    journal, save = context.log.journal, frame.save
    await journal.read(partial(resolve, checkpoint=save.checkpoint))  # This refuses an unknown checkpoint.
    if len({save.id, *await journal.read(queries.named_saves)}) > MOST_SAVES:
        raise BridgeError("too_many_saves", f"A slot's list holds up to {MOST_SAVES} saves.")
    details = SaveDetails(checkpoint=save.checkpoint, name=save.name, at=save.at, automatic=save.automatic)
    await _record(journal, Save(kind="save", save=save.id, details=details))
    return {}


async def delete_save(context: RequestContext, frame: requests.SaveDelete) -> Ok:
    await _record(context.log.journal, Save(kind="save", save=frame.save))
    return {}


async def _record(journal: Journal, entry: Save) -> None:
    """The list goes by time, so a clock that is behind must not put a change before those that it follows."""
    earlier = await journal.read(queries.save_entries)
    journal.record(entry | {"at": max([now(), *(each["at"] for each in earlier[-1:])])})


async def delete(context: RequestContext, frame: requests.SlotDelete) -> Ok:
    context.slot.stop_work()
    await context.log.journal.safe()
    await context.log.journal.erase(frame.id)
    context.log.show(View(), "load")
    context.log.announce_providers()
    return {}
