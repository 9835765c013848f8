"""`tablet-bridge serve`"""

import argparse
import asyncio
import contextlib
import gc
import logging
import signal
import sys
from collections.abc import Awaitable
from pathlib import Path
from typing import Any

from bridge.cli import options
from bridge.config.hosted import HostedConfig
from bridge.config.load import load
from bridge.errors import BridgeError
from bridge.server import Bridge, event_loop
from bridge.server.parent import wait_for_exit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_config(parser)
    parser.add_argument(
        "--host", default="127.0.0.1", help="any but loopback needs BRIDGE_TOKEN or [hosted] (default: %(default)s)"
    )
    parser.add_argument("--port", type=int, default=8765, help="0 picks a free one (default: %(default)s)")
    options.add_data_dir(parser)
    parser.add_argument("--parent-pid", type=int, metavar="PID", help="stop when this process has ended")
    parser.add_argument("--inspector", action="store_true", help="serve the designer's inspector at /inspector")
    parser.add_argument("--reload", action="store_true", help="take up edits to packs and prompts while running")
    parser.add_argument(
        "--advertise",
        metavar="HOST:PORT",
        help="where other bridges on the database reach this one (default: found out)",
    )
    parser.add_argument("--health-port", type=int, metavar="N", help="also answer /healthz there, however busy")
    parser.add_argument(
        "--record-pins", type=Path, metavar="FILE", help="add the commands and contacts that the game registers to FILE"
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="also log each refused or failed call")


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("bridge").setLevel(logging.INFO if args.verbose else logging.WARNING)
    loaded = load(args.config)
    hosted = loaded.config.hosted
    if hosted:
        _prepare_to_host(hosted, args)
    stdout = sys.stdout
    # The first line of stdout is the address, whatever a pack prints.
    with contextlib.redirect_stdout(sys.stderr):
        bridge = Bridge(loaded.config, loaded.env, options.data_dir(args), args.host, args.port)
        if args.inspector:
            from bridge.server.inspector import attach

            attach(bridge)
        if args.reload:
            from bridge.server.reload import watch

            watch(bridge, loaded.path)
        bridge.advertise = args.advertise
        if args.health_port is not None:
            from bridge.server.health import HealthServer

            bridge.background_jobs.append(HealthServer(args.host, args.health_port).run)
        if args.record_pins:
            from bridge.hosting.pins import Recorder

            bridge.context.recorder = Recorder(args.record_pins, bridge.runtime.config)

        async def serve() -> None:
            stop = stop_signal()
            async with bridge:
                if hosted:
                    gc.freeze()  # This keeps garbage collections from walking the libraries again.
                print(f"listening {bridge.url}", file=stdout, flush=True)
                if args.inspector:
                    print(f"inspector http://{bridge.address}/inspector", file=sys.stderr)
                await _first(stop.wait(), *([] if args.parent_pid is None else [wait_for_exit(args.parent_pid)]))
                if hosted:
                    stop.clear()  # A second signal cuts the drain short.
                    await _first(bridge.drain(hosted.drain_s), stop.wait())

        event_loop.run(serve())
    return 0


def _prepare_to_host(hosted: HostedConfig, args: argparse.Namespace) -> None:
    from bridge.hosting.logs import JsonFormatter

    if args.record_pins or args.reload:
        raise BridgeError(
            "bad_request", "--record-pins and --reload are for development. Use a config without [hosted]."
        )
    logging.getLogger().handlers[0].setFormatter(JsonFormatter(hosted.log_text))
    logging.getLogger("bridge.hosting").setLevel(logging.INFO)
    logging.captureWarnings(True)
    # With thousands of open slots a full collection stalls every stream, so make them rare.
    gc.set_threshold(20_000, 20, 50)
    if sys.platform != "win32":
        import resource

        # The usual limit of 1024 open files would allow only 1024 players.
        with contextlib.suppress(ValueError, OSError):
            soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
            wanted = max(soft, 4 * hosted.connections)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))


def stop_signal() -> asyncio.Event:
    """Returns an event that is set by Ctrl-C, SIGTERM, a closed terminal, or Ctrl-Break on Windows."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        # nohup has disabled SIGHUP.
        if number is None or (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):
            continue
        try:
            loop.add_signal_handler(number, stop.set)
        except NotImplementedError:  # Windows has no signal handlers on the event loop.
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    return stop


async def _first(*works: Awaitable[Any]) -> None:
    waits = [asyncio.ensure_future(work) for work in works]
    await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
    for wait in waits:
        wait.cancel()
