"""A chunk's facts in a few words, for search."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

FacetType = Literal["endpoint", "ae", "dose", "pico", "eligibility", "recommendation"]


class Facet(Struct, gc=False):
    chunk_id: str
    facet_type: FacetType
    summary: str  # the first of the facts, as many as fit; it says how many more there are
    fact_ids: Sequence[str]  # all of them, which lead to their quotes
    concept_ids: Sequence[str]
