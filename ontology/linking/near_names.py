"""Candidates for a name that the catalog lacks: the concepts whose labels are nearest in meaning.

A neighbour may be the opposite condition or a sister drug. So it is a lead for a reviewer, and never a link.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontology.linking.abbreviations import definitions
from ontology.linking.confidence import NEAR_IN_MEANING, REVIEW_FLOOR
from schemas.concepts import FINDINGS, Family, Mention

DRUGS: tuple[Family, ...] = ("drug", "drug_class")
FAMILIES: tuple[Family, ...] = (*FINDINGS, *DRUGS)
_MOST_CANDIDATES = 5
# How far the nearest label must stand out from all others, in units of their spread, which suits any encoder.
LEAST_PROMINENCE = 4.0


class Name(NamedTuple):
    start: int
    end: int
    families: tuple[Family, ...] = FAMILIES


class ConceptVectors(NamedTuple):
    concept_ids: list[str]
    families: NDArray[np.str_]
    matrix: NDArray[np.float32]

    def nearest(self, vector: NDArray[np.float32], families: Sequence[Family]) -> tuple[list[int], float]:
        """Their rows, and the first one's prominence."""
        cosines = self.matrix @ vector
        rows = np.flatnonzero(np.isin(self.families, families))
        best = rows[np.argsort(-cosines[rows], kind="stable")[:_MOST_CANDIDATES]].tolist()
        return best, float((cosines[best[0]] - cosines.mean()) / (cosines.std() + 1e-6))


def long_forms(text: str) -> list[Name]:
    """Words that a text abbreviates are a name, which other words in prose are not known to be."""
    return [Name(start, end) for _, start, end in definitions(text)]


def unknown_names(names: Iterable[Name], mentions: Iterable[Mention]) -> list[Name]:
    """Those in which the dictionary found nothing at all."""
    taken, unknown = [(mention.start_char, mention.end_char) for mention in mentions], []
    for name in names:
        if name.start < name.end and not any(start < name.end and name.start < end for start, end in taken):
            unknown.append(name)
            taken.append((name.start, name.end))
    return unknown


def near_mentions(
    text: str, names: Iterable[Name], encode: Callable[[str], NDArray[np.float32]], concepts: ConceptVectors
) -> Iterator[Mention]:
    for start, end, families in names:
        rows, prominence = concepts.nearest(encode(text[start:end]), families)
        if prominence >= LEAST_PROMINENCE:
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
