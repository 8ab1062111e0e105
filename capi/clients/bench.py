"""Times Tarn beside Paimon's native engine, through the C interface, PyPaimon and Java. Prints Markdown."""

import argparse
import os
import random
import shutil
import subprocess
import time
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from statistics import fmean, geometric_mean

import corpus
import jvm
import numpy as np
import tables
from libraries import BUILD, NATIVE, TARN, Client
from pyroaring import BitMap64

HOME = BUILD / "bench"
SHARD_ROWS = 100_000
PASSES = 3
CLIENT_QUERIES = 20
JAVA_PASSES = 20
LIBRARIES = {"native": NATIVE, "tarn": TARN}

# Otherwise glibc may give memory back after each search, which slows the native library severalfold.
KEEP_MEMORY = {
    "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
}

# What the timer prints of each search.
SECONDS, READS, HITS, SCORE = range(4)

# A search of Tarn's own archive rightly differs when a word's stem, or the word alone, is a stop word.
MAX_DIFFERING = 0.02


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def save_strings(name: str, strings: Iterable[str]) -> Path:
    (HOME / name).write_bytes(
        b"".join(s.replace("\0", " ").encode() + b"\0" for s in strings)
    )
    return HOME / name


def timer(library: str, *arguments: object, one_core: bool = True) -> np.ndarray:
    pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))] if one_core else []
    output = subprocess.check_output(
        [*pin, BUILD / "timer", LIBRARIES[library], *map(str, arguments)],
        text=True,
        env=os.environ | KEEP_MEMORY,
    )
    return np.array(output.split(), dtype=float)


def timed_index(warehouse: Path) -> float:
    start = time.perf_counter()
    tables.index(warehouse, {})
    return time.perf_counter() - start


def timed_searches(warehouse: Path, queries: list[str]) -> np.ndarray:
    def once(query: str) -> float:
        start = time.perf_counter()
        tables.search(warehouse, query, 10)
        return time.perf_counter() - start

    return np.array([[once(query) for query in queries] for _ in range(PASSES)])


def first_and_later(seconds: np.ndarray) -> list[str]:
    """Returns the milliseconds of the first search, and the mean of each query's best."""
    return [f"{s * 1e3:,.1f}" for s in (seconds[0, 0], seconds.min(axis=0).mean())]


