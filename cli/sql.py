import csv
import sys
from argparse import Namespace
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyarrow as pa

from cli.printing import printable
from lakehouse.history import as_of
from lakehouse.spark import SparkViews, spark_session
from lakehouse.sql import Views, explained
from lakehouse.store import Lakehouse
from schemas.errors import UsageError
from schemas.home import Home
from schemas.spreadsheets import JSON, as_text, csv_cell

_TABLE_ROWS = 1000
_CELL_WIDTH = 200


def main(home: Home, options: Namespace) -> int:
    if options.format == "parquet" and sys.stdout.isatty():
        raise UsageError("Parquet is binary; send it to a file, as in `> rows.parquet`")
    lake = Lakehouse(home.lakehouse_uri)
    if not lake.exists:
        print(f"med: {home.location} is empty; add records with `med run PATH`", file=sys.stderr)
    if options.as_of is not None:
        with explained():
            lake = as_of(lake, options.as_of)
    write, licences = _WRITERS[options.format], home.settings.licences.held
    if options.engine == "spark":
        with spark_session(home) as spark:
            rows = SparkViews(spark, lake, licences).user_query(options.query)
            write((rows.limit(_TABLE_ROWS + 1) if write is _table else rows).toArrow().to_reader())
    else:
        with explained():
            write(Views(lake, licences=licences).user_query(options.query))
    return 0


def _rows(result: pa.RecordBatchReader) -> Iterator[tuple[Any, ...]]:
    for batch in result:
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _table(result: pa.RecordBatchReader) -> None:
    rows = _rows(result)
    lines = [[_shortened(value) for value in row] for row in (result.schema.names, *islice(rows, _TABLE_ROWS))]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["─" * width for width in widths])
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())
    if next(rows, None) is not None:
        print(f"med: these are the first {_TABLE_ROWS:,} rows; --format csv or json gives them all", file=sys.stderr)


def _shortened(value: object) -> str:
    text = "NULL" if value is None else printable(as_text(value))
    return text if len(text) <= _CELL_WIDTH else f"{text[: _CELL_WIDTH - 1]}…"


def _json(result: pa.RecordBatchReader) -> None:
    # An object can hold a name once, and a join can give it twice.
    names: list[str] = []
    for name in result.schema.names:
        names.append(f"{name}_{len(names) + 1}" if name in names else name)
    sys.stdout.buffer.write(b"[")
    for number, row in enumerate(_rows(result)):
        sys.stdout.buffer.write((b",\n" if number else b"") + JSON.encode(dict(zip(names, row, strict=True))))
    sys.stdout.buffer.write(b"]\n")


def _csv(result: pa.RecordBatchReader) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(csv_cell, result.schema.names))
    writer.writerows(map(csv_cell, row) for row in _rows(result))


def _parquet(result: pa.RecordBatchReader) -> None:
    import pyarrow.parquet as pq

    with pq.ParquetWriter(sys.stdout.buffer, result.schema, compression="zstd") as writer:
        for batch in result:
            writer.write_batch(batch)


_WRITERS = {"table": _table, "json": _json, "csv": _csv, "parquet": _parquet}
