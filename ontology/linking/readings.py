"""What some words are taken to mean, and the reasons for and against."""

import re
from collections.abc import Sequence
from weakref import WeakKeyDictionary, proxy

from msgspec import Struct
from msgspec.structs import replace

from ontology.catalog import Catalog
from ontology.linking.candidates import Candidate, Closeness, is_abbreviation, ranked_candidates
from ontology.linking.codes import SUBSTANCES, alike, mention_codes, own_codes
from ontology.linking.confidence import IS_CUSTOMARY, THRESHOLD, USERS_TABLE, Setting, confidence
from ontology.word_lists import english_words, words
from ontology.words import WORD, name_key, spelled
from schemas.concepts import DEFAULT_VOCABULARIES, Concept, Family

# The gold abstracts define their abbreviations, so a customary one has no weight of its own: it counts as a synonym.
CUSTOMARY = (IS_CUSTOMARY, "synonym")
# They have too few development codes to fit a weight, and a code is as distinctive as a drug's own name.
DEVELOPMENT_CODE = ("development_code", "preferred_name", "substance")
_DEVELOPMENT_CODE = re.compile(r"[A-Z][A-Za-z]{1,4}[ ‐‑-]?(?:\d[ ,‐‑-]?){3,}\d[A-Za-z]?")  # BAY 94-8862
# From this length an abbreviation is as distinctive as a word.
_DISTINCT_LETTERS = 5
_MOST_CANDIDATES = 5
_MOST_REMEMBERED = 100_000


class Reading(Struct, frozen=True, gc=False):
    concept_id: str
    family: Family
    codes: tuple[str, ...]
    matched_name: str
    reasons: tuple[str, ...]
    candidates: tuple[str, ...]
    confidence: float
    is_led: bool = False  # it has a code of a leading vocabulary other than a user's table
    is_extra: bool = False  # as its concept is

    @property
    def is_users(self) -> bool:
        return USERS_TABLE in self.reasons

    @property
    def is_linked(self) -> bool:
        return self.confidence >= THRESHOLD


# What one spelling may mean, the likeliest first. More than one only where context has to choose.
Senses = tuple[Reading, ...]


