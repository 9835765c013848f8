"""The tablet in a terminal. Piped input is one message a line."""

import argparse
import os
import sys
from functools import partial
from pathlib import Path

from bridge.cli import options
from bridge.cli.terminal.lines import Line
from bridge.cli.terminal.piped import PipedConsole
from bridge.cli.terminal.rest import story_task
from bridge.cli.terminal.saves import NamedSaves
from bridge.cli.terminal.tablet import Tablet
from bridge.cli.terminal.words import Words
from bridge.client import Client
from bridge.config.load import load
from bridge.errors import BridgeError
from bridge.protocol import DEFAULT_CONTACT
from bridge.server import Bridge, event_loop
from bridge.storage.places import default_data_dir


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--url", help="join a running bridge, such as ws://127.0.0.1:8765/ws (token: BRIDGE_TOKEN)")
    options.add_config(parser)
    options.add_data_dir(parser)
    parser.add_argument("--slot", default="main", help="the playthrough (default: main)")
    parser.add_argument("--contact", help="the character to talk to (default: the first visible one)")
    parser.add_argument("--lang", help="such as en, zh or ja; default: the system's language")


def run(args: argparse.Namespace) -> int:
    return event_loop.run(_chat(args))


async def _chat(args: argparse.Namespace) -> int:
    data_dir = options.data_dir(args)

    join = partial(converse, slot=args.slot, contact=args.contact, lang=args.lang, data_dir=data_dir)

    if args.url and args.config:
        raise BridgeError("bad_config", "With --url, the running bridge's own config applies. Leave out --config.")
    if args.url:
        return await join(args.url, token=os.environ.get("BRIDGE_TOKEN"))

    loaded = load(args.config)
    async with Bridge(loaded.config, loaded.env, data_dir, host="127.0.0.1", port=0) as bridge:
        try:
            return await join(bridge.url, token=loaded.env.get("BRIDGE_TOKEN"), own=bridge)
        except BridgeError as error:
            if error.code != "slot_locked":
                raise
            raise BridgeError(
                error.code,
                f"Slot {args.slot!r} is open in a running bridge. Join it with --url (ws://127.0.0.1:8765/ws unless "
                "it printed another), or choose another --slot.",
            ) from None


async def converse(
    url: str,
    slot: str,
    *,
    token: str | None = None,
    contact: str | None = None,
    lang: str | None = None,
    data_dir: Path | None = None,
    own: Bridge | None = None,
) -> int:
    """Runs the tablet against the bridge at `url`, and returns the exit code. Named saves go in `data_dir`.
    `own` is that bridge, if it runs in this process.
    """
    words = Words(lang, catalogues=own.context.catalogues if own else None)
    async with Client(url, slot, token=token or None, locale=words.lang) as client:
        known = [each.id for each in client.contacts]
        if contact not in (None, DEFAULT_CONTACT, *known):  # `default` answers even where it is not listed.
            raise BridgeError("unknown_contact", f"--contact {contact}: " + words("choose", names=", ".join(known)))
        tablet = Tablet(client, contact, words, NamedSaves(data_dir or default_data_dir(), slot))
        own_slot = own.slots.find(slot) if own else None
        tablet.story.is_known |= story_task(own_slot) is not None
        greeting = [Line("quiet", words("welcome", slot=slot, model=tablet.model())), *tablet.key_hint()]
        if _is_screen():
            from bridge.cli.terminal.screen import ScreenConsole

            return await ScreenConsole(tablet).run(greeting)
        return await PipedConsole(tablet, own_slot).run(greeting)


def _is_screen() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
