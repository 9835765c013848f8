"""The full-text index and the ranking, on a bare database."""

import json
import sqlite3

from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.prompt.notes import clip, quote
from bridge.providers.tokens import count_text
from bridge.retrieval.query import query_for
from bridge.retrieval.ranking import rank
from bridge.storage import passages
from bridge.storage.terms import all_words

TEXTS = st.text(st.characters(codec="utf-8") | st.sampled_from('"*^:(-_ \0\n门实验aé1İ'), min_size=1, max_size=30)


def shelved(texts):
    db = sqlite3.connect(":memory:")
    db.executescript(passages.TABLES)
    shelf = passages.Writer(db)
    for pos, text in enumerate(texts, 1):
        shelf.add(pos, 1, {"kind": "say", "contact": "c", "group": str(pos), "at": ""}, "player", text)
    shelf.flush()
    return db, passages.span(db, "c", 0, len(texts) + 1)


def found(texts, question, admits=list):
    db, ids = shelved(texts)
    return [passage.text for passage in rank(db, query_for(question), [ids], {}, 1000, admits).passages]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(TEXTS)
def test_any_text_finds_itself_and_is_quoted_on_one_line(text):
    db, ids = shelved([text])
    if query := all_words(text):
        assert passages.postings(db, [query], 1, ids) == [[ids.start]]
    assert found([text], text) == ([text] if query_for(text).said else [])
    assert len(quote(text).splitlines()) == 1
    assert isinstance(json.loads(quote(text)), str)
    assert count_text(clip(text, 5)) <= 5


def test_an_answer_comes_with_the_question_that_matches():
    assert "Biscuit." in found([*"......", "What is your ferret called?", "Biscuit.", *"......"], "ferret")


def test_better_matches_on_a_branch_that_was_left_do_not_hide_the_live_one():
    texts = ["vault code live", *"......", *(f"vault code door {number}" for number in range(120))]
    assert "vault code live" in found(texts, "vault code door", lambda each: [p for p in each if p.pos == 1])
