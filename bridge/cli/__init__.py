"""The `tablet-bridge` command. Each subcommand is a module with `add_arguments` and `run`, imported only when named."""

import argparse
import importlib
import io
import os
import sys

from bridge import installed
from bridge.errors import BridgeError

SUBCOMMANDS = {
    "demo": "Play the sample station. Needs no key.",
    "serve": "Run the server for a game.",
    "chat": "The tablet in a terminal.",
    "init": "Write a working bridge.toml, commands/ and scenarios/.",
    "commands": "List the commands of the packs.",
    "call": "Run one command with no model.",
    "test": "Run scenarios.",
    "doctor": "Check the config, packs, keys, data folder and providers.",
    "model": "Download the local model.",
    "saves": "List, export, import, verify or delete saved slots.",
    **installed.SUBCOMMANDS,
    "locales": "Check translations, write their template, or export them for Unity.",
    "token": "Mint a player token for a hosted bridge.",
    "players": "Export or erase everything about a player.",
    "sidecar": "Build what a game ships: the bridge with no Python, and its files.",
}


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"tablet-bridge {version('tablet-bridge')}")
        parser.exit()


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # On Windows, pipes default to a code page without Chinese.
            stream.reconfigure(encoding="utf-8", errors="replace")
    parser = argparse.ArgumentParser(prog="tablet-bridge", description="Runs a game's in-game tablet chat.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in SUBCOMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if argv[:1] == [name]:
            of_features = installed.modules(f"cli_{name}") if name in installed.SUBCOMMANDS else ()
            module = of_features[0] if of_features else importlib.import_module(f"bridge.cli.{name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    try:
        return int(args.run(args))
    except BridgeError as error:
        print(f"error ({error.code}): {error.message}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    # The reader has left, as `| head` does. Python would complain again when it flushes at exit.
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
