"""Documents a second through `med run`, from files to a published snapshot, by source.

    python benchmarks/whole_run.py FOLDER [--no-embedding]    # holds ctgov/, pmc/, pubmed/, spl/ and openfda/

Each figure is one cold command on an empty home. Memory is the peak of all its processes together (Linux).
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

SOURCES = ("ctgov", "pmc", "pubmed", "spl", "openfda")
MED = Path(sys.executable).with_name("med")


def resident_megabytes(pid: int) -> float:
    with suppress(OSError):  # it may just have ended
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = [
            child for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()
        ]
        return pages / 256 + sum(resident_megabytes(int(child)) for child in children)
    return 0


def measure(folders: list[Path], options: list[str]) -> str:
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile() as output:
        started, peak = time.perf_counter(), 0.0
        run = subprocess.Popen(
            [MED, "run", "--json", "--home", home, *options, *folders], stdout=output, stderr=subprocess.DEVNULL
        )
        while run.poll() is None:
            peak = max(peak, resident_megabytes(run.pid))
            time.sleep(0.05)
        seconds = time.perf_counter() - started
        output.seek(0)
        report = json.load(output)
    if report["errors"]:
        sys.exit(report["errors"][0])
    records = sum(report["inputs"]["kept"].values())
    return f"{records:>7,} records {seconds:>7.1f} s {records / seconds:>7.1f} a second {peak:>6,.0f} MB"


def main(folder: Path, with_embedding: bool) -> None:
    print("Without embedding")
    for name in SOURCES:
        print(f"  {name:<8}", measure([folder / name], ["--skip", "embed"]), flush=True)
    print(f"  {'all':<8}", measure([folder / name for name in SOURCES], ["--skip", "embed"]), flush=True)
    if with_embedding:
        print("With embedding")
        for name in SOURCES:
            print(f"  {name:<8}", measure([folder / name], []), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--no-embedding" not in sys.argv)
