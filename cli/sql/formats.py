"""Each `--format` writes a query's result to a stream of bytes."""

import codecs
import csv
from typing import BinaryIO

import pyarrow as pa

from cli.sql.rows import rows_of
from cli.sql.table import write_table
from cli.sql.workbook import write_workbook
from schemas.spreadsheets import JSON, csv_cell


def _json(result: pa.RecordBatchReader, out: BinaryIO) -> None:
    # An object can hold a name once, and a join can give it twice.
    names: list[str] = []
    for name in result.schema.names:
        names.append(f"{name}_{len(names) + 1}" if name in names else name)
    out.write(b"[")
    for number, row in enumerate(rows_of(result)):
        out.write((b",\n" if number else b"") + JSON.encode(dict(zip(names, row, strict=True))))
    out.write(b"]\n")


def _csv(result: pa.RecordBatchReader, out: BinaryIO) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(out), lineterminator="\n")
    writer.writerow(map(csv_cell, result.schema.names))
    writer.writerows(map(csv_cell, row) for row in rows_of(result))


def _parquet(result: pa.RecordBatchReader, out: BinaryIO) -> None:
    import pyarrow.parquet as pq

    with pq.ParquetWriter(out, result.schema, compression="zstd") as writer:
        for batch in result:
            writer.write_batch(batch)


WRITERS = {"table": write_table, "json": _json, "csv": _csv, "parquet": _parquet, "xlsx": write_workbook}
BINARY = ("parquet", "xlsx")
