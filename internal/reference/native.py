"""Builds one index with paimon-ftindex and runs searches on it.

Reads a JSON request from standard input and writes a JSON list of answers;
native_test.go gives their shapes.
"""

import base64
import io
import json
import re
import sys
from pathlib import Path
from typing import Any

from paimon_ftindex import FullTextIndexReader, FullTextIndexWriter  # type: ignore


class Archive:
    def __init__(self, data: bytes) -> None:
        self.data = data

    def pread(self, position: int, size: int) -> bytes:
        return self.data[position : position + size]


def build(options: dict[str, str], rows: list[dict[str, Any]]) -> bytes:
    writer = FullTextIndexWriter(options)
    for row in rows:
        fields = [(field["Name"], field["Text"]) for field in row["Fields"]]
        writer.add_document_fields(row["ID"], fields)
    out = io.BytesIO()
    writer.write(out)
    return out.getvalue()


def with_verbatim_queries(data: bytes) -> bytes:
    """Names Tantivy's bare tokenizer in the stored schema, in as many bytes."""
    names = re.compile(rb'"paimon_(custom|jieba)"')
    return names.sub(lambda name: b'"whitespace"'.ljust(len(name[0])), data)


def main() -> None:
    request = json.load(sys.stdin.buffer)
    data = build(request["Options"], request["Rows"])
    if request["SaveAs"]:
        Path(request["SaveAs"]).write_bytes(data)
    if request["Verbatim"]:
        data = with_verbatim_queries(data)
    reader = FullTextIndexReader(Archive(data))
    answers = []
    for search in request["Searches"]:
        allowed = search["Filter"] and base64.b64decode(search["Filter"])
        ids, scores = reader.search(search["Query"], search["Limit"], allowed)
        answers.append({"IDs": ids, "Scores": scores})
    sys.stdout.write(json.dumps(answers))


if __name__ == "__main__":
    main()
