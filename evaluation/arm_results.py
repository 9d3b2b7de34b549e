"""Recall of each arm's events, or mean and standard deviation, against rct-numeric."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from evaluation.figures import Figure, share
from evaluation.gold_files import archived_texts, gold_rows
from extraction.arm_values import adverse_events, arm_results
from jobs.parse.reading import read_record
from ontology.catalog import Catalog
from schemas.errors import BadInputError

_ARTICLE = (
    '<article xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:mml="http://www.w3.org/1998/Math/MathML"><front><article-meta>'
    '<article-id pub-id-type="pmcid">{pmcid}</article-id></article-meta></front><body>{body}</body></article>'
)
_SECTION_TAG = re.compile(r"(</?(?:abstract|sec)(?: [^<>]*)?>)")


class ArmValue(NamedTuple):
    value: float | None  # a count or a mean
    spread: float | None
    size: float | None


class Found(NamedTuple):
    outcome: str | None
    arm: str | None
    numbers: ArmValue


def score(path: Path, catalog: Catalog) -> list[Figure]:
    """The set words outcomes and arms in its own way, so rows are matched by their numbers alone."""
    file = path / "dev.csv" if path.is_dir() else path
    gold = _comparisons(file)
    found = dict(_found(file.with_name(f"{file.stem}-articles.tar.xz"), catalog))
    return [
        share(name, sum(has_pair(found.get(pmcid, ()), pair, sized) for pmcid, pair in gold), len(gold))
        for name, sized in (("both arms' values", False), ("both arms' values and sizes", True))
    ]


def has_pair(rows: Sequence[Found], pair: tuple[ArmValue, ArmValue], sized: bool) -> bool:
    """Whether two arms of one outcome have these numbers."""
    compared = slice(None if sized else -1)
    first, second = ([row for row in rows if row.numbers[compared] == gold[compared]] for gold in pair)
    return any(one.outcome == other.outcome and one.arm != other.arm for one in first for other in second)


def _comparisons(file: Path) -> list[tuple[str, tuple[ArmValue, ArmValue]]]:
    """Those for which the set has a value for both arms."""
    try:
        pairs = [
            (f"PMC{row['pmcid']}", (_arm(row, "intervention"), _arm(row, "comparator"))) for row in gold_rows(file)
        ]
    except (OSError, KeyError, ValueError, csv.Error) as error:
        raise BadInputError(f"{file}: not rct-numeric's table of comparisons: {error}") from error
    if not pairs:
        raise BadInputError(f"{file}: holds no comparisons")
    return [(pmcid, pair) for pmcid, pair in pairs if all(arm.value is not None for arm in pair)]


def _arm(row: dict[str, str], arm: str) -> ArmValue:
    texts = (row[f"{arm}_events"] or row[f"{arm}_mean"], row[f"{arm}_standard_deviation"], row[f"{arm}_group_size"])
    return ArmValue(*(float(text.replace(",", "")) if text else None for text in texts))


def _found(archive: Path, catalog: Catalog) -> Iterator[tuple[str, list[Found]]]:
    """Each member is an abstract and a results section, without the article around them."""
    for name, body in archived_texts(archive, ".xml").items():
        pmcid = PurePosixPath(name).stem
        content = _ARTICLE.format(pmcid=pmcid, body=_balanced(body)).encode()
        reading = read_record("jats", pmcid, content, catalog)
        results = [
            Found(row.outcome, row.arm, ArmValue(row.value, row.spread, row.analyzed)) for row in arm_results(reading)
        ]
        events = [
            Found(row.term, row.arm, ArmValue(row.affected, None, row.at_risk))
            for row in adverse_events(reading, catalog)
        ]
        yield pmcid, results + events


def _balanced(body: str) -> str:
    """The abstract becomes a section. The set cut its sections out of articles, and some close more than they open."""
    depth, parts = 0, []
    for part in _SECTION_TAG.split(body):
        if not _SECTION_TAG.fullmatch(part):
            parts.append(part)
        elif not part.startswith("</"):
            depth += 1
            parts.append("<sec>")
        elif depth:
            depth -= 1
            parts.append("</sec>")
    return "".join(parts) + "</sec>" * depth
