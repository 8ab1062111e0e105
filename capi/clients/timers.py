"""Runs timer.c and Timer.java on the rows and queries of bench/clients.go."""

import json
import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import jvm
import numpy as np
from libraries import BUILD, NATIVE, TARN

CORES = os.sched_getaffinity(0)
CLIENTS: dict[str, list[object]] = {
    "native": [BUILD / "timer", NATIVE],
    "tarn": [BUILD / "timer", TARN],
    "java": [*jvm.java(), "Timer"],
}

# Otherwise glibc may give memory back after each search, which slows the native library severalfold.
KEEP_MEMORY = {
    "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
}

# What a timer prints of each search.
SECONDS, READS, HITS, SCORE = range(4)

SEARCH_PASSES = 3
JIT_SEARCHES = 10_000  # before Java's code is compiled
BUILT_BYTES = 4 << 20  # a small archive is built again until so much text has gone in


def run(client: str, *arguments: object, one_core: bool = True) -> np.ndarray:
    pin = ["taskset", "-c", min(CORES)] if one_core else []
    done = subprocess.run(
        list(map(str, [*pin, *CLIENTS[client], *arguments])),
        capture_output=True,
        text=True,
        env=os.environ | KEEP_MEMORY,
        check=False,
    )
    if done.returncode != 0:
        raise SystemExit(f"{client}: {done.stderr}")
    return np.array(done.stdout.split(), dtype=float)


class QueryClass(NamedTuple):
    name: str
    own_scores: bool  # each engine defines the scores in its own way
    queries: list[str]


@dataclass(frozen=True)
class Workload:
    rows: Path
    options: dict[str, str]
    classes: list[QueryClass]
    home: Path

    def texts(self) -> list[str]:
        return self.rows.read_bytes().decode().split("\n")[:-1]

    def archive(self, client: str) -> Path:
        name = f"{self.rows.name}-{self.options.get('tokenizer', 'default')}-{client}"
        return self.home / name

    def fewer(self, most: int) -> Self:
        """Keeps the first queries of each class."""
        classes = [c._replace(queries=c.queries[:most]) for c in self.classes]
        return replace(self, classes=classes)

    def spans(self) -> Iterator[tuple[QueryClass, slice]]:
        """Yields each class, and its place among all the queries."""
        end = 0
        for kind in self.classes:
            start, end = end, end + len(kind.queries)
            yield kind, slice(start, end)

    def build(self, client: str, one_core: bool) -> np.ndarray:
        """Returns the seconds of each pass."""
        passes = max(2, BUILT_BYTES // self.rows.stat().st_size)
        pairs = [word for pair in self.options.items() for word in pair]
        arguments = ["build", self.archive(client), passes, self.rows, *pairs]
        return run(client, *arguments, one_core=one_core)

    def search(self, client: str, writer: str, *settings: object) -> np.ndarray:
        """Takes a limit and perhaps a filter. Returns the figures by pass and query."""
        queries = [query for kind in self.classes for query in kind.queries]
        passes = SEARCH_PASSES + (client == "java") * JIT_SEARCHES // len(queries)
        arguments = [self.archive(writer), passes, self._save(queries), *settings]
        return run(client, "search", *arguments).reshape(passes, len(queries), -1)

    def first_search(self, client: str, writer: str) -> np.ndarray:
        """Returns the figures of the quickest of several new processes, on all cores."""
        arguments = [self.archive(writer), 1, self._save(self.classes[0].queries[:1])]
        runs = (run(client, "search", *arguments, 10, one_core=False) for _ in range(3))
        return min(runs, key=lambda figures: figures[SECONDS])

    def _save(self, queries: list[str]) -> Path:
        (self.home / "queries").write_text("".join(q + "\n" for q in queries))
        return self.home / "queries"


def workloads(printed: dict[str, Any], home: Path) -> dict[str, Workload]:
    """Takes what bench -workloads printed. Archives go in home."""
    return {
        name: Workload(
            Path(work["rows"]),
            work["options"] or {},
            [
                QueryClass(
                    c["name"], c["own_scores"], list(map(json.dumps, c["queries"]))
                )
                for c in work["classes"] or []
            ],
            home,
        )
        for name, work in printed.items()
    }
