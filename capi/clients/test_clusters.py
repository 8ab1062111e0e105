"""Spark's executors build a table's shards with Tarn, and Ray's workers search them."""

import time
from pathlib import Path

import jvm
import pyspark
import ray
import tables
from conftest import texts
from libraries import BUILD, TARN, VARIABLE, loaded, writer_of
from pypaimon.multimodal.table import MultimodalTable
from pyspark.sql import SparkSession

SHARDS, SHARD_ROWS = 8, 500


def fill(warehouse):
    tables.create(warehouse, SHARD_ROWS)
    tables.append(warehouse, 0, texts(SHARDS * SHARD_ROWS))


def index_with_spark(warehouse):
    """Returns, for each executor, whether it loaded the plug-in's binding."""
    jars = f"{next((BUILD / 'spark').glob('*.jar'))}:{jvm.JAR}"
    settings = {
        "spark.driver.extraClassPath": jars,
        "spark.executor.extraClassPath": jars,
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.cores.max": "2",
        "spark.ui.enabled": "false",
        "spark.sql.warehouse.dir": str(warehouse / "spark"),
        "spark.sql.extensions": "org.apache.paimon.spark.extensions.PaimonSparkSessionExtensions",
        "spark.sql.catalog.lake": "org.apache.paimon.spark.SparkCatalog",
        "spark.sql.catalog.lake.warehouse": str(warehouse),
    }
    with (
        SparkSession.builder.master("local-cluster[2,1,1024]")
        .config(map=settings)
        .getOrCreate() as spark
    ):
        spark.sql("""CALL lake.sys.create_global_index(
            table => 'db.t', index_column => 'content', index_type => 'full-text')""").collect()
        properties = [
            f"java_method('java.lang.System', 'getProperty', '{p}')"
            for p in ("user.dir", "jna.loaded")
        ]
        return dict(spark.range(64, numPartitions=64).selectExpr(*properties).collect())


def shard_tasks():
    return [
        event
        for event in ray.timeline()
        if event["cat"].startswith("task::") and "search_index" in event["cat"]
    ]


def test_spark_builds_and_ray_searches(native, tmp_path, monkeypatch):
    old, new = tmp_path / "old", tmp_path / "new"
    fill(old)
    fill(new)
    native.run(tables.index, old, {})
    want = native.run(tables.search, old, tables.match("lake"), 20)

    monkeypatch.setenv("SPARK_HOME", str(Path(pyspark.__file__).parent))
    monkeypatch.setenv("SPARK_SCALA_VERSION", "2.13")
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    assert list(index_with_spark(new).values()) == ["true", "true"]
    assert [writer_of(archive) for archive in tables.archives(new)] == [TARN] * SHARDS

    monkeypatch.setenv(VARIABLE, str(TARN))
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    with ray.init(
        address="local",
        _node_ip_address="127.0.0.1",
        include_dashboard=False,
        num_cpus=2,
    ):
        for warehouse in (new, old):
            table = MultimodalTable(
                tables.catalog(warehouse), "db.t", tables.table(warehouse)
            )
            rows = (
                table.search("lake", column="content")
                .limit(20)
                .to_list(execution="ray")
            )
            assert {row["id"] for row in rows} == want.keys()
        assert set().union(
            *ray.get([ray.remote(loaded).remote() for _ in range(8)])
        ) == {TARN}
        deadline = (
            time.monotonic() + 30
        )  # workers report their tasks about once a second
        while len(shard_tasks()) < 2 * SHARDS and time.monotonic() < deadline:
            time.sleep(0.5)
        assert len(shard_tasks()) == 2 * SHARDS
    assert loaded() == set()
