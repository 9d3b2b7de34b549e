"""Reads a query: what it asks for, and the documents, concepts and phrases that it names."""

import re
from collections.abc import Iterator

from msgspec import Struct

from ontology.identifiers import Identifier, find_identifiers
from ontology.licences import redacted
from ontology.linking.linker import link
from ontology.word_lists import rows
from ontology.words import spelled
from retrieval.access import Access
from retrieval.intents import intents_of
from retrieval.named_documents import NamedDocument, named_documents
from retrieval.other_words import other_words
from retrieval.snapshot import Snapshot
from retrieval.spelling import corrections_of, mended
from retrieval.words import DATA, index_words, terms_of
from schemas.concepts import FINDINGS, Concept, Family
from schemas.intents import Intent

_QUOTED = re.compile(r'(?<!\w)["“„]([^"“”„]+)["”“](?!\w)')
_CURIE = re.compile(r"\b[A-Za-z][A-Za-z0-9_]+:[A-Za-z0-9][\w.-]*(?<![.-])")
_CODE_PREFIXES = {"loinc": "LOINC", "unii": "UNII", "snomed": "SNOMEDCT", "rxcui": "RXCUI"}
_ASKING_WORDS = frozenset(word for (line,) in rows("asking_words.txt", DATA) for word in line.split())
_WORD = re.compile(r"[\w'’]+")
_IDENTIFIER_LABELS = "PMID PMCID DOI set id https www doi.org clinicaltrials.gov study trial pubmed.ncbi.nlm.nih.gov"


class QueryConcept(Struct, frozen=True):
    words: str
    concept_id: str
    label: str
    family: Family
    confidence: float


class Part(Struct, frozen=True):
    """One thing that the query says: a word, or words that name something together."""

    terms: tuple[str, ...]  # as the index has them
    other_words: tuple[str, ...] = ()
    concept_ids: tuple[str, ...] = ()
    is_finding: bool = False  # a condition or a symptom, which could be an adverse event


class Plan(Struct, frozen=True):
    text: str  # the query, with its spelling mended
    intents: tuple[Intent, ...]
    identifiers: tuple[NamedDocument, ...]
    corrections: dict[str, str]
    concepts: tuple[QueryConcept, ...]
    phrases: tuple[str, ...]
    parts: tuple[Part, ...]
    encoded_text: str  # what the encoder is given

    @property
    def terms(self) -> frozenset[str]:
        return frozenset(term for part in self.parts for term in part.terms)

    @property
    def cued(self) -> list[Intent]:
        """The intents that prefer some passages. Any passage may say who was given what."""
        return [intent for intent in self.intents if intent != "pico"]

    @property
    def asks_more(self) -> bool:
        """Whether it has words besides identifiers and their labels."""
        named = terms_of(" ".join([_IDENTIFIER_LABELS, *(named.words for named in self.identifiers)]))
        return bool(self.terms - set(named))


def plan_query(query: str, snapshot: Snapshot, access: Access, intent: Intent | None = None) -> Plan:
    identifiers = find_identifiers(query)
    named = tuple(named_documents(query, identifiers, snapshot))
    phrases = tuple(dict.fromkeys(phrase for phrase in _QUOTED.findall(query) if index_words(phrase)))
    corrections = corrections_of(_QUOTED.sub(" ", query), snapshot)
    text = mended(query, corrections)
    concepts = tuple(
        QueryConcept(
            words, concept.concept_id, redacted(concept, access.vocabularies).label, concept.family, confidence
        )
        for words, concept, confidence in _concepts(text, query, identifiers, snapshot)
    )
    content = _WORD.sub(
        lambda word: "" if word[0].lower() in _ASKING_WORDS and not word[0].isupper() else word[0], text
    )
    named_parts = [
        *(
            Part(tuple(terms_of(concept.words)), (), (concept.concept_id,), concept.family in FINDINGS)
            for concept in concepts
        ),
        *(_reworded(words, others, snapshot) for words, others in other_words(text, snapshot)),
        *(Part(tuple(terms_of(name)), (written,)) for written, name in corrections.items()),
    ]
    return Plan(
        text=text,
        intents=(intent,) if intent else tuple(intents_of(text)),
        identifiers=named,
        corrections=corrections,
        concepts=concepts,
        phrases=phrases,
        parts=_parts(list(terms_of(content)) or list(terms_of(text)), named_parts),
        encoded_text=_with_labels(text, concepts),
    )


def _reworded(words: str, others: tuple[str, ...], snapshot: Snapshot) -> Part:
    meant = [
        found
        for other in others
        for found in link(other, snapshot.catalog)
        if found.concept_id and found.quote == other
    ]
    concept_ids = tuple(str(found.concept_id) for found in meant)
    return Part(tuple(terms_of(words)), others, concept_ids, any(found.family in FINDINGS for found in meant))


def _parts(terms: list[str], named: list[Part]) -> tuple[Part, ...]:
    """Named parts with the same words are one; each term that is left is a part of its own."""
    joined: dict[tuple[str, ...], Part] = {}
    for part in named:
        held = joined.get(part.terms, Part(part.terms))
        others, concept_ids = held.other_words + part.other_words, held.concept_ids + part.concept_ids
        joined[part.terms] = Part(
            part.terms,
            tuple(dict.fromkeys(others)),
            tuple(dict.fromkeys(concept_ids)),
            held.is_finding or part.is_finding,
        )
    taken = {term for held in joined for term in held}
    return (*joined.values(), *(Part((term,)) for term in dict.fromkeys(terms) if term not in taken))


def _concepts(
    text: str, query: str, identifiers: list[Identifier], snapshot: Snapshot
) -> Iterator[tuple[str, Concept, float]]:
    codes = {code: code for code in _CURIE.findall(query)} | {
        query[start:end]: f"{_CODE_PREFIXES[scheme]}:{value}"
        for scheme, value, start, end in identifiers
        if scheme in _CODE_PREFIXES
    }
    coded = {
        found[0].concept_id: (words, found[0])
        for words, code in codes.items()
        if (found := snapshot.catalog.with_code(code))
    }
    yield from ((words, concept, 1.0) for words, concept in coded.values())
    for mention in link(text, snapshot.catalog):
        if concept := snapshot.catalog.get(mention.concept_id or ""):
            yield mention.quote, concept, mention.confidence


def _with_labels(text: str, concepts: tuple[QueryConcept, ...]) -> str:
    """A small encoder knows few brands, abbreviations and codes."""
    for concept in {concept.words: concept for concept in concepts}.values():
        if len(spelled(concept.words)) <= 3 and not set(spelled(concept.words)) & set(spelled(concept.label)):
            text = text.replace(concept.words, f"{concept.words} ({concept.label})", 1)
    return text
