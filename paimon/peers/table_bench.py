"""Times Tarn beside PyPaimon and Java Paimon on a table of a corpus. Prints Markdown."""

import argparse
import os
import random
import re
import shutil
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.json
from libraries import BUILD, ROOT
from table_peer import Peer
from tables import match, phrase

HOME = ROOT / "build/tables"
QUERIES = HOME / "queries"
PLAIN, REFERENCE, TARN = (HOME / "warehouse/db.db" / name for name in ("plain", "reference", "tarn"))
SHARD_ROWS = 100_000
QUERIES_OF_A_FORM = 6
PASSES = 3
JAVA_PASSES = 40


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def output(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True)


def fresh_copy(table: Path) -> None:
    shutil.rmtree(table, ignore_errors=True)
    shutil.copytree(PLAIN, table, copy_function=os.link, ignore=shutil.ignore_patterns("LATEST"))


def read_corpus(path: Path) -> pa.Table:
    files = sorted(f for f in path.glob("*.jsonl*") if f.name != "queries.jsonl") if path.is_dir() else [path]
    columns = pa.schema([("title", pa.string()), ("text", pa.string())])
    options = pyarrow.json.ParseOptions(columns, unexpected_field_behavior="ignore")
    return pa.concat_tables(pyarrow.json.read_json(pa.input_stream(file), parse_options=options) for file in files)


def draw_queries(texts: pa.ChunkedArray) -> None:
    """Each is two to four adjacent words of a random row: any of them, all of them, or their phrase."""
    chance = random.Random(3)
    forms: list[Callable[[str], str]] = [match, lambda words: match(words, "And"), phrase]
    queries: list[str] = []
    while len(queries) < QUERIES_OF_A_FORM * len(forms):
        words = re.findall(r"\w+", texts[chance.randrange(len(texts))].as_py() or "")
        start, length = chance.randrange(len(words) + 1), chance.randint(2, 4)
        if start + length <= len(words):
            queries.append(forms[len(queries) % len(forms)](" ".join(words[start : start + length])))
    QUERIES.write_text("".join(f"{query}\n" for query in queries))


def make(path: Path) -> None:
    """Writes the table with PyPaimon's defaults, and draws the queries."""
    corpus = read_corpus(path)
    draw_queries(corpus["text"])
    rows = pa.table({"id": np.arange(len(corpus)), "title": corpus["title"], "content": corpus["text"]})
    shutil.rmtree(PLAIN, ignore_errors=True)
    peer = Peer(str(PLAIN), {"row-tracking.enabled": "true", "data-evolution.enabled": "true"})
    peer.create([], rows.schema)
    for first in range(0, len(rows), SHARD_ROWS):
        peer.write(rows[first : first + SHARD_ROWS])


def report_index(name: str, table: Path, seconds: float) -> None:
    size = sum(file.stat().st_size for file in (table / "index").iterdir())
    print(f"| create-index, {name} | {seconds:.2f} s | {size / 1e6:.0f} MB |")


def index_python() -> None:
    fresh_copy(REFERENCE)
    peer = Peer(str(REFERENCE), {"global-index.build.parallelism": str(os.cpu_count())})
    report_index("PyPaimon on the reference", REFERENCE, timed(lambda: peer.index("content")))


def index_tarn() -> None:
    fresh_copy(TARN)
    flags = ("--column", "content", "--no-other-writers", "--readers-use-tarn")
    report_index("Tarn", TARN, timed(lambda: output(HOME / "tarn", "table", "create-index", TARN, *flags)))


def report_search(name: str, figures: object) -> None:
    """Takes the seconds and the number of rows of each search, pass after pass."""
    runs = np.array(figures, dtype=float).reshape(-1, len(QUERIES.read_text().splitlines()), 2)
    best = runs[:, :, 0].min(axis=0).mean()
    print(f"| top 10 with rows, {name} | {best * 1e3:,.1f} ms | {runs[0, :, 1].sum():.0f} rows |")


def time_searches(name: str, search: Callable[[str], int]) -> None:
    figures = []
    for query in QUERIES.read_text().splitlines() * PASSES:
        start = time.perf_counter()
        rows = search(query)
        figures.append((time.perf_counter() - start, rows))
    report_search(name, figures)


def search_python() -> None:
    table = Peer(str(REFERENCE)).table()

    def search(query: str) -> int:
        hits = table.new_full_text_search_builder().with_query("content", query).with_limit(10).execute_local()
        read = table.new_read_builder()
        return int(read.new_read().to_arrow(read.new_scan().with_global_index_result(hits).plan().splits()).num_rows)

    time_searches("PyPaimon on the reference", search)


def search_java() -> None:
    path = f"{ROOT / 'bin/tarn-paimon.jar'}:{(BUILD / 'classpath').read_text()}"
    program = Path(__file__).with_name("TopRows.java")
    report_search("Java with Tarn's plug-in", output("java", "-cp", path, program, TARN, QUERIES, JAVA_PASSES).split())


def search_tarn() -> None:
    report_search("Tarn's package", output(HOME / "toprows", TARN, QUERIES, PASSES).split())
    command = partial(output, HOME / "tarn", "search", "--json")
    time_searches("a new tarn process", lambda query: command(query, TARN).count("\n"))


def main() -> None:
    steps = {step.__name__: step for step in (index_python, index_tarn, search_python, search_java, search_tarn)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with title and text, or a folder of such files")
    parser.add_argument("--steps", nargs="+", choices=["make", *steps], default=["make", *steps])
    arguments = parser.parse_args()
    HOME.mkdir(parents=True, exist_ok=True)
    for name in arguments.steps:
        steps.get(name, partial(make, arguments.corpus))()


if __name__ == "__main__":
    main()
