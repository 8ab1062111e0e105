"""PyPaimon, Flink and Spark against the command, on tables that they make afresh."""

import json
import os
import random
import re
import shlex
import subprocess
import sys
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pytest
from pypaimon import CatalogFactory, Schema
from pypaimon.globalindex.data_evolution_global_index_scanner import (
    DataEvolutionGlobalIndexScanner,
)

Row = dict[str, Any]

ROOT = Path(__file__).parents[2]
TARN = str(ROOT / "build/scalar/tarn")
OPTIONS = {"row-tracking.enabled": "true", "data-evolution.enabled": "true"}
EPOCH = datetime.fromisoformat("2020-01-01")
COLUMNS: dict[str, tuple[Any, Any]] = {
    "n": (pa.int32(), lambda k: k * 77),
    "big": (pa.int64(), lambda k: k + 2**60),
    "x": (pa.float64(), lambda k: k / 4),
    "s": (pa.string(), lambda k: f"wörd {k}"),
    "price": (pa.decimal128(10, 2), lambda k: Decimal(k * 25).scaleb(-2)),
    "huge": (pa.decimal128(30, 2), lambda k: Decimal(k * 10**22 + 1).scaleb(-2)),
    "d": (pa.date32(), lambda k: date(1970, 1, 1) + timedelta(days=k * 40)),
    "ts": (pa.timestamp("us"), lambda k: EPOCH + timedelta(microseconds=k * 301)),
}
ORDERS = {"=": "equal", "<>": "not_equal", "<": "less_than", ">=": "greater_or_equal"}


