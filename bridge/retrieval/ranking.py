"""Ranks passages against a message's terms, with work that does not grow with the log.

FTS5's own ranking reads every match of every term. Here a term gives its newest matches and no more: for a rare term,
which is what finds a fact, that is all of them. A passage also earns part of what the passages around it match,
because an answer seldom repeats the words of its question.
"""

import functools
import math
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from bridge.retrieval.query import Query
from bridge.storage import passages
from bridge.storage.passages import Passage

_MATCHES = 128
_COMMON_MATCHES = 48
"""A term with more matches than were read finds only what is recent, so few of them are worth scoring."""
_SEEDS = 32
_QUOTE_TOKENS = 15
_LEAST_READ, _MOST_READ = 48, 256
_MOST_SEEDS = 24 * _SEEDS
_BESIDE = (-1, 0, 1, 2)
_FADING = [(1 + count) ** -0.3 for count in range(_MOST_SEEDS)]

_AROUND = ((0, 1.0), (-1, 0.65), (1, 0.4), (-2, 0.4), (2, 0.3), (-3, 0.2), (3, 0.2), (-4, 0.2), (4, 0.2))
"""What a term is worth to a passage, by the distance at which it stands. The nearest counts."""
_ABOUT_ONESELF = (" i ", " my ", " we ", " 我 ", " 私 ", " 僕 ", " 俺 ", " 내 ", " मैं ", " मैंने ", " मेर ")
_SELF_BONUS = 1.3
_QUESTION = 0.8
_LENGTH = 0.15
_SHORT = 12
_MIN_SCORE_SHARE = 0.1
"""A passage with less than this share of the best score is not worth its tokens."""
_SIMILARITY_WEIGHT = 3.0
"""The score for one standard deviation of embedding similarity. A rare word scores about 7."""
_PARTLY_ASKING = 1.5
"""Chat often ends in a polite question, so a small share of asking earns an even smaller share of the room."""
STATEMENT = 0.15
"""The share of the room that a statement gets, if a passage holds `_SAME_SUBJECT` of the weight of its terms."""
_SAME_SUBJECT = 0.5

Admits = Callable[[list[Passage]], list[Passage]]


@dataclass(slots=True)
class Ranked:
    passages: list[Passage] = field(default_factory=list)
    """The passages, best first."""
    scores: list[float] = field(default_factory=list)
    weights: dict[str, float] = field(default_factory=dict)
    """The weight of each term, for choosing the part of a long passage to quote."""
    need: float = 0.0
    """The share of the room for recall that the message deserves."""


class _Matches:
    """Which terms each passage holds, as bits."""

    def __init__(self, db: sqlite3.Connection, query: Query, spans: list[range]) -> None:
        self.held: dict[int, int] = {}
        self.weights: dict[str, float] = {}
        self.common: list[tuple[str, int]] = []
        """The terms of which only the newest matches were read, and their bits."""
        self._worth: dict[int, float] = {0: 0.0}
        terms = query.said | query.earlier
        asked = [f'"{term}"' for term in terms]
        total = sum(map(len, spans))
        self.rarest = math.log(1 + total)
        """What a term that no passage holds would be worth."""
        by_term = zip(*(passages.postings(db, asked, _MATCHES, ids) for ids in spans), strict=True)
        for (term, weight), lists in zip(terms.items(), by_term, strict=True):
            # The total number of matches is estimated from how far back the newest ones reach.
            counts = (
                len(f) * len(ids) / (ids.stop - min(f)) if len(f) == _MATCHES else len(f)
                for f, ids in zip(lists, spans, strict=True)
            )
            count, whole = sum(counts), all(len(found) < _MATCHES for found in lists)
            if count and (whole or term in query.said):
                bit = 1 << len(self.weights)
                self.weights[term] = self._worth[bit] = weight * math.log(1 + (total - count + 0.5) / (count + 0.5))
                for found in lists:
                    for each in found if len(found) < _MATCHES else found[:_COMMON_MATCHES]:
                        self.held[each] = self.held.get(each, 0) | bit
                self.common += [] if whole else [(term, bit)]

    def worth(self, bits: int) -> float:
        if (known := self._worth.get(bits)) is None:
            lowest = bits & -bits
            known = self._worth[bits] = self._worth[lowest] + self.worth(bits ^ lowest)
        return known

    def score(self, passage: int, around: Iterable[tuple[int, float]]) -> float:
        total, seen, held = 0.0, 0, self.held
        for distance, share in around:
            if new := held.get(passage + distance, 0) & ~seen:
                total += share * self.worth(new)
                seen |= new
        return total

    def seeds(self) -> list[int]:
        """Returns the passages that hold a term, the most promising first."""
        alike: dict[int, list[int]] = {}
        for passage, bits in self.held.items():
            alike.setdefault(bits, []).append(passage)
        scored: list[tuple[float, int]] = []
        for bits, ids in alike.items():
            scored += zip(map(self.worth(bits).__mul__, _FADING), ids, strict=False)
        scored.sort(reverse=True)
        return [passage for _, passage in scored[:_MOST_SEEDS]]

    def varied(self, scored: Iterable[tuple[float, int]]) -> list[tuple[float, int]]:
        """Sorts passages, best first. One that matches the same terms as a better one counts less, or small talk
        would win.
        """
        seen: dict[object, int] = {}
        faded, held = [], self.held
        for value, passage in sorted(scored, reverse=True):
            way = held.get(passage) or (held.get(passage - 1) or held.get(passage + 1) or -passage,)
            count = seen[way] = seen.get(way, -1) + 1
            faded.append((value * _FADING[min(count, _MOST_SEEDS - 1)], passage))
        return sorted(faded, reverse=True)


