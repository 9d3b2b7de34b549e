"""Whether a home grows with its data or with its runs: thirty nights of fetching, on a clock that faketime moves.

    python benchmarks/nights.py STUDIES [COUNT]    # a tar of real registry records; the 100 smallest with results

Each night the tests' loopback registry revises 5% of the records, and every seventh night a lexicon is loaded, which
makes a catalog release. At the end the same records are fetched into a new home. Times are CPU time, the least of five.
"""

import json
import os
import random
import subprocess
import sys
import tarfile
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import ModuleType

# One of the peers that the benchmarks install has a top-level `tests` package of its own.
sys.modules["tests"] = ModuleType("tests")
sys.modules["tests"].__path__ = [str(Path(__file__).parents[1] / "tests")]

from lakehouse.sql import Views  # noqa: E402
from lakehouse.store import Lakehouse  # noqa: E402
from tests.replay import Replay, variables  # noqa: E402

MED = Path(sys.executable).with_name("med")
NIGHTS, REVISED = 30, 0.05
QUERY = "SELECT count(*) FROM effects JOIN studies USING (study_id) JOIN documents ON documents.doc_id = studies.doc_id"
PARTS = {
    "tables": "lakehouse/*/*.parquet",
    "logs": "lakehouse/*/_delta_log/*",
    "snapshot": "snapshot/**/*",
    "all": "**/*",
}


def med(home: Path, env: dict[str, str], days_ago: int, *arguments: object) -> None:
    """The nights lie in the past, so that tonight's files are the newest by either clock until they are dated."""
    started = time.time()
    clock = {"NO_FAKE_STAT": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
    command = ["faketime", "-m", "-f", f"-{days_ago}d", MED, "--home", home, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | env | clock, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for file in home.rglob("*"):
        if (saved := file.stat().st_mtime) >= started - 1 and not file.name.endswith(".sqlite"):
            os.utime(file, (saved - days_ago * 86_400,) * 2)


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
    env = live.variables | variables(all__requests_per_second=500)
    fetch = ("ingest", "ctgov", "--all", "--auto")
    live.ctgov.add(*studies)
    med(home, env, NIGHTS + 1, *fetch, "--save")
    report("night 0", home)
    for night in range(1, NIGHTS + 1):
        days_ago = NIGHTS + 1 - night
        day = datetime.now(UTC) - timedelta(days=days_ago)
        live.ctgov.add(*(revised(each, day) for each in draw.sample(studies, round(REVISED * len(studies)))))
        if night % 7 == 1:
            (folder / "own.csv").write_text(f"code,family,label\nOWN:{night},condition,Zorblax syndrome {night}\n")
            med(home, env, days_ago, "catalog", "load", "table", folder / "own.csv")
        med(home, env, days_ago, "ingest", "updates", "--auto")
        report(f"night {night}", home)
    med(home, env, 0, "verify")
    med(folder / "new", env, 0, "catalog", "load", "table", folder / "own.csv")
    med(folder / "new", env, 0, *fetch)
    report("new home", folder / "new")
    live.close()


if __name__ == "__main__":
    with tarfile.open(sys.argv[1]) as archive:
        records = [archive.extractfile(each).read() for each in archive if each.name.endswith(".json")]
    with_results = sorted((record for record in records if b'"resultsSection"' in record), key=len)
    with tempfile.TemporaryDirectory() as scratch:
        main([json.loads(each) for each in with_results[: int((sys.argv[2:] or [100])[0])]], Path(scratch))
