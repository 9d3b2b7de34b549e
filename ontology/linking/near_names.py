"""Candidates for a name that the catalog lacks: the concepts whose labels are nearest in meaning.

A neighbour may be the opposite condition or a sister drug. So it is a lead for a reviewer, and never a link.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontology.linking.confidence import NEAR_IN_MEANING, REVIEW_FLOOR
from schemas.concepts import FINDINGS, Family, Mention

DRUGS: tuple[Family, ...] = ("drug", "drug_class")
FAMILIES: tuple[Family, ...] = (*FINDINGS, *DRUGS)
_MOST_CANDIDATES = 5


class Name(NamedTuple):
    start: int
    end: int
    families: tuple[Family, ...]


class ConceptVectors(NamedTuple):
    concept_ids: list[str]
    families: NDArray[np.str_]
    matrix: NDArray[np.float32]

    def nearest(self, vector: NDArray[np.float32], families: Sequence[Family]) -> list[int]:
        rows = np.flatnonzero(np.isin(self.families, families))
        return list(rows[np.argsort(-(self.matrix @ vector)[rows], kind="stable")[:_MOST_CANDIDATES]])


def unknown_names(names: Iterable[Name], mentions: Sequence[Mention]) -> list[Name]:
    """Those in which the dictionary found nothing at all."""
    return [name for name in names if not any(m.start_char < name.end and name.start < m.end_char for m in mentions)]


def near_mentions(
    text: str, names: Iterable[Name], encode: Callable[[str], NDArray[np.float32]], concepts: ConceptVectors
) -> Iterator[Mention]:
    for start, end, families in names:
        rows = concepts.nearest(encode(text[start:end]), families)
        yield Mention(
            start_char=start,
            end_char=end,
            quote=text[start:end],
            family=concepts.families[rows[0]].item(),
            concept_id=None,
            codes=(),
            confidence=REVIEW_FLOOR,
            assertion="present",
            matched_name="",
            reasons=(NEAR_IN_MEANING,),
            candidates=tuple(concepts.concept_ids[row] for row in rows),
        )
