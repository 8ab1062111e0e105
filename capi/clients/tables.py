"""What a user of PyPaimon does with a table. Nothing here knows of Tarn."""

import json
from pathlib import Path
from typing import Any

import pyarrow as pa
from pypaimon import CatalogFactory, Schema

COLUMNS = pa.schema([("id", pa.int64()), ("content", pa.string())])


def match(words: str, operator: str = "Or") -> str:
    return json.dumps({"match": {"query": words, "operator": operator}})


def phrase(words: str) -> str:
    return json.dumps({"match_phrase": {"query": words}})


def catalog(warehouse: Path) -> Any:
    return CatalogFactory.create({"warehouse": str(warehouse)})


def table(warehouse: Path) -> Any:
    return catalog(warehouse).get_table("db.t")


def create(warehouse: Path, shard_rows: int, deletions: bool = False) -> None:
    options = {
        "row-tracking.enabled": "true",
        "data-evolution.enabled": "true",
        "deletion-vectors.enabled": str(deletions).lower(),
        "global-index.row-count-per-shard": str(shard_rows),
    }
    catalog(warehouse).create_database("db", True)
    catalog(warehouse).create_table(
        "db.t", Schema.from_pyarrow_schema(COLUMNS, options=options), False
    )


def append(warehouse: Path, first_id: int, texts: Any) -> None:
    builder = table(warehouse).new_batch_write_builder()
    write = builder.new_write()
    write.write_arrow(
        pa.table([range(first_id, first_id + len(texts)), texts], schema=COLUMNS)
    )
    builder.new_commit().commit(write.prepare_commit())
    write.close()


def delete(warehouse: Path, row_ids: list[int]) -> None:
    builder = table(warehouse).new_batch_write_builder()
    builder.new_commit().commit(builder.new_update().delete_by_row_id(row_ids))


def _indexable(warehouse: Path) -> Any:
    # PyPaimon refuses to index a table that may have deletions, even before it has any.
    return table(warehouse).copy({"deletion-vectors.enabled": "false"})


def index(warehouse: Path, options: dict[str, str]) -> None:
    prefixed = {f"full-text.{key}": value for key, value in options.items()}
    _indexable(warehouse).create_global_index("content", "full-text", options=prefixed)


def index_ids(warehouse: Path) -> None:
    _indexable(warehouse).create_global_index("id", "btree")


def drop_index(warehouse: Path) -> None:
    table(warehouse).drop_global_index("content", "full-text")


def archives(warehouse: Path) -> list[Path]:
    return sorted(warehouse.glob("db.db/t/index/full-text-*"))


def search(
    warehouse: Path,
    query: str,
    limit: int,
    mode: str = "fast",
    ids: list[int] | None = None,
) -> dict[int, float]:
    """Returns the score of each row found, among those with some ids if they are given."""
    source = table(warehouse).copy({"full-text-index.search-mode": mode})
    builder = (
        source.new_full_text_search_builder()
        .with_query("content", query)
        .with_limit(limit)
    )
    if ids is not None:
        builder.with_filter(
            source.new_read_builder().new_predicate_builder().is_in("id", ids)
        )
    result = builder.execute_local()
    return {row: result.score_getter()(row) for row in result.results()}