def tarn(*args: Any) -> str:
    return subprocess.run(
        [TARN, *map(str, args)], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def scanned(folder: Path, where: str, *flags: str) -> list[int]:
    lines = tarn(
        "table", "scan", folder, "--where", where, "--select", "id", *flags
    ).splitlines()
    return sorted(json.loads(line)["id"] for line in lines)


def tarn_indexes(folder: Path, column: str, kind: str, *flags: str) -> None:
    tarn(
        "table",
        "create-index",
        folder,
        "--column",
        column,
        "--type",
        kind,
        "--no-other-writers",
        *flags,
    )


def make_table(warehouse: Path, commits: int = 2) -> tuple[Any, Path, list[Row]]:
    """Each commit has 300 rows, whose ids are their row ids."""
    draw = random.Random(1)
    schema = pa.schema(
        [("id", pa.int64()), *((name, kind) for name, (kind, _) in COLUMNS.items())]
    )
    catalog = CatalogFactory.create({"warehouse": str(warehouse)})
    catalog.create_database("db", True)
    options = OPTIONS | {
        "metadata.stats-mode": "full",
        "source.split.target-size": "1b",
    }
    catalog.create_table(
        "db.t", Schema.from_pyarrow_schema(schema, options=options), False
    )
    table = catalog.get_table("db.t")
    rows = [
        {"id": i}
        | {
            name: of(draw.randint(-30, 30)) if draw.random() > 0.1 else None
            for name, (_, of) in COLUMNS.items()
        }
        for i in range(300 * commits)
    ]
    for first in range(0, len(rows), 300):
        builder = table.new_batch_write_builder()
        write = builder.new_write()
        write.write_arrow(pa.Table.from_pylist(rows[first : first + 300], schema))
        builder.new_commit().commit(write.prepare_commit())
        write.close()
    return table, warehouse / "db.db/t", rows


def passing(rows: list[Row], column: str, order: str, value: Any) -> list[int]:
    def holds(own: Any) -> bool:
        return bool(
            {
                "=": own == value,
                "<>": own != value,
                "<": own < value,
                ">=": own >= value,
            }[order]
        )

    return [row["id"] for row in rows if row[column] is not None and holds(row[column])]


def literal(value: Any) -> str:
    return f"'{value}'" if isinstance(value, (str, date)) else str(value)


@pytest.mark.parametrize("kind", ["btree", "bitmap"])
def test_pypaimon_reads_tarns_indexes(tmp_path: Path, kind: str) -> None:
    table, folder, rows = make_table(tmp_path)
    for column, (_, of) in COLUMNS.items():
        tarn_indexes(
            folder, column, kind, "--option", "sorted-index.records-per-file=250"
        )
        for order, method in ORDERS.items():
            predicate = getattr(
                table.new_read_builder().new_predicate_builder(), method
            )(column, of(-7))
            with DataEvolutionGlobalIndexScanner.create(
                table, predicate=predicate
            ) as scanner:
                assert sorted(scanner.scan(predicate).results()) == passing(
                    rows, column, order, of(-7)
                ), (column, order)


@pytest.mark.parametrize("kind", ["btree", "bitmap"])
def test_tarn_reads_pypaimons_indexes(tmp_path: Path, kind: str) -> None:
    table, folder, rows = make_table(tmp_path)
    small = {
        "sorted-index.records-per-file": "250",
        "bitmap-index.dictionary-block-size": "100b",
    }
    for column in COLUMNS:
        table.create_global_index(column, index_type=kind, options=small)
    assert [
        json.loads(line)["unindexed_rows"]
        for line in tarn("table", "indexes", folder, "--json").splitlines()
    ] == [0] * 8
    for column, (_, of) in COLUMNS.items():
        for order in ORDERS:
            assert scanned(folder, f"{column} {order} {literal(of(-7))}") == passing(
                rows, column, order, of(-7)
            )
    assert tarn("table", "plan", folder, "--where", "id >= 300").count("\n") == 1, (
        "by statistics"
    )


def test_flink_and_tarn_read_each_other(tmp_path: Path) -> None:
    _, folder, rows = make_table(tmp_path)
    tarn_indexes(folder, "n", "btree", "--option", "btree-index.compression=zstd")
    tarn_indexes(folder, "big", "bitmap")
    hint = "/*+ OPTIONS('global-index.query-in-reader.enabled'='true') */"
    big = 2**60 + 3
    statements = [
        # Only a reader that trusts the indexes leaves this row out.
        f"INSERT INTO t (id, n, big) VALUES (600, -77, {big})",
        f"SELECT id FROM t {hint} WHERE n < 0",
        f"SELECT id FROM t {hint} WHERE big = {big}",
        "CALL sys.create_global_index(`table` => 'db.t', index_column => 's', index_type => 'btree')",
        "CREATE TABLE r (id BIGINT, n INT, s STRING) WITH ('file-index.range-bitmap.columns'='n,s')",
        "INSERT INTO r SELECT id, n, s FROM t",
    ]
    output = subprocess.run(
        ["java", "Flink", tmp_path, *statements],
        check=True,
        stdout=subprocess.PIPE,
        text=True,
    ).stdout
    found = [
        sorted(map(int, re.findall(rf"(?m)^{number}\t(\d+)$", output)))
        for number in (1, 2)
    ]
    assert found == [passing(rows, "n", "<", 0), passing(rows, "big", "=", big)]
    assert scanned(folder, "n < 0", "--mode", "fast") == found[0]
    assert scanned(folder, "n < 0") == [*found[0], 600]

    want = sorted(
        set(passing(rows, "s", ">=", "wörd 2")) & set(passing(rows, "n", "<", 0))
    )
    for table in (folder, tmp_path / "db.db/r"):
        where = "s >= 'wörd 2' AND n < 0"
        assert scanned(table, where) == want
        for data in table.glob("bucket-0/*.parquet"):
            if (
                data.stat().st_size > 4000 or table != folder
            ):  # all but the unindexed row's
                data.unlink()
        assert (
            tarn("table", "scan", table, "--where", where, "--count")
            == f"{len(want)}\n"
        )


def test_the_manuals_example_on_spark_outlives_a_killed_task(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    import pyspark

    _, folder, rows = make_table(tmp_path, commits=6)
    tarn_indexes(folder, "n", "btree")
    # The command is wrapped, to note its executor and to die once, after a part of its rows.
    wrapper = tmp_path / "bin/tarn"
    wrapper.parent.mkdir()
    wrapper.write_text(f"""#!/bin/sh
[ "$2" = plan ] && exec {shlex.quote(TARN)} "$@"
echo "$PWD" >> {tmp_path}/executors
if mkdir {tmp_path}/killed 2>/dev/null; then {shlex.quote(TARN)} "$@" | head -n 5; kill -KILL $$; fi
exec {shlex.quote(TARN)} "$@"
""")
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("SPARK_HOME", str(Path(pyspark.__file__).parent))
    monkeypatch.setenv("SPARK_SCALA_VERSION", "2.13")
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    settings = {
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.cores.max": "2",
        "spark.ui.enabled": "false",
    }
    example = (
        (ROOT / "docs/scalar-indexes.md")
        .read_text()
        .split("```python\n")[1]
        .split("```")[0]
    )
    with pyspark.SparkContext(
        "local-cluster[2,1,1024]",
        "splits",
        conf=pyspark.SparkConf().setAll(list(settings.items())),
    ) as sc:
        names: dict[str, Any] = {"sc": sc, "table": str(folder), "where": "n >= 0"}
        exec(example, names)  # noqa: S102
        assert sorted(row["id"] for row in names["rows"].collect()) == passing(
            rows, "n", ">=", 0
        )
    executors = (tmp_path / "executors").read_text().splitlines()
    assert (len(executors), len(set(executors))) == (7, 2)
