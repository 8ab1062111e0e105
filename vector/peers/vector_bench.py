"""Recall@10, queries a second and build times of Tarn, paimon-vindex and FAISS, on one thread.

Tarn takes the queries one at a time. The peers take them all in one call, which spares them
Python's overhead and lets them share work between queries.
"""

import argparse
import json
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import faiss
import numpy as np
import paimon_vindex as pv
import vindex
from matplotlib.figure import Figure

LIMIT = 10
PASSES = 3

# The seconds to build; then for each number of probes, the seconds to search and the ids found.
Result = tuple[float, list[tuple[float, np.ndarray]]]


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
        self.truth = faiss.knn(self.queries, self.rows, LIMIT, self.metric)[1]

    def recall(self, found: np.ndarray) -> float:
        return float((found[:, :, None] == self.truth[:, None, :]).any(axis=1).mean())

    def runs(self, search: Callable[[int], np.ndarray]) -> list:
        return [
            (min(timeit.repeat(partial(search, n), number=1, repeat=PASSES)), search(n))
            for n in self.args.probes
        ]

    def tarn(self, kind: str) -> Result:
        options = {
            "Type": kind,
            "Metric": self.args.metric,
            "Dimension": self.dimension,
            "Lists": self.args.lists,
            "Subvectors": self.subvectors if kind == "ivf-pq" else 0,
        }
        request = {"Options": options, "Probes": self.args.probes, "Passes": PASSES}
        with tempfile.TemporaryDirectory() as folder:
            self.rows.tofile(Path(folder, "rows"))
            self.queries.tofile(Path(folder, "queries"))
            text = json.dumps(request | {"Folder": folder})
            answer = json.loads(
                subprocess.check_output(self.args.timer, input=text, text=True)
            )
        runs = [(run["Seconds"], np.array(run["IDs"])) for run in answer["Runs"]]
        return answer["Build"], runs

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
        with pv.VectorIndexReader(vindex.Source(file)) as reader:
            reader.optimize_for_search()
            search = partial(reader.search_batch, self.queries)
            return build, self.runs(lambda n: search(pv.SearchParams.ivf(LIMIT, n))[0])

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

        def search(probes: int) -> np.ndarray:
            index.nprobe = probes
            return index.search(self.queries, LIMIT)[1]

        return build, self.runs(search)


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
    print("| Index | Engine | Build |", *(f"{n} probes |" for n in args.probes))
    print("|---|---|" + "--:|" * (1 + len(args.probes)))
    for column, kind in enumerate(args.types, 1):
        axes = figure.add_subplot(1, len(args.types), column)
        axes.set(title=kind, xlabel="recall@10", ylabel="queries/s", yscale="log")
        for name, measure in engines.items():
            build, runs = measure(kind)
            points = [(bench.recall(ids), args.queries / took) for took, ids in runs]
            cells = (f"{rate:,.0f} at {recall:.3f} |" for recall, rate in points)
            print(f"| `{kind}` | {name} | {build:.2f} s |", *cells, flush=True)
            axes.plot(*zip(*points, strict=True), marker="o", label=name)
        axes.legend()
    if args.plot:
        figure.savefig(args.plot)


if __name__ == "__main__":
    main()
