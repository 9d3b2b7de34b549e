"""Reactions named in label sections, against TAC 2017's."""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import msgspec

from evaluation.figures import Figure, precision_recall
from evaluation.gold_files import gold_text
from extraction.arm_values import adverse_events
from extraction.building.reading import read_text
from ontology.catalog import Catalog
from ontology.words import name_key
from schemas.errors import BadInputError

_SECTION_CODES = {"adverse reactions": "34084-4", "warnings and precautions": "43685-7", "boxed warnings": "34066-1"}


class GoldReaction(msgspec.Struct, array_like=True):
    text: str
    preferred_term: str | float | None
    preferred_code: float | None
    lowest_term: str | float | None


class Section(msgspec.Struct):
    label_id: str
    section_name: str
    section_text: str
    adverse_events: list[GoldReaction]


class Comparison(NamedTuple):
    right: list[str]
    wrong: list[str]
    missed: list[str]


def score(path: Path, catalog: Catalog) -> list[Figure]:
    counts: dict[str, Counter[str]] = {"tuning": Counter(), "held-out": Counter()}
    for section in read_sections(path):
        compared = compare(found_terms(section, catalog), section.adverse_events)
        counts[part_of(section.label_id)].update({name: len(terms) for name, terms in compared._asdict().items()})
    return [
        figure
        for part, n in counts.items()
        for figure in precision_recall(f"{part} terms", n["right"], n["right"] + n["wrong"], n["right"] + n["missed"])
    ]


def part_of(label_id: str) -> str:
    return "held-out" if sha256(label_id.encode()).digest()[0] % 2 else "tuning"


def read_sections(path: Path) -> list[Section]:
    file = path / "train.json.gz" if path.is_dir() else path
    try:
        # The file is Python's JSON, which has NaN for a missing code.
        sections = msgspec.json.decode(gold_text(file).replace(" NaN", " null"), type=list[Section])
    except msgspec.DecodeError as error:
        raise BadInputError(f"{file}: not TAC 2017's label sections: {error}") from error
    if not sections or any(section.section_name not in _SECTION_CODES for section in sections):
        raise BadInputError(f"{file}: each section must be one of {', '.join(_SECTION_CODES)}")
    return sections


def found_terms(section: Section, catalog: Catalog) -> list[str]:
    reading = read_text(
        section.section_text, catalog, "dailymed", section.section_name, _SECTION_CODES[section.section_name]
    )
    return [row.term for row in adverse_events(reading, catalog) if not row.is_aggregate]


def compare(terms: Sequence[str], gold: Sequence[GoldReaction]) -> Comparison:
    """Counts each gold preferred term once, and each wrong name once.

    A term is right if it has the words of a gold reaction or of one of its two MedDRA names. Overlap is not enough.
    """
    meanings: dict[int, str] = {}
    for field in ("text", "lowest_term", "preferred_term"):
        for reaction in gold:
            if isinstance(name := getattr(reaction, field), str):
                meanings.setdefault(name_key(name), _meaning(reaction))
    names = {name_key(term): term for term in terms}
    right = {meanings[key] for key in names if key in meanings}
    missed = {_meaning(reaction): reaction.text for reaction in gold if _meaning(reaction) not in right}
    return Comparison(
        sorted(right), [term for key, term in names.items() if key not in meanings], list(missed.values())
    )


def _meaning(reaction: GoldReaction) -> str:
    return reaction.preferred_term if isinstance(reaction.preferred_term, str) else reaction.text
