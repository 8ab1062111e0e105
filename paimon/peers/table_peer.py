"""Does to a table, with PyPaimon, what the Go tests ask. A request and its answer are each a line of JSON."""

import json
import sys
import traceback
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

import libraries
import pyarrow as pa
from pypaimon import CatalogFactory, Schema
from pypaimon.schema.data_types import AtomicType, PyarrowFieldParser
from pypaimon.schema.schema_change import SchemaChange

Row = dict[str, Any]

COLUMNS = pa.schema(
    [("id", pa.int64()), ("title", pa.string()), ("content", pa.string()), ("n", pa.int32()), ("dt", pa.string())]
)

TYPED: list[tuple[str, Any, Any]] = [
    ("ok", pa.bool_(), True),
    ("tiny", pa.int8(), -8),
    ("big", pa.int64(), 2**63 - 1),
    ("ratio", pa.float32(), 0.1),
    ("price", pa.decimal128(5, 2), Decimal("-12.05")),
    ("huge", pa.decimal128(38, 10), Decimal("-1234567890123456789012345678.0123456789")),
    ("raw", pa.binary(), b"\x00\xff"),
    ("day", pa.date32(), date(1969, 12, 31)),
    ("clock", pa.time32("ms"), time(1, 2, 3, 4000)),
    ("millis", pa.timestamp("ms"), datetime.fromisoformat("2024-02-29T01:02:03.004")),
    ("nanos", pa.timestamp("ns"), 1709168523004005006),
    ("zoned", pa.timestamp("us", "UTC"), datetime(2024, 2, 29, 1, 2, 3, 4005, UTC)),
    ("grid", pa.list_(pa.list_(pa.int32())), [[1, None], [], None, [2]]),
    ("tags", pa.map_(pa.string(), pa.list_(pa.string())), [("a", ["x", "y"]), ("b", None)]),
    ("people", pa.list_(pa.struct([("name", pa.string()), ("age", pa.int32())])), [{"name": "A", "age": 3}, None]),
]


class Peer:
    def __init__(self, location: str, options: dict[str, str] | None = None) -> None:
        folder = Path(location)
        self.catalog = CatalogFactory.create({"warehouse": str(folder.parents[1])})
        self.name, self.options = f"db.{folder.name}", options or {}

    def table(self) -> Any:
        return self.catalog.get_table(self.name).copy(self.options)

    def create(self, partition_keys: list[str], columns: Any = COLUMNS) -> None:
        self.catalog.create_database("db", True)
        schema = Schema.from_pyarrow_schema(columns, partition_keys=partition_keys, options=self.options)
        self.catalog.create_table(self.name, schema, False)

    def create_typed(self) -> None:
        self.create(["day", "tiny", "millis", "price"], pa.schema([(name, kind) for name, kind, _ in TYPED]))
        self.append([{name: value for name, _, value in TYPED}])
        self.append([{}])

    def create_with_vectors(self) -> None:
        self.create([], pa.schema([("content", pa.string()), ("emb", pa.list_(pa.float32()))]))

    def append(self, rows: list[Row]) -> None:
        self.write(pa.Table.from_pylist(rows, PyarrowFieldParser.from_paimon_schema(self.table().fields)))

    def write(self, rows: Any) -> None:
        builder = self.table().new_batch_write_builder()
        write = builder.new_write()
        write.write_arrow(rows)
        builder.new_commit().commit(write.prepare_commit())
        write.close()

    def delete(self, row_ids: list[int]) -> None:
        builder = self.table().new_batch_write_builder()
        builder.new_commit().commit(builder.new_update().delete_by_row_id(row_ids))

    def update(self, column: str, row_id: int, text: str) -> None:
        builder = self.table().new_batch_write_builder()
        update = builder.new_update().with_update_type([column])
        builder.new_commit().commit(update.update_by_arrow_with_row_id(pa.table({"_ROW_ID": [row_id], column: [text]})))

    def evolve(self) -> None:
        """Leaves a column with the name of a dropped one, and one with a new name."""
        for change in (
            SchemaChange.drop_column("n"),
            SchemaChange.add_column("n", AtomicType("INT")),
            SchemaChange.rename_column("title", "heading"),
        ):
            self.catalog.alter_table(self.name, [change])

    def tag(self, name: str) -> None:
        self.table().create_tag(name)

    def index(self, column: str, kind: str = "full-text") -> None:
        # PyPaimon refuses to index a table that may have deletions, even before it has any.
        self.table().copy({"deletion-vectors.enabled": "false"}).create_global_index(column, kind)

    def read(self, n: int | None = None) -> list[Row]:
        builder = self.table().new_read_builder()
        if n is not None:
            builder.with_filter(builder.new_predicate_builder().equal("n", n))
        return list(builder.new_read().to_arrow(builder.new_scan().plan().splits()).to_pylist())

    def search(self, query: str, limit: int, column: str = "content", dt: str = "") -> list[Row]:
        table = self.table()
        builder = table.new_full_text_search_builder().with_query(column, query).with_limit(limit)
        if dt:
            builder.with_partition_filter(table.new_read_builder().new_predicate_builder().equal("dt", dt))
        return self.hits(builder.execute_local())

    def nearest(self, vector: list[float], limit: int) -> list[Row]:
        builder = self.table().new_vector_search_builder().with_vector_column("emb").with_query_vector(vector)
        return self.hits(builder.with_limit(limit).execute_local())

    def hybrid(self, ranker: str, routes: list[Row], limit: int) -> list[Row]:
        builder = self.table().new_hybrid_search_builder().with_ranker(ranker).with_limit(limit)
        for route in routes:
            if "vector" in route:
                builder.add_vector_route(route["column"], route["vector"], route["limit"], route["weight"])
            else:
                builder.add_full_text_route(route["column"], route["query"], route["limit"], route["weight"])
        return self.hits(builder.execute_local())

    def hits(self, result: Any) -> list[Row]:
        """Returns each row found with its score, in no order."""
        table = self.table()
        builder = table.new_read_builder()
        if table.primary_keys:
            return [
                {"score": score, "row": row}
                for split in result.splits
                for score, row in zip(split.scores(), builder.new_read().to_arrow([split]).to_pylist(), strict=True)
            ]
        if result.results().is_empty():
            return []
        builder.with_projection([*table.field_names, "_ROW_ID"])
        splits = builder.new_scan().with_global_index_result(result).plan().splits()
        rows = builder.new_read().to_arrow(splits).to_pylist()
        return [{"score": result.score_getter()(row["_ROW_ID"]), "row": row} for row in rows]

    def libraries(self) -> list[str]:
        return [str(path) for path in libraries.loaded()]


def main() -> None:
    for line in sys.stdin:
        request = json.loads(line)
        try:
            peer = Peer(request.pop("table"), request.pop("options", None))
            answer = {"result": getattr(peer, request.pop("do"))(**request)}
        except Exception:  # noqa: BLE001 - the test reports it
            answer = {"error": traceback.format_exc()}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
