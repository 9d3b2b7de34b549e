"""Fills a copy of an embedded home up to a number of chunks, for timings.

    python -m benchmarks.large_home HOME COPY [--chunks 100000]

The added documents are real chunks under new ids, and their vectors are the real ones with noise: none is encoded.
"""

import argparse
import json
import random
import shutil
from pathlib import Path
from unittest import mock

import numpy as np

from inference.encoder import Encoder
from jobs.pipeline import run
from retrieval.opening import open_snapshot
from schemas.home import Home
from schemas.settings import RunSettings, Settings

_NOISE = 0.015  # in each of 384 dimensions, this leaves a cosine of 0.96 with the original


def fill(home: Path, copy: Path, chunks: int) -> None:
    real = open_snapshot(Home(home))
    shutil.copytree(home, copy, ignore=shutil.ignore_patterns("snapshot", "evaluation"))
    short = [chunk for chunk in real.scan("chunks") if chunk["tokens"] < 500]
    drawn = random.Random(0).choices(short, k=chunks - real.manifest.chunks)
    vectors, noise = {}, np.random.default_rng(0)
    with (file := copy / "copies.jsonl").open("w") as lines:
        for number, chunk in enumerate(drawn):
            text = real.text(chunk["doc_id"], chunk["start_char"], chunk["end_char"])
            print(json.dumps({"_id": f"copy-{number}", "title": f"Copy {number}", "text": text}), file=lines)
            vectors[f"Copy {number}"] = real.ranked.vectors(np.array([chunk["number"]]))[0]

    def perturbed(_: Encoder, passage: str) -> np.ndarray:
        vector = vectors[passage.partition("\n")[0]]
        vector = vector + noise.normal(0, _NOISE, len(vector))
        return (vector / np.linalg.norm(vector)).astype("<f4")

    run(Home(copy), [file], skip=("embed", "publish"))
    with mock.patch.object(Encoder, "encode", perturbed):
        run(Home(copy, Settings(run=RunSettings(workers=1))), [])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("copy", type=Path)
    parser.add_argument("--chunks", type=int, default=100_000)
    options = parser.parse_args()
    fill(options.home.resolve(), options.copy.resolve(), options.chunks)
