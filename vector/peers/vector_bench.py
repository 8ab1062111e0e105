"""Recall@10, queries a second and build times of Tarn, paimon-vindex and FAISS, on one thread.

Tarn takes the queries one at a time. The peers take them all in one call, which spares them
Python's overhead and lets them share work between queries. A cold search opens an index that
is in memory as bytes, and runs one query at the middle number of probes. FAISS has none, since
it loads a whole index first. A filtered search takes the most probes.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import faiss
import numpy as np
import paimon_vindex as pv
import vindex
from matplotlib.figure import Figure
from pyroaring import BitMap64

LIMIT = 10
PASSES = 3
COLD_QUERIES = 10
ONE_IN = 100  # rows that the filter allows

# The seconds that all queries took, and the ids that they found.
Run = tuple[float, np.ndarray]


@dataclass
class Result:
    build: float
    runs: list[Run]  # for each number of probes, and then with the filter
    cold: float | None = None


def recall(found: np.ndarray, truth: np.ndarray) -> float:
    return float((found[:, :, None] == truth[:, None, :]).any(axis=1).mean())


def synthetic(count: int, dimension: int) -> np.ndarray:
    """Unit vectors in overlapping clusters that, like embeddings, vary most in a few directions."""
    random = np.random.default_rng(1)
    centres = random.standard_normal((1000, dimension), np.float32)
    rows = centres[random.integers(len(centres), size=count)]
    rows += random.standard_normal(rows.shape, np.float32)
    rows /= np.sqrt(np.arange(1, dimension + 1))
    rows = rows @ np.linalg.qr(random.standard_normal((dimension, dimension)))[0]
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


class Bench:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        if args.vectors:
            vectors = np.load(args.vectors).astype(np.float32)
        else:
            vectors = synthetic(args.rows + args.queries, args.dimension)
        self.queries, self.rows = np.split(vectors, [args.queries])
        self.dimension = vectors.shape[1]
        self.subvectors = self.dimension // 4
        self.metric = (
            faiss.METRIC_L2 if args.metric == "l2" else faiss.METRIC_INNER_PRODUCT
        )
        self.cold_probes = args.probes[len(args.probes) // 2]
        self.searches = [(n, False) for n in args.probes] + [(max(args.probes), True)]
        self.filter = BitMap64(range(0, len(self.rows), ONE_IN)).serialize()
        self.truth = {
            filtered: step
            * faiss.knn(self.queries, self.rows[::step], LIMIT, self.metric)[1]
            for filtered, step in ((False, 1), (True, ONE_IN))
        }

    def runs(self, search: Callable[[int, bool], np.ndarray]) -> list[Run]:
        def run(probes: int, filtered: bool) -> Run:
            start = time.perf_counter()
            ids = search(probes, filtered)
            return time.perf_counter() - start, ids

        return [
            min((run(*how) for _ in range(PASSES)), key=lambda run: run[0])
            for how in self.searches
        ]

    def tarn(self, kind: str) -> Result:
        options = {
            "Type": kind,
            "Metric": self.args.metric,
            "Dimension": self.dimension,
            "Lists": self.args.lists,
            "Subvectors": self.subvectors if kind == "ivf-pq" else 0,
        }
        request = {
            "Options": options,
            "Searches": [{"Probes": n, "Filtered": f} for n, f in self.searches],
            "Passes": PASSES,
            "ColdProbes": self.cold_probes,
            "ColdQueries": COLD_QUERIES,
        }
        with tempfile.TemporaryDirectory() as folder:
            self.rows.tofile(Path(folder, "rows"))
            self.queries.tofile(Path(folder, "queries"))
            Path(folder, "filter").write_bytes(self.filter)
            text = json.dumps(request | {"Folder": folder})
            answer = json.loads(
                subprocess.check_output(self.args.timer, input=text, text=True)
            )
        runs = [(run["Seconds"], np.array(run["IDs"])) for run in answer["Runs"]]
        return Result(answer["Build"], runs, answer["Cold"])

    def paimon(self, kind: str) -> Result:
        options = {
            "index.type": kind.replace("-", "_"),
            "metric": self.args.metric,
            "nlist": str(self.args.lists),
        }
        if kind == "ivf-pq":
            options["pq.m"] = str(self.subvectors)
        start = time.perf_counter()
        file = vindex.build(options, np.arange(len(self.rows)), self.rows)
        build = time.perf_counter() - start
        start = time.perf_counter()
        for query in self.queries[:COLD_QUERIES]:
            with pv.VectorIndexReader(vindex.Source(file)) as reader:
                reader.search(query, pv.SearchParams.ivf(LIMIT, self.cold_probes))
        cold = (time.perf_counter() - start) / COLD_QUERIES

        def search(probes: int, filtered: bool) -> np.ndarray:
            how = pv.SearchParams.ivf(LIMIT, probes)
            allowed = self.filter if filtered else None
            return reader.search_batch(self.queries, how, allowed)[0]

        with pv.VectorIndexReader(vindex.Source(file)) as reader:
            reader.optimize_for_search()
            return Result(build, self.runs(search), cold)

    def faiss(self, kind: str) -> Result:
        codes = {
            "ivf-flat": "Flat",
            "ivf-sq": "SQ8",
            "ivf-pq": f"PQ{self.subvectors}np",
        }
        start = time.perf_counter()
        index = faiss.index_factory(
            self.dimension, f"IVF{self.args.lists},{codes[kind]}", self.metric
        )
        index.train(self.rows)
        index.add(self.rows)
        build = time.perf_counter() - start
        bits = np.packbits(np.arange(len(self.rows)) % ONE_IN == 0, bitorder="little")
        allowed = faiss.IDSelectorBitmap(bits)

        def search(probes: int, filtered: bool) -> np.ndarray:
            how = faiss.SearchParametersIVF(nprobe=probes)
            if filtered:
                how.sel = allowed
            return index.search(self.queries, LIMIT, params=how)[1]

        return Result(build, self.runs(search))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("timer", help="the program in timer/")
    parser.add_argument("--vectors", help="a .npy matrix, whose first rows are queries")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--dimension", type=int, default=128)
    parser.add_argument("--queries", type=int, default=400)
    parser.add_argument("--lists", type=int, default=256)
    parser.add_argument("--probes", type=int, nargs="+", default=[4, 16, 64])
    parser.add_argument("--metric", choices=["l2", "inner_product"], default="l2")
    parser.add_argument("--types", nargs="+", default=["ivf-flat", "ivf-sq", "ivf-pq"])
    parser.add_argument("--plot", help="an image to draw the table in")
    args = parser.parse_args()
    figure = Figure(figsize=(3.6 * len(args.types), 3.2), layout="constrained")
    bench = Bench(args)
    engines = {"Tarn": bench.tarn, "paimon-vindex": bench.paimon, "FAISS": bench.faiss}
    heads = [f"{n} probes" for n in args.probes] + [f"1 row in {ONE_IN}", "Cold"]
    print("| Index | Engine | Build |", " | ".join(heads), "|")
    print("|---|---|" + "--:|" * (1 + len(heads)))
    for column, kind in enumerate(args.types, 1):
        axes = figure.add_subplot(1, len(args.types), column)
        axes.set(title=kind, xlabel="recall@10", ylabel="queries/s", yscale="log")
        for name, measure in engines.items():
            result = measure(kind)
            points = [
                (recall(ids, bench.truth[filtered]), args.queries / took)
                for (_, filtered), (took, ids) in zip(
                    bench.searches, result.runs, strict=True
                )
            ]
            cells = [f"`{kind}`", name, f"{result.build:.2f} s"]
            cells += [f"{rate:,.0f} at {share:.3f}" for share, rate in points]
            cells += [f"{1000 * result.cold:.1f} ms" if result.cold else ""]
            print("|", " | ".join(cells), "|", flush=True)
            axes.plot(*zip(*points[:-1], strict=True), marker="o", label=name)
        axes.legend()
    if args.plot:
        figure.savefig(args.plot)


if __name__ == "__main__":
    main()
