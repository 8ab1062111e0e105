"""Unchanged PyPaimon gives the same answers on Tarn as on the native library, whichever wrote the index."""

import json

import pytest
import tables
from conftest import DELETED, INDEXED, ROWS
from tables import match, phrase

NO_FILTERS = {
    "stem": "false",
    "remove-stop-words": "false",
}  # Tarn's defaults for raw and ngram
WORD_QUERIES = [
    match("lakes"),
    match("run cafe"),
    match("river Paimon", "And"),
    phrase("lake river"),
]
ANALYSES = {
    "default": ({}, WORD_QUERIES),
    "simple": ({"tokenizer": "simple", "stem": "false"}, WORD_QUERIES),
    "whitespace": ({"tokenizer": "whitespace"}, WORD_QUERIES),
    "raw": (
        {"tokenizer": "raw", "max-token-length": "200"} | NO_FILTERS,
        [match("lake"), match("snow")],
    ),
    "ngram": (
        {"tokenizer": "ngram", "ngram.min-gram": "2", "ngram.max-gram": "2"}
        | NO_FILTERS,
        [match("aimo", "And"), match("引擎")],
    ),
    "jieba": (
        {"tokenizer": "jieba"},
        [match("搜索"), match("数据湖泊", "And"), match("lakes")],
    ),
}


def agreed(native, tarn, old, new, *search):
    """Returns the hits of a search, which have to be the same in all three ways."""
    want = native.run(tables.search, old, *search)
    assert want
    assert tarn.run(tables.search, new, *search) == pytest.approx(want, rel=1e-5)
    assert tarn.run(tables.search, old, *search) == pytest.approx(want, rel=1e-5)
    return want


@pytest.mark.parametrize("analysis", ANALYSES)
def test_tokenizers(native, tarn, twins, analysis):
    options, queries = ANALYSES[analysis]
    old, new = twins(options)
    for query in queries:
        agreed(native, tarn, old, new, query, ROWS, "full")


@pytest.mark.parametrize("mode", ["fast", "full", "detail"])
@pytest.mark.parametrize("deletions", [False, True])
def test_modes_filters_and_deletions(native, tarn, twins, mode, deletions):
    old, new = twins({}, deletions)
    every = agreed(native, tarn, old, new, match("lake snow"), ROWS, mode)
    assert (max(every) >= INDEXED) == (mode != "fast")
    assert every.keys().isdisjoint(DELETED) == deletions
    assert len(agreed(native, tarn, old, new, match("lake"), 5, mode)) == 5
    odd = agreed(
        native, tarn, old, new, match("lake snow"), ROWS, mode, list(range(1, ROWS, 2))
    )
    assert odd.keys() == {row for row in every if row % 2}


def test_queries_of_tarns_own(tarn, twins):
    for warehouse in twins({}):
        found = tarn.run(
            tables.search, warehouse, json.dumps({"prefix": {"query": "paim"}}), ROWS
        )
        assert (
            found
            and found.keys()
            == tarn.run(tables.search, warehouse, match("paimon"), ROWS).keys()
        )


def test_going_back_takes_a_rebuild(native, tarn, twins):
    old, new = twins({})
    with pytest.raises(RuntimeError, match="invalid storage format"):
        native.run(tables.search, new, match("lake"), 5)
    native.run(tables.drop_index, new)
    native.run(tables.index, new, {})
    assert native.run(tables.search, new, match("lake"), ROWS).keys() == (
        native.run(tables.search, old, match("lake"), ROWS, "full").keys()
    )
