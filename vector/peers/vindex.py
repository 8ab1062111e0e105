"""Builds and searches indexes with paimon-vindex. As a program, it answers a Go test's request."""

import io
import json
import sys
from pathlib import Path

import numpy as np
import paimon_vindex as pv


class Source:
    """An index file in memory."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    def pread_many(self, ranges: list[tuple[int, int]]) -> list[bytes]:
        return [self.data[start : start + size] for start, size in ranges]


def build(options: dict[str, str], ids: np.ndarray, rows: np.ndarray) -> bytes:
    file = io.BytesIO()
    with pv.VectorIndexWriter(pv.VectorIndexTrainer.train(options, rows)) as writer:
        writer.add_vectors(ids, rows)
        writer.write(file)
    return file.getvalue()


def score(metric: str, distance: float) -> float:
    """Paimon's score for one of the library's distances."""
    if metric == "l2":
        return 1 / (1 + distance)
    return 1 - distance if metric == "cosine" else -distance


def search(file: bytes, queries: np.ndarray, probes: int) -> list[list[dict]]:
    with pv.VectorIndexReader(Source(file)) as reader:
        metric = reader.metadata().metric
        found = (reader.search(q, pv.SearchParams.ivf(10, probes)) for q in queries)
        return [
            [
                {"RowID": int(i), "Score": score(metric, float(d))}
                for i, d in zip(ids, distances, strict=True)
            ]
            for ids, distances in found
        ]


def main() -> None:
    request = json.load(sys.stdin)
    rows, queries = (
        np.array(request[key], np.float32).reshape(-1, request["Dimension"])
        for key in ("Rows", "Queries")
    )
    folder = Path(request["Folder"])
    (folder / "peer").write_bytes(build(request["Options"], request["IDs"], rows))
    hits = {
        file.name: {n: search(file.read_bytes(), queries, n) for n in request["Probes"]}
        for file in folder.iterdir()
    }
    json.dump(hits, sys.stdout)


if __name__ == "__main__":
    main()
