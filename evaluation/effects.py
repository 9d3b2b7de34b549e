"""Effects in sentences: the measure, the value and both bounds, then the level and the p-value."""

from pathlib import Path

import msgspec

from evaluation.figures import Figure, precision_recall, share
from evaluation.gold_files import gold_records
from extraction.building.reading import read_text
from extraction.effects import effects
from ontology.catalog import Catalog
from schemas.facts import Effect, Measure


class _Labelled(msgspec.Struct):
    measure: Measure
    value: float
    ci_low: float | None
    ci_high: float | None
    ci_level: float | None
    p_operator: str | None
    p_value: float | None


class _Sentence(msgspec.Struct):
    text: str
    effects: list[_Labelled]


def score(path: Path, catalog: Catalog) -> list[Figure]:
    """Every row counts, flagged or not, and so does one whose measure is OTHER, which the labels never have."""
    found = gold = 0
    pairs: list[tuple[Effect, _Labelled]] = []
    for sentence in gold_records(path / "dev.jsonl" if path.is_dir() else path, _Sentence, "effects"):
        waiting = list(sentence.effects)
        gold += len(waiting)
        for row in effects(read_text(sentence.text, catalog)):
            found += 1
            if match := next((label for label in waiting if _numbers(label) == _numbers(row)), None):
                waiting.remove(match)
                pairs.append((row, match))
    levels = sum(row.ci_level == label.ci_level for row, label in pairs)
    p_values = sum((row.p_operator, row.p_value) == (label.p_operator, label.p_value) for row, label in pairs)
    return [
        *precision_recall("effects", len(pairs), found, gold),
        share("level accuracy", levels, len(pairs)),
        share("p-value accuracy", p_values, len(pairs)),
    ]


def _numbers(effect: Effect | _Labelled) -> tuple[object, ...]:
    """The labels put the smaller bound first. A row keeps the printed order, under a flag."""
    bounds = (effect.ci_low, effect.ci_high)
    return effect.measure, effect.value, bounds if None in bounds else frozenset(bounds)
