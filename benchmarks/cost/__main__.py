"""Measures tokens and money: on nonsense, on LoCoMo's conversations, and with 128 of BFCL's functions."""

import argparse
import asyncio
import tempfile
from pathlib import Path

from benchmarks.cost import commands, conversations
from benchmarks.cost.bill import table
from benchmarks.speed.contenders import BRIDGE, USUAL, Stage
from benchmarks.speed.vendor import Vendor

_QUIZ_EVERY = 5


async def run(args: argparse.Namespace, work: Path) -> None:
    async with Vendor() as vendor:
        stage, held_out = Stage(vendor, work, args.embeddings), not args.tuning
        if args.locomo:
            if not (talks := conversations.real(args.locomo, held_out, args.turns)):
                raise SystemExit(f"No conversation in {args.locomo} has {args.turns} turns.")
            print(table("LoCoMo", await conversations.bills(stage, talks)), flush=True)
            talks = conversations.real(args.locomo, held_out, args.turns, _QUIZ_EVERY)
            bills = await conversations.bills(stage, talks, (BRIDGE, USUAL))
            print(table(f"LoCoMo, a question about the past in every {_QUIZ_EVERY}th turn", bills), flush=True)
        if args.bfcl:
            print(await commands.measure(stage, args.bfcl, held_out), flush=True)
        print(table("Nonsense", await conversations.bills(stage, [conversations.nonsense(args.turns)])))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cost", description=__doc__)
    parser.add_argument("--locomo", type=Path, help="data/locomo10.zip of github.com/snap-research/locomo")
    parser.add_argument("--bfcl", type=Path, help="the folder bfcl_eval/data in github.com/ShishirPatil/gorilla")
    parser.add_argument("--tuning", action="store_true", help="use the halves meant for tuning, not the held-out ones")
    parser.add_argument("--embeddings", action="store_true", help="turn them on, as `init` does")
    parser.add_argument("--turns", type=int, default=300, help="in each conversation (default: %(default)s)")
    with tempfile.TemporaryDirectory() as work:
        asyncio.run(run(parser.parse_args(), Path(work)))


if __name__ == "__main__":
    main()
