"""Runs the programs of java/checks, with the plug-in on the class path."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from libraries import BUILD, ROOT

JAR = ROOT / "bin/tarn-paimon.jar"


def java(*flags: str) -> list[str]:
    path = f"{BUILD / 'checks'}:{JAR}:{(BUILD / 'classpath').read_text()}"
    return ["java", "-XX:+UseSerialGC", *flags, "-cp", path]


def run(*arguments: object, stdin: str = "") -> list[str]:
    # Short runs on few cores gain nothing from the optimising compiler.
    command = [*java("-XX:TieredStopAtLevel=1"), *map(str, arguments)]
    done = subprocess.run(
        command, input=stdin, capture_output=True, text=True, timeout=600, check=False
    )
    if done.returncode != 0:
        raise RuntimeError(done.stdout + done.stderr)
    return done.stdout.splitlines()


def flink(warehouse: Path, statements: dict[str, str]) -> dict[str, list[str]]:
    """Runs statements in order, and returns the first column of each one's result."""
    names, results = list(statements), defaultdict(list)
    for line in run("Flink", warehouse, *statements.values()):
        number, value = line.split("\t", 1)
        results[names[int(number)]].append(value)
    return results


class Answer(NamedTuple):
    seconds: float
    hits: dict[int, float]


def request(
    warehouse: Path,
    query: str,
    limit: int,
    mode: str = "fast",
    ids: list[int] | None = None,
) -> str:
    """Takes the arguments of tables.search."""
    return json.dumps(
        {
            "table": str(warehouse / "db.db/t"),
            "query": query,
            "limit": limit,
            "mode": mode,
            "ids": ids,
        }
    )


def search(requests: list[str]) -> list[Answer]:
    answers = map(json.loads, run("Search", stdin="\n".join(requests)))
    return [
        Answer(a["seconds"], {int(row): score for row, score in a["hits"].items()})
        for a in answers
    ]
