import random
from collections.abc import Iterator
from pathlib import Path

import pytest
import tables
from libraries import NATIVE, TARN, Client, writer_of

WORDS = "the of lake lakes river running runs café Paimon table index search snow 数据 湖泊 搜索引擎"
SHARD_ROWS, INDEXED, ROWS = 100, 300, 340
DELETED = list(range(0, ROWS, 7))


def texts(count: int = ROWS) -> list[str | None]:
    chance = random.Random(1)
    return [
        " ".join(chance.choices(WORDS.split(), k=chance.randint(1, 9)))
        if i % 50 != 3
        else None
        for i in range(count)
    ]


def build(warehouse: Path, options: dict[str, str], deletions: bool) -> None:
    """Makes a table of three shards, and some rows that are not indexed."""
    tables.create(warehouse, SHARD_ROWS, deletions)
    tables.append(warehouse, 0, texts()[:INDEXED])
    tables.index(warehouse, options)
    tables.append(warehouse, INDEXED, texts()[INDEXED:])
    tables.index_ids(warehouse)
    if deletions:
        tables.delete(warehouse, DELETED)


@pytest.fixture(scope="session")
def native() -> Iterator[Client]:
    with Client(NATIVE) as client:
        yield client


@pytest.fixture(scope="session")
def tarn() -> Iterator[Client]:
    with Client(TARN) as client:
        yield client


@pytest.fixture
def twins(native: Client, tarn: Client, tmp_path: Path):
    """Builds the same table with the native library, and with Tarn."""

    def make(options: dict[str, str], deletions: bool = False) -> tuple[Path, Path]:
        old, new = tmp_path / "old", tmp_path / "new"
        for client, library, warehouse in ((native, NATIVE, old), (tarn, TARN, new)):
            client.run(build, warehouse, options, deletions)
            assert [writer_of(archive) for archive in tables.archives(warehouse)] == [
                library
            ] * 3
        return old, new

    return make