def rank(
    db: sqlite3.Connection,
    query: Query,
    spans: list[range],
    alike: Mapping[int, float],
    tokens: int,
    in_talk: Admits | None = None,
) -> Ranked:
    """Returns the best passages, enough of them to fill `tokens`.

    `alike` says how far each of the passages nearest in meaning stands out. `in_talk` is given for a conversation, in
    which a line also earns what the lines around it match. It removes the passages that are out of scope.
    """
    if not spans:
        return Ranked()
    matches = _Matches(db, query, spans)
    wanted = min(max(int(tokens * query.asking) // _QUOTE_TOKENS, _LEAST_READ), _MOST_READ)
    seeds, held = matches.seeds(), matches.held
    beside, around, admits = (_BESIDE, _AROUND, in_talk) if in_talk else ((0,), _AROUND[:1], list)
    order = matches.varied if in_talk else functools.partial(sorted, reverse=True)
    found: list[Passage] = []
    scores: dict[int, float] = {}
    # One round is enough, unless `tokens` is large or the best matches are on branches that were left.
    for start in range(0, _MOST_SEEDS, _SEEDS):
        near = {each + distance for each in seeds[start : start + _SEEDS] for distance in beside}.union(alike)
        new = {
            each: matches.score(each, around) + _SIMILARITY_WEIGHT * alike.get(each, 0.0)
            for ids in spans
            for each in near
            if each in ids and each not in scores
        }
        best = [each for _, each in order(zip(new.values(), new, strict=True))[:wanted]]
        scores |= {each: new[each] for each in best}
        found += admits(passages.fetch(db, best)) if best else []
        if len(found) >= wanted * 3 // 4 or start + _SEEDS >= len(seeds):
            break
    by_id = {passage.id: passage for passage in found}
    for each, passage in by_id.items():
        terms, known = f" {passage.terms} ", held.get(each, 0)
        if unread := sum([bit for term, bit in matches.common if not known & bit and f" {term} " in terms]):
            held[each] = known | unread
            scores[each] += matches.worth(unread)
        scores[each] *= _prior(passage.text, terms)
    scored = order((scores[each], each) for each in by_id)
    distinct: dict[tuple[str, str], tuple[Passage, float]] = {}
    for value, each in scored:
        if value >= _MIN_SCORE_SHARE * scored[0][0]:
            distinct.setdefault((by_id[each].role, by_id[each].text), (by_id[each], value))
    need, kept = _need(query, matches, [each for _, each in scored[:3]]), distinct.values()
    return Ranked([passage for passage, _ in kept], [value for _, value in kept], matches.weights, need)


def _need(query: Query, matches: _Matches, best: list[int]) -> float:
    """Returns the share of recall's tokens that a message gets.

    A question gets its share of the message. A statement gets a little, if a passage is on the same subject.
    """
    whole = sum(matches.weights.get(term, weight * matches.rarest) for term, weight in query.said.items())
    matched = max((matches.worth(matches.held.get(each, 0)) for each in best), default=0.0)
    return max(math.pow(query.asking, _PARTLY_ASKING), STATEMENT * (matched >= _SAME_SUBJECT * whole > 0))


def _prior(text: str, terms: str) -> float:
    """Returns a passage's weight before matching. What people say of themselves counts more, and a question less."""
    prior: float = min(max(terms.count(" "), _SHORT), 64) ** -_LENGTH
    if text.endswith(("?", "？")):
        prior *= _QUESTION
    return prior * _SELF_BONUS if any(map(terms.__contains__, _ABOUT_ONESELF)) else prior