class Lexicon(dict[str, Senses]):
    """The senses of each spelling met in prose so far. Documents repeat their terms, and each other's."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = proxy(catalog)  # so that a catalog no longer used is freed, and this with it

    def __missing__(self, written: str) -> Senses:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        self[written] = senses(written, ranked_candidates(written, self._catalog, in_prose=True), "prose")
        return self[written]


_lexicons: WeakKeyDictionary[Catalog, Lexicon] = WeakKeyDictionary()


def lexicon_of(catalog: Catalog) -> Lexicon:
    if catalog not in _lexicons:
        _lexicons[catalog] = Lexicon(catalog)
    return _lexicons[catalog]


def senses(written: str, candidates: Sequence[Candidate], setting: Setting) -> Senses:
    if not candidates:
        return ()
    best, *others = candidates
    abbreviated = is_abbreviation(written)
    rivals = [other for other in others if (abbreviated or other.rank == best.rank) and _is_rival(best, other)]
    if best.is_customary:
        rivals = []
    found = []
    for sense in (best, *rivals)[:_MOST_CANDIDATES]:
        reasons = _reasons(written, sense, bool(rivals))
        # A user's table is taken at its word, even where it shares a name with the catalog.
        if sense is best and any(candidate.is_users for candidate in candidates):
            reasons = (USERS_TABLE,)
        ids = dict.fromkeys(candidate.concept.concept_id for candidate in (sense, *candidates))
        codes = mention_codes(written, sense, candidates)
        coded = (each.concept for each in candidates if not set(codes).isdisjoint(each.concept.exact_codes))
        found.append(
            Reading(
                sense.concept.concept_id,
                sense.concept.family,
                codes,
                sense.name.text,
                reasons,
                tuple(ids)[:_MOST_CANDIDATES],
                confidence(reasons, setting),
                any(_leaders(concept) for concept in coded),
                sense.concept.is_extra and USERS_TABLE not in reasons,
            )
        )
    return tuple(found)


def stated_reading(name: str, concept: Concept) -> Reading:
    reasons = ("stated_by_record",)
    return Reading(
        concept.concept_id,
        concept.family,
        own_codes(concept),
        name,
        reasons,
        (concept.concept_id,),
        confidence(reasons, "prose"),
    )


def with_reasons(reading: Reading, reasons: tuple[str, ...], setting: Setting = "prose") -> Reading:
    return replace(reading, reasons=reasons, confidence=confidence(reasons, setting))


def _leaders(concept: Concept) -> set[str]:
    return set(concept.leading).difference(concept.user_tables)


def _is_rival(best: Candidate, other: Candidate) -> bool:
    """Not so a broader or narrower concept, nor what another vocabulary calls by the same name."""
    ours, theirs = best.concept, other.concept
    if other.is_users or theirs.concept_id in ours.ancestors or ours.concept_id in theirs.ancestors:
        return False
    if theirs.is_extra and not ours.is_extra:
        return False
    if best.name.kind == "abbreviation" or is_abbreviation(best.name.text):
        return spelled(ours.label) != spelled(theirs.label)
    return not alike(ours, theirs) or not set(best.vocabularies).isdisjoint(other.vocabularies)


def _is_rephrased(written: str, sense: Candidate) -> bool:
    """Grammar explains the other order, as in "failure of the heart" and "vision blurred"; else it may be chance."""
    return sense.name.kind == "label" and (" of the " in written or written.endswith("ed"))


def _reasons(written: str, sense: Candidate, ambiguous: bool) -> tuple[str, ...]:
    concept = sense.concept
    written_words = WORD.findall(written.lower())
    everyday = all(word in english_words() or word.isdigit() for word in written_words)
    is_label = sense.name.kind == "label"
    if sense.is_customary:
        if written.removesuffix("s") not in words("shared_abbreviations.txt"):
            return CUSTOMARY
        return "abbreviation", IS_CUSTOMARY, "two_letters" if len(written) <= 2 else "three_letters"
    if _DEVELOPMENT_CODE.fullmatch(written) and concept.family == "drug" and not ambiguous:
        return DEVELOPMENT_CODE
    # A label prints its brand in capitals; only a shorter word in capitals may be something else.
    if is_abbreviation(sense.name.text) or (is_abbreviation(written) and len(written) <= 4):
        size, letters = sum(map(str.isalnum, written)), sum(map(str.isalpha, written))
        if letters >= _DISTINCT_LETTERS and not everyday:
            return ("synonym", "long_abbreviation", *(("ambiguous",) if ambiguous else ()))
        holds = {
            "abbreviation": True,
            "two_letters": size <= 2 or letters == 1,
            "three_letters": size == 3 and letters > 1,
            "spells_a_word": everyday and size > 2,
        }
    else:
        one_word = len(written_words) == 1
        swapped = set(spelled(written)) - set(spelled(sense.name.text))
        silent = _leaders(concept).difference(DEFAULT_VOCABULARIES, sense.vocabularies)
        is_drug = concept.family == "drug"
        holds = {
            "preferred_name" if is_label else "synonym": True,
            "related_name": sense.name.kind == "related",
            "unlisted_by_loaded_vocabulary": bool(silent) and not is_label,
            "reordered": sense.closeness == Closeness.REORDERED and not _is_rephrased(written, sense),
            "equivalent_words": sense.closeness == Closeness.EQUIVALENT_WORDS,
            "other_word_for_disease": name_key("disease") in map(name_key, swapped),
            "substance": concept.family in SUBSTANCES,
            "everyday_word": everyday and one_word,
            "everyday_words_as_drug_synonym": everyday and is_drug and not is_label,
            "everyday_words_in_one_drug_list": everyday and is_drug and len(sense.vocabularies) == 1,
            "short_word": one_word and len(written) <= 4 and not everyday and not is_label,
            "one_word_equivalent": one_word and sense.closeness == Closeness.EQUIVALENT_WORDS,
        }
    holds["ambiguous"] = ambiguous
    return tuple(reason for reason, held in holds.items() if held)
