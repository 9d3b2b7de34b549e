"""The codes that a mention carries."""

from collections.abc import Sequence

from ontology.linking.candidates import Candidate, Closeness, is_abbreviation
from ontology.vocabularies.curies import NAME_PREFIXES, prefix_of
from ontology.words import name_key, spelled
from schemas.concepts import FINDINGS, Concept, Family

SUBSTANCES: frozenset[Family] = frozenset({"drug", "drug_class", "lab"})


def alike(one: Concept, other: Concept) -> bool:
    families = {one.family, other.family}
    return len(families) == 1 or families <= FINDINGS or families <= SUBSTANCES


def own_codes(concept: Concept) -> tuple[str, ...]:
    return tuple(
        code for code in concept.exact_codes if code == concept.concept_id or prefix_of(code) not in NAME_PREFIXES
    )


def mention_codes(written: str, sense: Candidate, candidates: Sequence[Candidate]) -> tuple[str, ...]:
    """The concept's codes, a user's codes for the name, and those of systems that have the name but no mapping."""
    codes = list(own_codes(sense.concept))
    for other in candidates:
        if other.is_users:
            codes += own_codes(other.concept)
        elif {sense.concept.family, other.concept.family} == {"drug", "drug_class"}:
            continue  # alcohol is not Alcohols
        elif other is not sense and alike(sense.concept, other.concept) and _is_same_name(written, sense, other):
            for vocabulary in other.vocabularies:
                code = next((code.curie for code in other.concept.codes if code.vocabulary == vocabulary), None)
                if code and prefix_of(code) not in {*map(prefix_of, codes), *NAME_PREFIXES}:
                    codes.append(code)
    return tuple(dict.fromkeys(codes))


def _is_same_name(written: str, sense: Candidate, other: Candidate) -> bool:
    """A related name may be that of something broader. "Renal" is "kidney", but an injury is not any disease."""
    if other.name.kind == "related" or is_abbreviation(other.name.text):
        return False
    if other.concept.is_extra and other.closeness != Closeness.SAME_WORDS and sense.closeness != Closeness.SAME_WORDS:
        return False  # two loose matches need not meet: ICD's "Injury of liver" is a wound
    swapped = set(spelled(written)) - set(spelled(other.name.text))
    return {name_key("disease"), name_key("neoplasm")}.isdisjoint(map(name_key, swapped))
