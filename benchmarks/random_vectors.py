"""Gives a home's chunks random vectors, so that search can be timed without embedding them. Never for real use.

python -m benchmarks.random_vectors HOME
"""

import sys
from pathlib import Path
from unittest import mock

import numpy as np

from inference.encoder import Encoder, open_encoder
from jobs.pipeline import run
from schemas.home import Home
from schemas.operation import RunSettings
from schemas.settings import Settings


def main(folder: Path) -> None:
    home = Home(folder, Settings(run=RunSettings(workers=1, isolate=False)))
    dimensions, chance = len(open_encoder(home.settings.encoder).encode("heart")), np.random.default_rng(0)

    def random_vector(*_: object) -> np.ndarray:
        vector = chance.standard_normal(dimensions, np.float32)
        return vector / np.linalg.norm(vector)

    with mock.patch.object(Encoder, "encode", random_vector):
        report = run(home, [])
    stages = ", ".join(f"{stage.stage} {stage.seconds:.1f} s" for stage in report.stages if stage.counts)
    print(f"The vectors are random from here on, so recall means nothing. Storing them: {stages}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
