"""The rate of two shards beside that of one, each pinned to a core (Linux).

    python benchmarks/shards.py PATH... [--embed] [--bucket s3://BUCKET/PREFIX]

The records are stored and the catalog is released beforehand. Each stage then runs as pods run it: a cold
`med stage NAME --shard I/N` with one worker for each shard, and the next stage starts when the slowest has ended.
Start-up is in the time. With --bucket, two new homes are left under that prefix.
"""

import argparse
import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

MED = Path(sys.executable).with_name("med")
STAGES = ("parse", "chunk", "link", "extract")
TARGET = 1.7
_DONE = """
    SELECT stage, count(*) AS records, sum(row_count) AS rows FROM ledger
    WHERE status = 'done' GROUP BY stage ORDER BY stage
"""


def med(home: str, *arguments: str | Path) -> bytes:
    result = subprocess.run([MED, "--home", home, *arguments], capture_output=True)
    if result.returncode not in ((0, 1) if arguments[0] == "run" else (0,)):  # a run may reject some inputs
        sys.exit(result.stderr.decode())
    return result.stdout


def stage_seconds(home: str, stage: str, cores: list[int]) -> float:
    started = time.perf_counter()
    shards = [
        subprocess.Popen(
            [MED, "--home", home, "stage", stage, "--shard", f"{number}/{len(cores)}"],
            env=os.environ | {"MEDKG__RUN__WORKERS": "1"},
            stdout=subprocess.DEVNULL,
            preexec_fn=partial(os.sched_setaffinity, 0, {core}),
        )
        for number, core in enumerate(cores)
    ]
    if {shard.wait() for shard in shards} != {0}:
        sys.exit(f"a shard of {stage} failed")
    return time.perf_counter() - started


def main(paths: list[Path], stages: list[str], place: str) -> None:
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        sys.exit("this needs two cores")
    homes = f"{place}/one", f"{place}/two"
    for home in homes:
        med(home, "run", *(f"--skip={stage}" for stage in (*STAGES, "embed", "publish", "graph", "maintain")), *paths)
        med(home, "catalog", "update")
    print(f"{'stage':<8} {'1 shard':>9} {'2 shards':>9} {'ratio':>6}")
    total_one = total_two = 0.0
    for stage in stages:
        one, two = stage_seconds(homes[0], stage, cores[:1]), stage_seconds(homes[1], stage, cores)
        total_one, total_two = total_one + one, total_two + two
        print(f"{stage:<8} {one:>7.1f} s {two:>7.1f} s {one / two:>6.2f}", flush=True)
    print(f"{'all':<8} {total_one:>7.1f} s {total_two:>7.1f} s {total_one / total_two:>6.2f}  (target {TARGET})")
    by_one, by_two = (json.loads(med(home, "sql", _DONE, "--format", "json")) for home in homes)
    if by_one != by_two:
        sys.exit(f"one shard and two did not do the same work: {by_one} and {by_two}")
    records = next(row["records"] for row in by_one if row["stage"] == "parse")
    print(f"{records:,} records: {records / total_one:.1f} a second with one shard, {records / total_two:.1f} with two")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--embed", action="store_true", help="also the embed stage, which takes far longer")
    parser.add_argument("--bucket", help="keep the homes on S3")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        place = f"{options.bucket.rstrip('/')}/{secrets.token_hex(4)}" if options.bucket else folder
        main(options.paths, [*STAGES, *(["embed"] if options.embed else [])], place)
