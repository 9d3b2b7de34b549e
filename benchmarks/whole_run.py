"""Documents a second through `med run`, from files to a published snapshot, by source and stage.

    python -m benchmarks.whole_run FOLDER [--no-embedding]    # holds ctgov/, pmc/, pubmed/, spl/ and openfda/

Each figure is one cold command on an empty home. Memory is the peak of all its processes together (Linux).
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

SOURCES = ("ctgov", "pmc", "pubmed", "spl", "openfda")
MED = Path(sys.executable).with_name("med")
NO_EMBEDDING = ("--skip", "embed")


class Run(NamedTuple):
    records: int
    seconds: float
    megabytes: float
    stages: dict[str, float]

    def __str__(self) -> str:
        stages = self.stages | {"ingest and the rest": self.seconds - sum(self.stages.values())}
        return (
            f"{self.records:>7,} records {self.seconds:>7.1f} s {self.records / self.seconds:>7.1f} a second "
            f"{self.megabytes:>6,.0f} MB   "
        ) + ", ".join(f"{name} {seconds:.1f}" for name, seconds in stages.items() if seconds >= 0.05)


def resident_megabytes(pid: int) -> float:
    with suppress(OSError):  # it may just have ended
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = [
            child for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()
        ]
        return pages / 256 + sum(resident_megabytes(int(child)) for child in children)
    return 0


def measure(home: Path, *arguments: str | Path) -> Run:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile("w+") as errors:
        started, peak = time.perf_counter(), 0.0
        run = subprocess.Popen([MED, "run", "--json", "--home", home, *arguments], stdout=output, stderr=errors)
        while run.poll() is None:
            peak = max(peak, resident_megabytes(run.pid))
            with suppress(subprocess.TimeoutExpired):
                run.wait(0.2)
        seconds = time.perf_counter() - started
        output.seek(0), errors.seek(0)
        if not (printed := output.read()) or (report := json.loads(printed))["errors"]:
            raise RuntimeError(f"med run failed: {errors.read()[-1000:]}")
    records = sum(report["inputs"]["kept"].values()) if report["inputs"] else 0
    return Run(records, seconds, peak, {stage["stage"]: stage["seconds"] for stage in report["stages"]})


def print_sources(folder: Path, *options: str) -> None:
    for name in SOURCES:
        with tempfile.TemporaryDirectory() as home:
            print(f"  {name:<12}", measure(Path(home), *options, folder / name), flush=True)


def main(folder: Path, with_embedding: bool) -> None:
    print("Without embedding")
    print_sources(folder, *NO_EMBEDDING)
    with tempfile.TemporaryDirectory() as home:
        print(f"  {'all':<12}", measure(Path(home), *NO_EMBEDDING, *(folder / name for name in SOURCES)), flush=True)
    if with_embedding:
        print("With embedding")
        print_sources(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--no-embedding" not in sys.argv)
