"""From a file of abstracts to a searchable index, beside txtai's hybrid index with the same encoder.

    python -m benchmarks.indexing CORPUS.jsonl.gz PYTHON

PYTHON is that of an environment with txtai, which needs torch. Each side is a new process with its models downloaded.
medkg also links the abstracts, extracts their facts and stores them in Delta tables.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from schemas.models import EncoderSettings

_MED = Path(sys.executable).with_name("med")
_TXTAI = """
import json, sys
from txtai import Embeddings
model, file, folder = sys.argv[1:]
index = Embeddings(path=model, hybrid=True, content=True)
index.index((row["_id"], f"{row['title']}\\n{row['text']}") for row in map(json.loads, open(file)))
index.save(folder)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("python", type=Path)
    parser.add_argument("--abstracts", type=int, default=2000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, gzip.open(options.corpus) as lines:
        # The first five only fill the caches of models and of the catalog.
        for count in (5, options.abstracts):
            file = Path(folder, f"{count}.jsonl")
            file.write_bytes(b"".join(islice(lines, count)))
            ours, report = _timed(_MED, "--home", f"{folder}/medkg-{count}", "run", "--json", file)
            theirs, _ = _timed(options.python, "-c", _TXTAI, EncoderSettings().model, file, f"{folder}/txtai-{count}")
    stages = {stage["stage"]: stage["seconds"] for stage in json.loads(report)["stages"]}
    print(", ".join(f"{name} {seconds:.1f} s" for name, seconds in stages.items()))
    print(
        f"{count:,} abstracts: medkg {ours:.1f} s, of which embedding {stages['embed']:.1f}; txtai {theirs:.1f} s; "
        f"{theirs / ours:.2f} times as fast"
    )


def _timed(*command: str | Path) -> tuple[float, bytes]:
    """Its seconds and its output."""
    started, quiet = time.perf_counter(), os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1"}
    done = subprocess.run(command, check=True, capture_output=True, env=quiet)
    return time.perf_counter() - started, done.stdout


if __name__ == "__main__":
    main()
