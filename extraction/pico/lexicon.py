"""How much a phrase's own words look like a treatment or an outcome: a linear model from scripts/train_pico.py."""

import gzip
import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

WEIGHTS = Path(__file__).with_name("lexicon.tsv.gz")
_SUFFIX = 4  # characters: -umab, -tomy, -emia


class Odds(NamedTuple):
    """They add up to 1."""

    treatment: float
    outcome: float
    other: float


def features(words: Sequence[str]) -> list[str]:
    """`words` are in lower case. The last is the head of an English noun phrase, so it counts twice."""
    parts = [part for word in words for part in word.split("-") if part.isalpha()] or list(words)
    endings = [f"-{part[-_SUFFIX:]}" for part in parts if len(part) > _SUFFIX]
    return ["<bias>", *parts, *endings, *(f"{head}$" for head in parts[-1:]), *(f"{end}$" for end in endings[-1:])]


def softmax(scores: Sequence[float]) -> list[float]:
    top = max(scores)
    powers = [math.exp(score - top) for score in scores]
    return [power / sum(powers) for power in powers]


def odds(words: Sequence[str]) -> Odds:
    weights = _weights()
    known = [weights[feature] for feature in features(words) if feature in weights]
    return Odds(*softmax([sum(column) for column in zip(*known, strict=True)]))


@cache
def _weights() -> dict[str, tuple[float, ...]]:
    lines = (line.split("\t") for line in gzip.decompress(WEIGHTS.read_bytes()).decode().splitlines())
    return {feature: tuple(map(float, weights)) for feature, *weights in lines}
