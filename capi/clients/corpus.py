"""The benchmark's rows and queries."""

import json
import random
import re
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.json
from tables import match, phrase

WEB_QUERIES = "queries.jsonl"
DRAWN = 100


def read_texts(path: Path, column: str) -> pa.ChunkedArray:
    """Reads a JSON Lines file, or a folder of them. They may be compressed."""
    files = (
        sorted(f for f in path.glob("*.jsonl*") if f.name != WEB_QUERIES)
        if path.is_dir()
        else [path]
    )
    options = pyarrow.json.ParseOptions(
        pa.schema([(column, pa.string())]), unexpected_field_behavior="ignore"
    )
    tables = [
        pyarrow.json.read_json(pa.input_stream(file), parse_options=options)
        for file in files
    ]
    texts = pa.concat_tables(tables)[column].drop_null() if tables else []
    if len(texts) == 0:
        raise SystemExit(f"{path}: no row has a column {column!r}")
    return texts


def _all(words: str) -> str:
    return match(words, "And")


def web_classes(corpus: Path) -> dict[str, list[str]]:
    """Returns the queries of the file beside the corpus, if there is one."""
    path = (corpus if corpus.is_dir() else corpus.parent) / WEB_QUERIES
    if not path.exists():
        return {}
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    kinds: list[tuple[str, str, Callable[[str], str]]] = [
        ("web-or", "union", match),
        ("web-and", "intersection", _all),
        ("web-phrase", "phrase", phrase),
    ]
    classes = {
        name: [
            form(re.sub('[+"]', "", line["query"]))
            for line in lines
            if line["tags"][0] == tag
        ]
        for name, tag, form in kinds
    }
    return {name: queries for name, queries in classes.items() if queries}


def drawn_classes(texts: list[str]) -> dict[str, list[str]]:
    """Draws each query from one row. A word's chance grows with the number of times that it occurs."""
    chance = random.Random(1)
    rows = [
        re.findall(r"[^\W_]+", text.lower())
        for text in chance.sample(texts, min(len(texts), 4096))
    ]
    rows = [words for words in rows if len(set(words)) >= 16]
    if not rows:
        raise SystemExit(
            "no row has the 16 different words that queries are drawn from"
        )

    def distinct(low: int, high: int) -> str:
        words = chance.choice(rows)
        return " ".join(
            list(dict.fromkeys(chance.sample(words, len(words))))[
                : chance.randint(low, high)
            ]
        )

    def adjacent(low: int, high: int) -> str:
        words, n = chance.choice(rows), chance.randint(low, high)
        return " ".join(words[chance.randint(0, len(words) - n) :][:n])

    return {
        "text-term": [match(distinct(1, 1)) for _ in range(DRAWN)],
        "text-and": [_all(distinct(2, 4)) for _ in range(DRAWN)],
        "text-or": [match(distinct(2, 4)) for _ in range(DRAWN)],
        "text-long-or": [match(distinct(8, 16)) for _ in range(DRAWN)],
        "text-phrase": [phrase(adjacent(2, 4)) for _ in range(DRAWN)],
    }
