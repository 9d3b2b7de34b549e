"""Whether a home grows with its data or with its runs: thirty nights of fetching, a simulated day apart.

    python -m benchmarks.nights STUDIES [COUNT]    # a tar of real registry records; the 40 smallest with results

Each night the tests' loopback registry revises 5% of the records, and every seventh night a lexicon is loaded, which
makes a catalog release. Night 0 is a new home with as much live data. Times are CPU time, the least of five.
"""

import io
import json
import os
import random
import sys
import tarfile
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cli.main import main as run_med
from jobs import pipeline
from lakehouse.maintenance import maintain
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from lakehouse.tables import TABLES
from schemas.operation import Maintenance
from tests.replay import Replay, variables

NIGHTS, REVISED = 30, 0.05
QUERY = "SELECT count(*) FROM effects JOIN studies USING (study_id) JOIN documents ON documents.doc_id = studies.doc_id"
PARTS = {
    "tables": "lakehouse/*/*.parquet",
    "logs": "lakehouse/*/_delta_log/*",
    "snapshot": "snapshot/**/*",
    "all": "**/*",
}


maintained: list[datetime] = []


class Nightly(Maintenance, frozen=True):
    """The defaults, with time counted in nights."""

    @property
    def grace(self) -> timedelta:
        return datetime.now(UTC) - maintained[-1] if maintained else timedelta(hours=self.grace_hours)

    @property
    def history(self) -> timedelta:
        if len(maintained) < self.history_days:
            return timedelta(days=self.history_days)
        return datetime.now(UTC) - maintained[-self.history_days]


def med(home: Path, *arguments: object) -> None:
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
        assert run_med(["--home", str(home), *map(str, arguments)]) == 0, errors.getvalue()


def pass_a_day(home: Path) -> None:
    """Delta dates a file's removal in its log, so this does the part of the next vacuum that goes by that date."""
    maintained.append(datetime.now(UTC))
    lake = Lakehouse(str(home / "lakehouse"))
    for file in home.glob("lakehouse/**/*"):
        os.utime(file, (file.stat().st_mtime - 86_400,) * 2)
    for table in filter(None, map(lake.open, TABLES)):
        table.vacuum(0, dry_run=False, enforce_retention_duration=False, full=True)


def report(name: str, home: Path) -> None:
    figures = []
    for part, pattern in PARTS.items():
        sizes = {file.stat().st_ino: file.stat().st_size for file in home.glob(pattern) if file.is_file()}
        figures.append(f"{part} {len(sizes):4} files {sum(sizes.values()) / 1e6:6.1f} MB")
    times = []
    for _ in range(5):
        started = time.process_time()
        views = Views(Lakehouse(str(home / "lakehouse")))
        views.value(QUERY)
        times.append(time.process_time() - started)
    rows = (
        f"{table} {views.value(f'SELECT count(*) FROM stored_{table}')}"
        for table in ("raw", "ledger", "embeddings", "fetch_items")
    )
    print(f"{name:<9}", *figures, *rows, f"query {min(times) * 1000:.0f} ms", sep=" | ", flush=True)


def revised(study: dict, day: datetime) -> dict:
    study["protocolSection"]["statusModule"]["lastUpdatePostDateStruct"] = {"date": f"{day:%Y-%m-%d}"}
    return study


def main(studies: list[dict], folder: Path) -> None:
    live, draw, home = Replay(), random.Random(1), folder / "home"
    os.environ |= live.variables | variables(all__requests_per_second=500) | {"MEDKG__RUN__ISOLATE": "false"}
    pipeline.maintain = lambda lake, _, in_passing: maintain(lake, Nightly())
    fetch, lexicon = ("ingest", "ctgov", "--all", "--auto"), folder / "own.csv"
    live.ctgov.add(*studies)
    for night in range(NIGHTS + 1):
        day = datetime.now(UTC) - timedelta(days=NIGHTS - night)
        live.ctgov.add(*(revised(each, day) for each in draw.sample(studies, round(REVISED * len(studies)))))
        if night % 7 == 0:
            lexicon.write_text(f"code,family,label\nOWN:{night},condition,Zorblax syndrome {night}\n")
            med(home, "catalog", "load", "table", lexicon)
        med(home, *fetch)
        report(f"night {night}", home)
        pass_a_day(home)
    med(home, "verify")
    live.close()


if __name__ == "__main__":
    with tarfile.open(sys.argv[1]) as archive:
        records = [archive.extractfile(each).read() for each in archive if each.name.endswith(".json")]
    with_results = sorted((record for record in records if b'"resultsSection"' in record), key=len)
    with tempfile.TemporaryDirectory() as scratch:
        main([json.loads(each) for each in with_results[: int((sys.argv[2:] or [40])[0])]], Path(scratch))
