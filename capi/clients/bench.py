"""Times Tarn beside Paimon's native engine, through C, Java and PyPaimon. Prints Markdown."""

import argparse
import json
import random
import shutil
import time
from pathlib import Path
from statistics import geometric_mean

import jvm
import numpy as np
import pyarrow as pa
import tables
import timers
from libraries import BUILD, NATIVE, TARN, Client
from pyroaring import BitMap64
from timers import HITS, READS, SECONDS, Workload

HOME = BUILD / "bench"
SHARD_ROWS = 100_000
CLIENT_QUERIES = 20
LIBRARIES = {"native": NATIVE, "tarn": TARN}

Workloads = dict[str, Workload]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row("---", *["--:"] * (len(columns) - 1))


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def builds(workloads: Workloads) -> None:
    heading(
        "Building: the best pass, in ms",
        *("Rows", "Cores", "Native", "Tarn", "Ratio", "Tarn from Java"),
    )
    for name, one_core in (
        *((name, True) for name in ("100", "10000", "jieba", "ngram", "shard")),
        ("shard", False),
    ):
        if name in workloads:
            native, tarn, java = (
                workloads[name].build(client, one_core).min() * 1e3
                for client in ("native", "tarn", "java")
            )
            cores = 1 if one_core else len(timers.CORES)
            ratio = f"{native / tarn:.1f}x"
            row(name, cores, figure(native), figure(tarn), ratio, figure(java))


def compare(
    title: str,
    work: Workload,
    *settings: object,
    archive: str = "tarn",
    java: bool = False,
) -> None:
    """Takes a limit and perhaps a filter. Fails unless the answers agree."""
    runs = [
        work.search("native", "native", *settings),
        work.search("tarn", archive, *settings),
    ]
    if java:
        runs.append(work.search("java", archive, *settings))
    columns = ["Native", "Tarn", "Ratio", "Ratio, first pass", "Tarn from Java"]
    heading(f"{title}, in µs", "Class", *columns[: len(runs) + 2])
    ratios = []
    for kind, span in work.spans():
        times = [run[:, span, SECONDS] * 1e6 for run in runs]
        best = [t.min(axis=0).mean() for t in times]
        # The very first search loads the library, and has its own table.
        first = [t[0, 1:].mean() for t in times]
        ratios.append((best[0] / best[1], first[0] / first[1]))
        figures = [figure(t) for t in best]
        row(kind.name, *figures[:2], *(f"{r:.1f}x" for r in ratios[-1]), *figures[2:])
        for run in runs[1:]:
            same = np.isclose(runs[0][0, span, HITS:], run[0, span, HITS:], rtol=1e-5)
            differing = [kind.queries[i] for i in np.flatnonzero(~same.all(axis=1))]
            if differing and not kind.own_scores:
                raise SystemExit(f"the hits or the best score differ for {differing}")
    means = (f"{geometric_mean(column):.1f}x" for column in zip(*ratios, strict=True))
    row("geometric mean", "", "", *means, *[""] * java)


def searches(workloads: Workloads) -> None:
    for name in ("shard", "shapes", "10000", "100", "jieba", "ngram"):
        if name in workloads:
            title = f"Open, top 10 and close: {name}"
            compare(title, workloads[name], 10, java=name in ("shard", "shapes", "100"))


def settings(workloads: Workloads) -> None:
    shard = workloads["shard"]
    rows = len(shard.texts())
    for percent in (99, 1):
        allowed = BitMap64(random.Random(2).sample(range(rows), rows * percent // 100))
        (HOME / "filter").write_bytes(allowed.serialize())
        title = f"Top 10, a filter allows {percent}%"
        compare(title, shard.fewer(100), 10, HOME / "filter", java=True)
    compare("The shard's size as the limit", shard.fewer(15), rows)
    compare("Top 10, Tarn on the native archive", shard, 10, archive="native")


def first(workloads: Workloads) -> None:
    heading(
        "A process's first search, with the loading of the library, in ms",
        *("Rows", "Native", "Tarn", "Tarn, native archive", "Tarn from Java", "Reads"),
    )
    for name in ("100", "10000", "shard", "jieba"):
        if name in workloads:
            runs = [
                workloads[name].first_search(*case)
                for case in (
                    ("native", "native"),
                    ("tarn", "tarn"),
                    ("tarn", "native"),
                    ("java", "tarn"),
                )
            ]
            reads = " / ".join(f"{run[READS]:.0f}" for run in runs[:3])
            row(name, *(figure(run[SECONDS] * 1e3) for run in runs), reads)


def timed_index(warehouse: Path) -> float:
    start = time.perf_counter()
    tables.index(warehouse, {})
    return time.perf_counter() - start


def indexing(workloads: Workloads) -> None:
    texts = pa.array(workloads["corpus"].texts())
    title = f"Indexing a table of {len(texts):,} rows with PyPaimon"
    heading(title, "Library", "Seconds", "MB")
    unindexed = HOME / "table"
    for warehouse in HOME.glob("*table"):
        shutil.rmtree(warehouse)
    tables.create(unindexed, SHARD_ROWS)
    for start in range(0, len(texts), SHARD_ROWS):
        tables.append(unindexed, start, texts[start : start + SHARD_ROWS])
    for name, library in LIBRARIES.items():
        warehouse = shutil.copytree(unindexed, HOME / f"{name}-table")
        with Client(library) as client:
            seconds = client.run(timed_index, warehouse)
        size = sum(archive.stat().st_size for archive in tables.archives(warehouse))
        row(name, figure(seconds), figure(size / 1e6))


def timed_searches(warehouse: Path, queries: list[str]) -> list[float]:
    def once(query: str) -> float:
        start = time.perf_counter()
        tables.search(warehouse, query, 10)
        return time.perf_counter() - start

    return [once(query) for query in queries]


def clients(workloads: Workloads) -> None:
    kind = next(c for c in workloads["shard"].classes if c.name.endswith("-or"))
    queries = kind.queries[:CLIENT_QUERIES]
    heading(
        f"Top 10 of the table, {kind.name}, in ms",
        *("Client", "Library", "Archives", "First search", "Later"),
    )

    def report(*names: str, seconds: list[float]) -> None:
        later = np.reshape(seconds, (-1, len(queries))).min(axis=0).mean()
        row(*names, figure(seconds[0] * 1e3), figure(later * 1e3))

    for library, writer in (("native",) * 2, ("tarn",) * 2, ("tarn", "native")):
        with Client(LIBRARIES[library]) as client:
            seconds = client.run(timed_searches, HOME / f"{writer}-table", queries * 2)
        report("PyPaimon", library, writer, seconds=seconds)
    for writer in ("tarn", "native"):
        requests = [jvm.request(HOME / f"{writer}-table", q, 10) for q in queries]
        seconds = [answer.seconds for answer in jvm.search(requests * 20)]
        report("Java", "tarn", writer, seconds=seconds)


STEPS = {f.__name__: f for f in (builds, searches, settings, first, indexing, clients)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", type=Path, help="what bench -workloads printed")
    parser.add_argument(
        "--steps",
        nargs="+",
        choices=STEPS,
        default=STEPS,
        help="searches use what builds and indexing last wrote",
    )
    arguments = parser.parse_args()
    HOME.mkdir(parents=True, exist_ok=True)
    workloads = timers.workloads(json.loads(arguments.workloads.read_bytes()), HOME)
    for step in arguments.steps:
        STEPS[step](workloads)


if __name__ == "__main__":
    main()
