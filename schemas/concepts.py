"""What a vocabulary says, before the catalog merges it with others."""

from typing import Literal

from msgspec import Struct

Family = Literal["condition", "phenotype", "drug", "drug_class", "lab", "device", "procedure", "adverse_event", "other"]
FINDINGS: frozenset[Family] = frozenset({"condition", "phenotype", "adverse_event"})
MEASURABLE: frozenset[Family] = FINDINGS | {"lab"}  # what an outcome can be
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


# The names, classes and mappings that medkg itself adds to the default catalog.
OWN_VOCABULARY = "medkg"
DEFAULT_VOCABULARIES = frozenset({OWN_VOCABULARY, "mondo", "unii", "mesh", "hpo", "ndc"})
# Loaded to code text by, so they decide what their names mean, as a user's own table does. Other loads only add.
LEADING_VOCABULARIES = frozenset({"mesh", "medic"})

# "label" marks a name that its vocabulary prefers.
SynonymKind = Literal["label", "exact", "brand", "code", "abbreviation", "systematic", "related"]
CodeRelation = Literal["exact", "retired", "cross_reference"]
Assertion = Literal["present", "negated", "history", "family_history", "hypothetical"]


class Synonym(Struct, frozen=True, gc=False, array_like=True):
    text: str
    kind: SynonymKind
    vocabulary: str


class Code(Struct, frozen=True, gc=False, array_like=True):
    curie: str
    relation: CodeRelation
    vocabulary: str


class Concept(Struct, gc=False, array_like=True):
    """The terms that exact mappings join. Each name and code says which vocabulary gave it."""

    concept_id: str
    family: Family
    label: str
    vocabulary: str  # the one that gave the id and the label
    synonyms: tuple[Synonym, ...] = ()  # every name, the label among them
    codes: tuple[Code, ...] = ()
    parents: tuple[str, ...] = ()
    ancestors: tuple[str, ...] = ()  # itself and its drug classes included
    user_tables: tuple[str, ...] = ()  # the vocabularies among its sources that are a user's own
    leading: tuple[str, ...] = ()  # those, and the leading vocabularies that were loaded on top of the default
    is_new: bool = False  # the default catalog lacks it

    @property
    def is_extra(self) -> bool:
        """From a vocabulary that only adds: it takes no name from the default's concepts and their hierarchy."""
        return not self.leading and (self.is_new or self.vocabulary not in DEFAULT_VOCABULARIES)

    @property
    def exact_codes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(code.curie for code in self.codes if code.relation == "exact"))


class NamedSpan(Struct, frozen=True, gc=False):
    """Words that name a concept: as much of a mention as facts are read with."""

    start_char: int
    end_char: int
    quote: str
    family: Family
    concept_id: str | None


class Mention(NamedSpan, frozen=True):
    """Below the threshold `concept_id` is None, and `candidates` are for review."""

    codes: tuple[str, ...]
    confidence: float
    assertion: Assertion
    matched_name: str  # the catalog's or the record's name that the words were taken for
    reasons: tuple[str, ...]
    candidates: tuple[str, ...]  # concept ids, best first
