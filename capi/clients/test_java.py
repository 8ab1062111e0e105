"""The plug-in, under Paimon's Java API and Flink SQL."""

import json

import jvm
import pytest
import tables
from conftest import ROWS
from libraries import NATIVE, TARN, writer_of
from tables import match


def test_plug_in():
    assert any(
        line.startswith("OK")
        for line in jvm.run("org.junit.runner.JUnitCore", "LoaderTest", "PluginTest")
    )


def test_java_api_answers_as_the_native_library(native, twins):
    old, new = twins({"stem": "false"}, deletions=True)
    searches = [
        (match("lakes"), 5),
        (match("lakes snow"), ROWS, "full", list(range(1, ROWS, 2))),
    ]
    searches += [
        (match("lakes snow"), ROWS, mode) for mode in ("fast", "full", "detail")
    ]
    want = [
        pytest.approx(native.run(tables.search, old, *search), rel=1e-5)
        for search in searches
    ]
    answers = jvm.search(
        [
            jvm.request(warehouse, *search)
            for warehouse in (old, new)
            for search in searches
        ]
    )
    assert all(answer.hits for answer in answers)
    assert [answer.hits for answer in answers] == want * 2


def search(table, query):
    return f"""CALL sys.full_text_search(`table` => 'db.{table}', `column` => 'content', top_k => 10,
        query => '{query}', projection => 'id,content,__paimon_search_score')"""


def terms(words):
    return json.dumps({"match": {"column": "content", "terms": words}})


def test_flink_sql(native, twins):
    warehouse, _ = twins({})
    results = jvm.flink(
        warehouse,
        {
            "native index": search("t", terms("lake")),
            "create": """CREATE TABLE grams (id BIGINT, content STRING)
                WITH ('row-tracking.enabled'='true', 'data-evolution.enabled'='true')""",
            "insert": "INSERT INTO grams VALUES (1, 'Apache Paimon'), (2, 'a mountain lake'), (3, CAST(NULL AS STRING))",
            "index": """CALL sys.create_global_index(`table` => 'db.grams', index_column => 'content',
                index_type => 'full-text',
                options => 'full-text.tokenizer=ngram,full-text.ngram.min-gram=2,full-text.ngram.max-gram=2')""",
            "substring": search("grams", tables.phrase("aimo")),
            "predicate": "SELECT id FROM grams WHERE content = 'a mountain lake'",
            "create keyed": """CREATE TABLE articles (id BIGINT, content STRING, PRIMARY KEY (id) NOT ENFORCED) WITH (
                'bucket'='16', 'deletion-vectors.enabled'='true', 'pk-full-text.index.columns'='content',
                'fields.content.pk-full-text.index.options'='{"tokenizer":"jieba"}')""",
            # Paimon indexes only files that compaction rewrote, so every key is written twice.
            "insert keyed": "INSERT INTO articles VALUES (1, 'lake'), (2, 'lake'), (3, 'lake'), (4, 'lake')",
            "update": """INSERT INTO articles VALUES
                (1, 'paimon is a lake format'), (2, 'a hill'), (3, U&'\\6570\\636E\\6E56\\6CCA'), (4, 'a river and a lake')""",
            "compact": "CALL sys.compact(`table` => 'db.articles')",
            "updated": search("articles", terms("paimon lake")),
            "chinese": search("articles", terms("湖泊")),
        },
    )

    def hits(name):
        return {
            int(row["id"]): float(row["__paimon_search_score"])
            for row in map(json.loads, results[name])
        }

    assert hits("native index") == pytest.approx(
        native.run(tables.search, warehouse, match("lake"), 10), rel=1e-5
    )
    assert list(hits("substring")) == [1]
    assert results["predicate"] == ["2"]
    assert list(hits("updated")) == [1, 4]
    assert list(hits("chinese")) == [3]
    for table, files, library in (
        ("t", "full-text-*", NATIVE),
        ("grams", "full-text-*", TARN),
    ):
        assert {
            writer_of(archive)
            for archive in warehouse.glob(f"db.db/{table}/index/{files}")
        } == {library}
    # Deletion vectors, which start with the byte 1, are named as the archives are.
    keyed = [
        file
        for file in warehouse.glob("db.db/articles/index/*")
        if file.read_bytes()[0] != 1
    ]
    assert {writer_of(archive) for archive in keyed} == {TARN}
