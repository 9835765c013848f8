"""How often the message that answers a question is in the request.

python benchmarks/recall/quality.py [--locomo download|locomo10.zip] [--embeddings] [--tuning]
"""

import argparse
import asyncio
import os
import re
import statistics
import tempfile
from pathlib import Path

import talks
from rig import playing, running, save

from bridge.features.memory.config import MemoryConfig
from bridge.features.memory.quotes import RECALLED, quote
from bridge.providers.tokens import count_text
from bridge.retrieval.query import query_for
from bridge.storage.terms import terms_of

WINDOW = 20


def plain_words(text):
    """Lower-case words, and single Chinese characters with their pairs."""
    words = re.findall(r"[^\W\u4e00-\u9fff]+|[\u4e00-\u9fff]", text.lower())
    return words + re.findall(r"(?=([\u4e00-\u9fff]{2}))", text)


def last_lines(talk):
    return set(range(len(talk.lines) - WINDOW, len(talk.lines)))


def bm25(talk, tokens, words=plain_words, asked=plain_words):
    """For each question, the window and the best older lines that fit, at the price of the bridge's own quotes."""
    from rank_bm25 import BM25Okapi

    older = talk.lines[:-WINDOW]
    index = BM25Okapi([words(line.text) for line in older])
    for question in talk.questions:
        found, days, left = last_lines(talk), set(), tokens - count_text(f"[game] {RECALLED}\n")
        for number in (-index.get_scores(asked(question.text))).argsort(kind="stable")[:300].tolist():
            line = older[number]
            speaker = "player" if line.role == "player" else "you"
            day = "" if line.at.date() in days else f"{line.at:%Y-%m-%d} "
            if (cost := count_text(f"[game] {day}{speaker}: {quote(line.text)}\n")) <= left:
                found.add(number)
                days.add(line.at.date())
                left -= cost
        yield found


async def bridge(folder, sets, **memory):
    async with running(folder, **memory) as server:
        for name, conversations in sets.items():
            found = []
            for number, talk in enumerate(conversations):
                slot = re.sub(r"\W+", "-", f"{name} {number}").lower()
                save(folder, slot, talk.lines)
                async with playing(server, slot) as player:
                    for question in talk.questions:
                        request = await player.request_for(question.text)
                        texts = {line: talk.lines[line].text for line in question.evidence}
                        # The whole message: an excerpt of it does not count.
                        found.append(
                            {line for line, text in texts.items() if quote(text) in request or text in request}
                        )
            yield found


def row(method, sets, results):
    cells = []
    for conversations, found in zip(sets.values(), results, strict=True):
        questions = [question for talk in conversations for question in talk.questions]
        shares = [len(got & set(q.evidence)) / len(q.evidence) for q, got in zip(questions, found, strict=True)]
        cells.append(f"{statistics.mean(shares):.1%}")
    print(f"| {method} | {' | '.join(cells)} |", flush=True)


async def compare(folder, sets, tokens, embeddings, parts):
    def each(method, *more):
        return [[found for talk in conversations for found in method(talk, *more)] for conversations in sets.values()]

    async def product(**memory):
        return [found async for found in bridge(folder, sets, recall_tokens=tokens, **memory)]

    names = (f"{name} ({sum(len(talk.questions) for talk in group)})" for name, group in sets.items())
    print(f"\n| {tokens} tokens of recall | {' | '.join(names)} |\n|{'---|' * (len(sets) + 1)}")
    row(f"{WINDOW}-message window", sets, each(lambda talk: [last_lines(talk)] * len(talk.questions)))
    row("Plain BM25", sets, each(bm25, tokens))
    if parts:
        stemmed = each(bm25, tokens, lambda text: terms_of(text).split(), lambda text: list(query_for(text).said))
        row("BM25 with the bridge's stems and stop words", sets, stemmed)
    row("Bridge", sets, await product())
    if embeddings:
        row("Bridge with embeddings", sets, await product(embeddings=True))


def sets_for(locomo, held_out):
    sets = {"English facts": [talks.facts("en", held_out)], "Chinese facts": [talks.facts("zh", held_out)]}
    for language, name in (("en", "English"), ("zh", "Chinese")):
        sets[f"{name} facts, offhand"] = [talks.offhand(sets[f"{name} facts"][0], language)]
        if held_out:
            sets[f"{name} facts, written apart"] = [talks.facts(language, held_out, apart=True)]
    if locomo:
        sets["LoCoMo"] = talks.locomo(locomo, held_out)
        # People's own small talk is a harder haystack than templates.
        texts = [line.text.partition(": ")[2] for talk in sets["LoCoMo"] for line in talk.lines]
        filler = list(zip(texts[::2], texts[1::2], strict=False))
        sets["English facts amid LoCoMo"] = [talks.facts("en", held_out, filler=filler)]
    return sets


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--locomo", help='the path of locomo10.zip, or "download"')
    parser.add_argument("--embeddings", action="store_true", help="also measure with the default embedding model")
    parser.add_argument("--tuning", action="store_true", help="use the parts meant for tuning, not the held-out ones")
    parser.add_argument(
        "--tokens", type=int, nargs="+", default=[MemoryConfig().recall_tokens], help="memory.recall_tokens"
    )
    parser.add_argument("--parts", action="store_true", help="also measure what stems and stop words add")
    parser.add_argument("--keep", type=Path, help="keep the saves and their vectors here for the next run")
    options = parser.parse_args()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the bridge does, but BM25 loads NumPy before it can
    sets = sets_for(options.locomo, not options.tuning)
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)) / ("tuning" if options.tuning else "held-out")
        for tokens in options.tokens:
            asyncio.run(compare(folder, sets, tokens, options.embeddings, options.parts))


if __name__ == "__main__":
    main()
