"""What a vocabulary says, before the catalog merges it with others."""

from typing import Literal

from msgspec import Struct

Family = Literal[
    "condition", "phenotype", "drug", "drug_class", "lab", "device", "procedure", "adverse_event", "other"
]
NameKind = Literal["exact", "brand", "code", "abbreviation", "systematic", "related"]


class Name(Struct, frozen=True, gc=False):
    text: str
    kind: NameKind = "exact"


class Term(Struct, gc=False):
    """One entry of one vocabulary. Every code is a CURIE, such as `MESH:D006333`."""

    code: str
    family: Family
    label: str
    synonyms: tuple[Name, ...] = ()
    parents: tuple[str, ...] = ()  # a drug's classes are among its parents
    same_as: tuple[str, ...] = ()  # exact mappings: the only ones that merge terms
    cross_references: tuple[str, ...] = ()
    retired: bool = False
    replaced_by: str | None = None
