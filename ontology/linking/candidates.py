"""The concepts that some words could name, best first."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from ontology.catalog import Catalog
from ontology.word_lists import english_words, words
from ontology.words import FILLERS, WORD, has_equivalent, name_key, spelled
from schemas.concepts import DEFAULT_VOCABULARIES, FINDINGS, OWN_VOCABULARY, Concept, Family, Synonym

_PUNCTUATION = re.compile(r"[^\w\s'’‐-―−-]")
_ADJECTIVE = re.compile(r"(?:al|ic|ary|ous|ar|ive|ed|acute|\d)$")
_PLAIN_SYNONYM = 2
_GENE_SYMBOL_LETTERS = 4
# Where one name serves several families: the substance before its class, the disease before the sign.
_FAMILY_RANKS: dict[Family, int] = {"drug_class": 1, "phenotype": 1, "procedure": 2, "device": 2, "other": 3}

# For names that come up again and again, as a common concept's do with each spelling of it.
known_key = lru_cache(1 << 16)(name_key)


class Closeness(IntEnum):
    SAME_WORDS = 0
    REORDERED = 1
    EQUIVALENT_WORDS = 2


class Candidate(NamedTuple):
    concept: Concept
    name: Synonym
    closeness: Closeness
    vocabularies: tuple[str, ...]  # those that give the concept such a name

    @property
    def is_customary(self) -> bool:
        """An abbreviation that clinical writing uses undefined, unlike the thousands that vocabularies list."""
        return self.name.kind == "abbreviation" and self.name.vocabulary == OWN_VOCABULARY

    @property
    def is_users(self) -> bool:
        """A user's table has these very words."""
        is_close = self.closeness != Closeness.EQUIVALENT_WORDS
        return is_close and any(table in self.vocabularies for table in self.concept.user_tables)

    @property
    def lead(self) -> tuple[int, int, int]:
        """Lowest first: named so by MEDIC or a user's table, held by most leading vocabularies, named so by most."""
        naming = set(self.vocabularies).intersection(self.concept.leading)
        return -len(naming - DEFAULT_VOCABULARIES), -len(self.concept.leading), -len(naming)

    @property
    def rank(self) -> tuple[int, int]:
        return _rank(self.closeness, self.name)


def ranked_candidates(written: str, catalog: Catalog, in_prose: bool) -> list[Candidate]:
    """In prose, words may stand side by side by chance, so less is allowed than in a field that holds one name."""
    key = name_key(written)
    if not (concepts := catalog.with_key(key)):
        return []
    found = []
    generic = in_prose and is_generic(written)
    for concept in concepts:
        users_only = in_prose and (generic or concept.family == "other")
        matches = [
            (closeness, name)
            for name in concept.synonyms
            if not users_only or name.vocabulary in concept.user_tables
            if known_key(name.text) == key and (closeness := _closeness(written, name, concept, in_prose)) is not None
        ]
        if matches:
            closeness, name = min(matches, key=lambda match: (_rank(*match)[0], match[0], _rank(*match)))
            vocabularies = tuple(dict.fromkeys(name.vocabulary for _, name in matches))
            found.append(Candidate(concept, name, closeness, vocabularies))
    if in_prose and all(each.concept.is_extra and _is_chance_match(written, each) for each in found):
        return []
    # The sort is stable, so the catalog's order of precedence settles what is left.
    return sorted(found, key=lambda candidate: _preference(written, candidate))


def _is_chance_match(written: str, candidate: Candidate) -> bool:
    """Classifications have entries such as "Age", "Animals" and "Other antibacterials", which prose does not mean."""
    lower = written.lower()
    return candidate.closeness != Closeness.SAME_WORDS or lower in english_words() or lower.startswith("other ")


