import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from cli.printing import warn
from cli.sql.formats import BINARY, WRITERS
from cli.sql.table import TABLE_ROWS
from lakehouse.history import as_of
from lakehouse.public_views import narrowed_listing
from lakehouse.spark import SparkViews, spark_session
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from schemas.errors import UsageError
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    query, form = narrowed_listing(_query(options)), _format(options)
    lake = Lakehouse(home.lakehouse_uri)
    if not lake.exists:
        warn(f"{home.location} is empty; add records with `med run PATH`")
    if options.as_of is not None:
        lake = as_of(lake, options.as_of)
    write, licences = WRITERS[form], home.settings.licences.held
    with _destination(options.out) as out:
        if options.engine == "spark":
            with spark_session(home) as spark:
                rows = SparkViews(spark, lake, licences).user_query(query)
                write((rows.limit(TABLE_ROWS + 1) if form == "table" else rows).toArrow().to_reader(), out)
        else:
            write(Views(lake, licences=licences).user_query(query), out)
    return 0


def _query(options: Namespace) -> str:
    if options.file is None:
        if options.query.endswith(".sql") and " " not in options.query:
            raise UsageError(f"to run the query in a file, give `--file {options.query}`")
        return str(options.query)
    try:
        content = sys.stdin.buffer.read() if options.file == "-" else Path(options.file).read_bytes()
        return content.decode("utf-8-sig").replace("\r\n", "\n")
    except OSError as error:
        raise UsageError(f"cannot read {options.file}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{options.file} is not UTF-8 text; save it as UTF-8") from error


def _format(options: Namespace) -> str:
    form: str = options.format or (options.out.suffix[1:].lower() if options.out else "table")
    if form not in WRITERS:
        raise UsageError(f"end the name {options.out} with .xlsx, .csv, .json or .parquet, or give --format")
    if form in BINARY and not options.out and sys.stdout.isatty():
        raise UsageError(f"{form} is binary; send it to a file, as in `--out rows.{form}`")
    return form


@contextmanager
def _destination(file: Path | None) -> Iterator[BinaryIO]:
    """An earlier file of that name stays until the new one is whole."""
    if file is None:
        yield sys.stdout.buffer
        return
    if file.is_symlink() or (file.exists() and not file.is_file()):
        raise UsageError(f"{file} is not a plain file, and would be replaced; name one, or use --format and redirect")
    file.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".rows-", dir=file.parent) as drafts:
        with Path(drafts, file.name).open("wb") as draft:
            yield draft
        Path(drafts, file.name).replace(file)
