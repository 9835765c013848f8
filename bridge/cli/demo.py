"""`tablet-bridge demo`"""

import argparse
import contextlib
import logging
import os
import stat
import sys
import threading
import webbrowser
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from bridge.cli import options
from bridge.cli.model import download_with_bar
from bridge.cli.serve import stop_signal
from bridge.client import Client
from bridge.config.env import read_env
from bridge.config.local import LOCAL, resolve_model
from bridge.config.model import ProviderConfig
from bridge.config.samples import can_run_ink, demo_config
from bridge.errors import BridgeError
from bridge.protocol import DEFAULT_CONTACT
from bridge.providers.local.models import DEFAULT, gigabytes, locate
from bridge.providers.local.provider import INSTALL, NOT_INSTALLED, is_installed
from bridge.providers.pool import SCRIPTED
from bridge.providers.profiles import BUILT_IN
from bridge.server import Bridge, event_loop, inspector, model_offer
from bridge.server.access import TOKEN_VARIABLE
from bridge.server.pages import station_page

PORT = 8765
SLOT = "demo"
MYSTERY_HINT = "To play the mystery, type /contact crew."
NO_MYSTERY = "The mystery is left out, since bink, which runs ink, has no build for this machine."
OWN = "custom"
"""The name of the provider at `--base-url`."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--no-open", action="store_true", help="print the address and open no browser")
    where.add_argument("--terminal", action="store_true", help="play in the terminal; the default for piped input")
    parser.add_argument("--port", type=int, help=f"default: {PORT}, or a free one if that is busy")
    model = parser.add_mutually_exclusive_group()
    model.add_argument("--local", action="store_true", help="play on a real model on this machine, downloaded once")
    model.add_argument("--base-url", help="play on this OpenAI-compatible server")
    parser.add_argument("--model", help="the model's id at --base-url; with --local, a file or owner/repo/file.gguf")
    parser.add_argument("--api-key-env", metavar="NAME", help="the variable that holds the key for --base-url")
    options.add_data_dir(parser)


def run(args: argparse.Namespace) -> int:
    return event_loop.run(_demo(args))


async def _demo(args: argparse.Namespace) -> int:
    env, data_dir = read_env(Path.cwd()), options.data_dir(args)
    own = _own_provider(args)
    if args.local:
        await _get_model(own[LOCAL], env)
    token = env.get(TOKEN_VARIABLE, "").strip() or None
    terminal = args.terminal or (not args.no_open and args.port is None and _is_piped())
    hurries = terminal and _is_piped()
    async with contextlib.AsyncExitStack() as stack:
        try:
            port = args.port if args.port is not None else 0 if terminal else PORT
            bridge = await stack.enter_async_context(_station(env, data_dir, port, own, hurries))
        except BridgeError as error:
            if error.code != "cannot_listen" or args.port is not None:
                raise
            bridge = await stack.enter_async_context(_station(env, data_dir, 0, own, hurries))
        if args.local:
            print("Loading the model.", file=sys.stderr, flush=True)
            await bridge.runtime.providers.get(LOCAL).start()
        slot = await _open_slot(bridge, token)
        if terminal:
            from bridge.cli.chat import converse

            print(_model_line(bridge), MYSTERY_HINT if can_run_ink() else NO_MYSTERY, sep="\n", file=sys.stderr)
            return await converse(bridge.url, slot, token=token, contact=DEFAULT_CONTACT, data_dir=data_dir, own=bridge)

        logging.basicConfig(format="%(levelname)s %(message)s")
        stop = stop_signal()
        address = f"http://{bridge.address}/" + ("" if slot == SLOT else f"?slot={slot}")
        print(f"The station is at {address}" + (f"#token=<your {TOKEN_VARIABLE}>" if token else ""))
        print(_model_line(bridge), "Press Ctrl-C to stop.", sep="\n", flush=True)
        if not args.no_open:
            address += f"#token={quote(token, safe='')}" if token else ""
            # In a thread, since some browsers' commands return only when the window closes.
            threading.Thread(target=_open_browser, args=(address,), daemon=True).start()
        await stop.wait()
    return 0


def _own_provider(args: argparse.Namespace) -> dict[str, ProviderConfig]:
    """The provider that the flags ask for, if any, by its name."""
    if args.local and args.api_key_env:
        raise BridgeError("bad_config", "The local model needs no key. Leave out --api-key-env.")
    if args.local:
        return {LOCAL: ProviderConfig(model=args.model and resolve_model(args.model, Path.cwd()))}
    if args.base_url and args.model:
        return {OWN: ProviderConfig(base_url=args.base_url, model=args.model, api_key_env=args.api_key_env)}
    if args.base_url or args.model or args.api_key_env:
        raise BridgeError(
            "bad_config", "To play on a server of your own, give both --base-url and --model. For a file, add --local."
        )
    return {}


async def _get_model(section: ProviderConfig, env: Mapping[str, str]) -> None:
    if not is_installed():
        raise BridgeError("missing_extra", NOT_INSTALLED)
    if not (model := locate(section.model)).path.is_file():
        await download_with_bar(model, env)


def _station(
    env: Mapping[str, str], data_dir: Path, port: int, own: dict[str, ProviderConfig], hurries: bool
) -> Bridge:
    config = demo_config(pace=0 if hurries else 1)
    config.providers.setdefault(SCRIPTED, ProviderConfig())  # it stays in the picker beside a vendor
    config.providers |= own
    keyed = (name for name, profile in BUILT_IN.items() if env.get(profile.api_key_env or "", "").strip())
    config.provider = next(iter([*own, *keyed]), SCRIPTED)
    if OWN in own:
        config.limits.provider_stall_s = 300  # A local model on a few cores may take minutes to read the first prompt.
    bridge = Bridge(config, env, data_dir, port=port)
    bridge.pages.insert(0, station_page)
    inspector.attach(bridge)
    model_offer.attach(bridge, env)
    return bridge


async def _open_slot(bridge: Bridge, token: str | None) -> str:
    """The first slot that no other demo holds, set to today's provider: a slot remembers the last one picked."""
    provider = bridge.runtime.config.provider
    for slot in (SLOT, *(f"{SLOT}-{number}" for number in range(2, 10))):
        try:
            async with Client(bridge.url, slot, token=token) as client:
                if client.provider != provider:
                    await client.set_provider(provider)
            return slot
        except BridgeError as error:
            if error.code != "slot_locked":
                raise
    raise BridgeError("slot_locked", "Nine demos are running already. Stop one, or give another --data-dir.")


