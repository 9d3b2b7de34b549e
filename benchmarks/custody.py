"""Times a backup, a restore and a purge on a copy of a home, or kills purges and restores at random moments.

python -m benchmarks.custody HOME DOC_ID --word WORD [--kills N]
"""

import argparse
import random
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.custody.remains import remains

MED = str(Path(sys.executable).with_name("med"))
ROWS = "SELECT count(*), sum(hash(version_id, quote)) FROM (FROM effects UNION ALL BY NAME FROM mentions)"


def med(home: Path, *arguments: object) -> str:
    done = subprocess.run([MED, "--home", str(home), *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, (arguments, done.stdout, done.stderr)
    return done.stdout


def timed(name: str, home: Path, *arguments: object) -> float:
    """Prints the CPU seconds, and returns those on the clock."""
    before, started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.monotonic()
    said = med(home, *arguments).partition("\n")[0]
    print(f"{name:<16} {sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before:6.1f} CPU-s  {said}", flush=True)
    return time.monotonic() - started


def killed(seconds: float, home: Path, *arguments: object) -> bool:
    try:
        subprocess.run([MED, "--home", str(home), *map(str, arguments)], capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        return True
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("doc_id")
    parser.add_argument("--word", action="append", required=True, help="in small letters; only that document has it")
    parser.add_argument("--kills", type=int, default=0)
    options, chance = parser.parse_args(), random.Random(0)
    purge = ["purge", options.doc_id, "--yes"]
    with TemporaryDirectory() as name:
        home, copy, place = (Path(name, part) for part in ("home", "copy", "backups"))
        shutil.copytree(options.home, home)
        timed("backup", home, "backup", place)
        timed("backup again", home, "backup", place)
        timed("restore", copy, "restore", place)
        assert med(copy, "search", "heart failure", "--json") == med(home, "search", "heart failure", "--json")
        assert remains(home, options.word)
        seconds = timed("purge", home, *purge)
        assert not remains(home, options.word)
        wanted, kills = med(home, "sql", ROWS), 0
        while kills < options.kills:
            shutil.rmtree(copy)
            delay = chance.uniform(0.2, 1) * seconds
            if kills % 2:  # which purges again
                was_killed = killed(delay, copy, "restore", place)
                subprocess.run([MED, "--home", str(copy), "restore", str(place)], capture_output=True)
                med(copy, "purge", "--resume")
                med(copy, "stage", "publish")
            else:
                shutil.copytree(options.home, copy)
                was_killed = killed(delay, copy, *purge)
                med(copy, *purge)
            assert (remains(copy, options.word), med(copy, "sql", ROWS)) == (set(), wanted)
            med(copy, "verify")
            kills, seconds = (kills + 1, seconds * 1.05) if was_killed else (kills, delay)
        print(f"{kills} were killed, and each ended as an undisturbed purge does")


if __name__ == "__main__":
    main()