def _preference(written: str, candidate: Candidate) -> tuple[int, ...]:
    looseness, kind_rank = candidate.rank
    family = candidate.concept.family
    # "Glutamates" is the group, and "glutamate" the substance, although a plural is otherwise no difference.
    is_group_in_singular = family == "drug_class" and not written.lower().endswith("s") and not candidate.is_customary
    if family == "phenotype":
        kind_rank = max(kind_rank, _PLAIN_SYNONYM)  # so that "depression" is the disorder, if that is a name of it
    if candidate.closeness == Closeness.EQUIVALENT_WORDS:
        # "Jaw lesions" is as near to "jaw diseases" as to "jaw abnormalities"; the plainer word claims less.
        looseness += sum(map(has_equivalent, set(spelled(candidate.name.text)) - set(spelled(written))))
    # A name stays with the default's concept and hierarchy when a vocabulary without mappings is loaded too.
    concept = candidate.concept
    is_added = concept.is_extra or concept.vocabulary not in DEFAULT_VOCABULARIES
    # MEDIC files "Becker muscular dystrophy" under Duchenne's, but MeSH has a record for just that.
    is_own_record = (
        candidate.rank == (0, 0) and " " in written and any(code.startswith("MESH:") for code in concept.exact_codes)
    )
    return (
        concept.is_extra and candidate.closeness != Closeness.SAME_WORDS,
        candidate.closeness == Closeness.EQUIVALENT_WORDS,
        is_added,
        not candidate.is_customary,
        is_group_in_singular,
        not is_own_record,
        *candidate.lead,
        looseness,
        kind_rank,
        _FAMILY_RANKS.get(family, 0),
        -len(candidate.vocabularies),
    )


def is_generic(written: str) -> bool:
    parts = spelled(written)
    if written.endswith(" to"):
        return True  # "susceptibility to" begins a name
    return len(parts) == 1 and parts[0] in words("generic_names.txt") and not is_abbreviation(written)


@lru_cache(1 << 15)
def is_abbreviation(text: str) -> bool:
    """COPD, HFpEF, T2DM and Ca are; Jardiance, BI 10773 and HYPERTENSION are not."""
    letters, capitals = sum(map(str.isalpha, text)), sum(map(str.isupper, text))
    if letters > 6 or sum(map(str.isdigit, text)) > 2:
        return False
    return letters <= 2 or (capitals > 1 and (letters < 6 or not text.isupper() or text.lower() not in english_words()))


def _rank(closeness: Closeness, name: Synonym) -> tuple[int, int]:
    """Lowest first: exact names, related names, equivalent words; within each, labels, then words in order."""
    if name.kind == "abbreviation" and name.vocabulary == OWN_VOCABULARY:
        return 0, -1
    looseness = 2 if closeness == Closeness.EQUIVALENT_WORDS else int(name.kind == "related")
    return looseness, (0 if name.kind == "label" else _PLAIN_SYNONYM) + (closeness == Closeness.REORDERED)


def _closeness(written: str, name: Synonym, concept: Concept, in_prose: bool) -> Closeness | None:
    if in_prose and concept.family == "drug" and _is_everyday_word(written, name, concept):
        return None
    if in_prose and concept.family in ("procedure", "device") and _is_everyday_phrase(written, name, concept):
        return None
    if written == name.text:
        return Closeness.SAME_WORDS
    if is_abbreviation(written) or is_abbreviation(name.text):
        return Closeness.SAME_WORDS if _same_abbreviation(written, name.text, in_prose) else None
    if in_prose and not _reads_as_one_name(written, name):
        return None
    ours, theirs = spelled(written), spelled(name.text)
    if ours == theirs or (", " in name.text and ours == spelled(_uninverted(name.text))):
        return Closeness.SAME_WORDS
    if sorted(ours) == sorted(theirs):
        # In a chemical name the order is the structure, unless it comes from an index.
        return Closeness.REORDERED if concept.family != "drug" or ", " in name.text or not in_prose else None
    if len(ours) == 1 and theirs == (f"{ours[0][:-3]}ic", "acid"):
        return None if ours[0] in words("salts.txt") else Closeness.SAME_WORDS  # a nitrate is not nitric acid
    if concept.family in FINDINGS or (concept.family == "drug_class" and ours[1:]):
        return Closeness.EQUIVALENT_WORDS
    return None