def _model_line(bridge: Bridge) -> str:
    name = bridge.runtime.config.provider
    if name == SCRIPTED:
        variables = " or ".join(str(profile.api_key_env) for profile in BUILT_IN.values())
        install = "" if is_installed() else f"  {INSTALL}\n"
        return (
            f"Model: scripted, not an AI. For a real one, set {variables}, or run one on this machine "
            f"(a download of {gigabytes(DEFAULT.size or 0)}):\n{install}  tablet-bridge demo --local"
        )
    if name == LOCAL:
        return f"Model: {bridge.runtime.providers.get(name).model}, on this machine."
    if name == OWN:
        return f"Model: {bridge.runtime.providers.get(name).model}, at the address of --base-url."
    return f"Model: {name} ({bridge.runtime.providers.get(name).model}), because {BUILT_IN[name].api_key_env} is set."


def _is_piped() -> bool:
    """Not `isatty`: started from an icon or a service there is no terminal, and nothing to read either."""
    try:
        mode = os.fstat(sys.stdin.fileno()).st_mode
    except (AttributeError, OSError, ValueError):
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)


def _open_browser(address: str) -> None:
    # With no desktop, Python would start a text browser, which takes over the terminal and runs no scripts.
    desktop = sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if not (desktop and webbrowser.open(address)):
        print("No browser was found. Open that address in one, or run: tablet-bridge demo --terminal", flush=True)