class Bench:
    def __init__(self, path: Path, column: str) -> None:
        self.texts = corpus.read_texts(path, column)
        self.shard = self.texts[:SHARD_ROWS].to_pylist()
        self.classes = corpus.web_classes(path) | corpus.drawn_classes(self.shard)

    def build(self) -> None:
        rows = save_strings("rows", self.shard)
        heading(
            f"Building {len(self.shard):,} rows",
            "cores",
            "native, s",
            "Tarn, s",
            "ratio",
        )
        for one_core in (True, False):
            rounds = [
                [
                    timer(name, "build", rows, HOME / name, one_core=one_core)[0]
                    for name in LIBRARIES
                ]
                for _ in range(PASSES)
            ]
            native, tarn = np.min(rounds, axis=0)
            row(
                1 if one_core else len(os.sched_getaffinity(0)),
                f"{native:.2f}",
                f"{tarn:.2f}",
                f"{native / tarn:.1f}x",
            )

    @cached_property
    def queries(self) -> Path:
        return save_strings(
            "queries", (query for queries in self.classes.values() for query in queries)
        )

    def searches(
        self, library: str, archive: str, limit: int, *filters: Path
    ) -> np.ndarray:
        """Returns the timer's figures, by pass and query."""
        return timer(
            library, "search", self.queries, HOME / archive, PASSES, limit, *filters
        ).reshape(PASSES, -1, 4)

    def compare(
        self, title: str, limit: int, *filters: Path, archive: str = "tarn"
    ) -> None:
        native = self.searches("native", "native", limit, *filters)
        tarn = self.searches("tarn", archive, limit, *filters)
        heading(title, "class", "native, µs", "Tarn, µs", "ratio", "ratio of all times")
        start, ratios = 0, []
        for name, queries in self.classes.items():
            times = [
                run[:, start : start + len(queries), SECONDS] * 1e6
                for run in (native, tarn)
            ]
            slow, fast = (t.min(axis=0).mean() for t in times)
            ratios.append((slow / fast, times[0][1:].mean() / times[1][1:].mean()))
            row(
                name,
                f"{slow:,.0f}",
                f"{fast:,.1f}",
                *(f"{ratio:.1f}x" for ratio in ratios[-1]),
            )
            start += len(queries)
        row(
            "geometric mean",
            "",
            "",
            *(f"{geometric_mean(column):.1f}x" for column in zip(*ratios, strict=True)),
        )

        differing = ~np.isclose(native[0, :, HITS:], tarn[0, :, HITS:], rtol=1e-5).all(
            axis=1
        )
        print(
            f"\nHits or best score differ for {differing.sum()} of {differing.size} queries."
        )
        for name, run in (("Native", native), ("Tarn", tarn)):
            first, later = run[0, 0], fmean(run[-1, :, READS])
            print(
                f"{name}: first search {first[SECONDS] * 1e3:.2f} ms and {first[READS]:.0f} reads, later {later:.1f}."
            )
        if differing.mean() > MAX_DIFFERING:
            raise SystemExit("the libraries disagree")

    def top(self) -> None:
        self.compare("Limit 10", 10)

    def filters(self) -> None:
        for percent in (99, 1):
            rows = len(self.shard)
            allowed = BitMap64(
                random.Random(2).sample(range(rows), rows * percent // 100)
            )
            (HOME / "filter").write_bytes(allowed.serialize())
            self.compare(f"Limit 10, a filter allows {percent}%", 10, HOME / "filter")

    def all(self) -> None:
        self.compare("The shard's size as the limit", len(self.shard))

    def unconverted(self) -> None:
        self.compare("Limit 10, Tarn on the native archive", 10, archive="native")

    def tables(self) -> None:
        heading(
            f"Indexing a table of {len(self.texts):,} rows with PyPaimon",
            "library",
            "s",
            "MB",
        )
        for name, library in LIBRARIES.items():
            warehouse = HOME / f"{name}-table"
            shutil.rmtree(warehouse, ignore_errors=True)
            tables.create(warehouse, SHARD_ROWS)
            for first in range(0, len(self.texts), SHARD_ROWS):
                tables.append(warehouse, first, self.texts[first : first + SHARD_ROWS])
            with Client(library) as client:
                seconds = client.run(timed_index, warehouse)
            row(
                name,
                f"{seconds:.1f}",
                f"{sum(a.stat().st_size for a in tables.archives(warehouse)) / 1e6:.0f}",
            )

    def clients(self) -> None:
        kind, queries = next(iter(self.classes.items()))
        queries = random.Random(3).sample(queries, min(len(queries), CLIENT_QUERIES))
        heading(
            f"Top 10 of the table, {kind}",
            "client",
            "library",
            "archives",
            "first search, ms",
            "later, ms",
        )
        for library, archives in (
            ("native", "native"),
            ("tarn", "tarn"),
            ("tarn", "native"),
        ):
            with Client(LIBRARIES[library]) as client:
                times = client.run(timed_searches, HOME / f"{archives}-table", queries)
            row("PyPaimon", library, archives, *first_and_later(times))
        for archives in ("tarn", "native"):
            requests = [
                jvm.request(HOME / f"{archives}-table", query, 10) for query in queries
            ] * JAVA_PASSES
            times = np.reshape(
                [answer.seconds for answer in jvm.search(requests)], (JAVA_PASSES, -1)
            )
            row("Java", "tarn", archives, *first_and_later(times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpus", type=Path, help="a JSON Lines file, or a folder of them"
    )
    parser.add_argument("--column", default="text")
    steps = ["build", "top", "filters", "all", "unconverted", "tables", "clients"]
    parser.add_argument(
        "--steps",
        nargs="+",
        choices=steps,
        default=steps,
        help="searches use what build and tables last wrote",
    )
    arguments = parser.parse_args()
    HOME.mkdir(parents=True, exist_ok=True)
    bench = Bench(arguments.corpus, arguments.column)
    for step in arguments.steps:
        getattr(bench, step)()


if __name__ == "__main__":
    main()