def _is_everyday_word(written: str, name: Synonym, concept: Concept) -> bool:
    """Substance lists hold trade names such as "Score" and "Impact", and materials such as "rabbit" and "fig"."""
    if name.vocabulary in concept.user_tables or (
        written.isupper() and written == name.text and name.text.lower() not in english_words()
    ):
        return False
    if not any(map(str.isalpha, written)):
        return True
    if written.lower() not in english_words() and len(written) > 2:
        return False
    is_in_one_list = len({code.vocabulary for code in concept.codes}) == 1 and not concept.parents
    return name.kind != "label" or is_in_one_list


def _is_everyday_phrase(written: str, name: Synonym, concept: Concept) -> bool:
    """MeSH lists "after treatment" for Aftercare. Plain words name a procedure only as its heading has them."""
    ours = WORD.findall(written.lower())
    if name.vocabulary in concept.user_tables or len(ours) == 1 or not english_words().issuperset(ours):
        return False
    return spelled(written) not in (spelled(_uninverted(concept.label)), spelled(concept.label))


def _uninverted(name: str) -> str:
    """An index has "Jaundice, Neonatal"."""
    return " ".join(reversed(name.split(", ")))


def _same_abbreviation(written: str, name: str, in_prose: bool) -> bool:
    ours, theirs = "".join(WORD.findall(written)), "".join(WORD.findall(name))
    if ours.casefold() not in (theirs.casefold(), f"{theirs.casefold()}s") or _extra_punctuation(written, name):
        return False
    if ours.endswith("S") and len(ours) > len(theirs):
        return False
    if in_prose and theirs[0].islower() and ours == theirs.upper() and len(ours) <= _GENE_SYMBOL_LETTERS:
        return False  # EGFR is a receptor, and eGFR a filtration rate
    # "t2dm" and "hfpef" can be nothing else; "Ames" and "incl" can.
    unmistakable = len(ours) > 3 and " " not in written and ours.lower().strip("0123456789") not in english_words()
    unmistakable &= any(map(str.isdigit, written)) or (len(ours) > 4 and not (written.istitle() and written.isalpha()))
    unmistakable &= not all(word in english_words() or len(word) < 3 for word in written.lower().split("-"))
    return not in_prose or ours == theirs or unmistakable or sum(map(str.isupper, ours)) > 1


def _extra_punctuation(written: str, name: str) -> set[str]:
    return set(_PUNCTUATION.findall(written)) - set(name)


def _fillers(written_words: Iterable[str]) -> set[str]:
    return {word.lower() for word in written_words} & FILLERS


def _reads_as_one_name(written: str, name: Synonym) -> bool:
    ours = WORD.findall(written)
    if _extra_punctuation(written, name.text) or written.count("(") != written.count(")"):
        return False
    if "/" in name.text and not re.search(r"[/‐-―-]", written):
        return False
    if "," in written and spelled(written) != spelled(name.text):
        return False  # two items of a list
    if name.kind == "code" or sum(map(str.isdigit, name.text)) > 2 >= len(ours) - 1:
        first = ours[0]
        if first.islower() and (len(first) <= 3 or first in english_words()):
            return False  # "at 1000", "mg 132"
        if first.istitle() and first.lower() in english_words() and len(ours) == 2:
            return False  # "Day 101"
    if added := _fillers(ours) - _fillers(WORD.findall(name.text)):
        # "failure in renal transplantation" names no renal failure.
        if added == {"the"} and not _fillers(WORD.findall(name.text)):
            return False
        if name.kind in ("code", "brand", "systematic") or _ADJECTIVE.search(ours[-1].lower()):
            return False
        return "with" not in added or ("," in name.text and len(ours) > 3 and spelled(written) == spelled(name.text))
    return True
