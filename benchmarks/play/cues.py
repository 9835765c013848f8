"""Measures how often a real model judges `means` cues rightly, with the bridge's own request."""

import argparse
import asyncio
import contextlib
import os
import re
import time
from collections import defaultdict
from pathlib import Path

import yaml

from bridge.config.model import Config
from bridge.engine.gateway import ModelGateway
from bridge.engine.meanings import Line, judge
from bridge.errors import BridgeError
from bridge.providers.pool import Providers
from scripts import real_model

HAN = re.compile("[\u4e00-\u9fff]")


def read_scenes(half):
    """Each scene has `cues`, and `lines` whose `fires` are the places of the cues that should fire, counted from 0."""
    return yaml.safe_load(Path(__file__).with_name(f"cues_{half}.yaml").read_text(encoding="utf-8"))


async def judge_all(scenes, url, key, model):
    """Yields each line, with the places of the cues that fired, or None if the request failed."""
    section = {"base_url": url, "model": model, "api_key_env": "KEY", "temperature": 0}
    config = Config.model_validate({"providers": {"model": section}, "limits": {"provider_stall_s": 3600}})
    providers, models = Providers(config, {"KEY": key}), ModelGateway("cues", ())
    try:
        for scene in scenes:
            for line in scene["lines"]:
                earlier = [Line(False, line["before"])] if line.get("before") else []
                try:
                    true = await judge(models, providers.get("model"), scene["cues"], earlier, line["say"])
                except BridgeError as error:
                    if error.code != "no_valid_answer":
                        raise
                    yield line, None
                else:
                    yield line, [place for place, cue in enumerate(scene["cues"]) if cue in true]
    finally:
        await providers.close()


async def measure(args, url, key):
    """Returns whether each line was right, by row of the table. A line is right if exactly its cues fired."""
    rows = defaultdict(list, {name: [] for name in ("All", "Negations", "English", "Chinese")})
    async for line, fired in judge_all(read_scenes(args.half), url, key, args.model):
        right = fired == sorted(line["fires"])
        names = ["All", "Chinese" if HAN.search(line["say"]) else "English"]
        names.append("A cue should fire" if line["fires"] else "None should fire")
        for name in [*names, "Negations"] if line["kind"] == "negation" else names:
            rows[name].append(right)
        if args.half == "tuning":  # Whoever tunes the prompt must not see the other half's lines.
            print("right" if right else "WRONG", line["kind"], repr(line["say"]), line["fires"], fired, flush=True)
    return rows


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.play.cues", description=__doc__)
    real_model.add_options(parser)
    parser.add_argument("--url", help="a running OpenAI-compatible server to use; its key is read from PLAY_API_KEY")
    parser.add_argument("--half", choices=("held_out", "tuning"), default="held_out")
    args = parser.parse_args()
    server = contextlib.nullcontext((args.url, os.environ.get("PLAY_API_KEY", "none")))
    with server if args.url else real_model.serving(args) as (url, key):
        began = time.monotonic()
        try:
            rows = asyncio.run(measure(args, url, key))
        except BridgeError as error:
            parser.exit(1, f"{error.code}: {error.message}\n")
    print("| Lines (model-labelled) | Right |\n|---|---|")
    for name, verdicts in rows.items():
        print(f"| {name} | {sum(verdicts)} of {len(verdicts)} ({sum(verdicts) / max(len(verdicts), 1):.0%}) |")
    print(f"\n{(time.monotonic() - began) / len(rows['All']):.1f} s a line")


if __name__ == "__main__":
    main()
