"""A topic's words, widened through the catalog and written in a service's query language."""

import re
from itertools import product

from msgspec import Struct

from briefing.topic import read_topic
from jobs.fetch.templates import filled
from ontology.catalog import Catalog
from ontology.licences import redacted
from retrieval.words import index_words
from schemas.adapters import TopicPhrases
from schemas.concepts import FINDINGS, Concept
from schemas.errors import UsageError

_TREATMENTS = ("drug", "drug_class", "device", "procedure")
_SHORTEST_NAME = 4  # "HF" and "ARB" mean too many other things
_MOST_PARTS = 12
_MOST_QUERIES = 200
_NAMES_IN_A_QUERY = 70  # an address of 6 kB or so; servers commonly refuse 8
_FORMULA = re.compile(r"[(\[]|[0-9],[0-9]")  # no trial or abstract goes by a chemist's name alone
# No query language reads these within quotes. All else, such as quotes, brackets and wildcards, becomes a space.
_NOT_TEXT = re.compile(r"[^\w'./-]+|_")


class Facet(Struct):
    """One thing that a record must be about, by any of its names."""

    words: str
    kind: str  # a field of TopicPhrases
    names: list[str]
    concept_id: str | None = None
    drugs: list[str] = []  # whose labels belong to the topic


def facets_of(topic: str, catalog: Catalog) -> list[Facet]:
    facets = []
    for part in read_topic(topic, catalog):
        if concept := catalog.get(part.concept_id or ""):
            facets.append(_concept_facet(part.words, concept, catalog))
        else:
            facets += [Facet(word, "other", [word]) for word in as_text(part.words).split() if index_words(word)]
    if not facets:
        raise UsageError(f"the topic {topic!r} has no word to search for; name a drug or a condition")
    if len(facets) > _MOST_PARTS:
        raise UsageError(f"the topic has over {_MOST_PARTS} words that a record must all have; shorten it")
    return facets


def queries_for(facets: list[Facet], phrases: TopicPhrases) -> tuple[str, ...]:
    """A long list of names is spread over several queries, so that none is dropped."""
    room = _NAMES_IN_A_QUERY // max(1, sum(len(facet.names) > _NAMES_IN_A_QUERY // 4 for facet in facets))
    choices, count = [], 1
    for facet in facets:
        template = getattr(phrases, facet.kind) or phrases.other
        written = [filled(template, {"words": name}) for name in facet.names]
        choices.append([" OR ".join(written[start : start + room]) for start in range(0, len(written), room)])
        count *= len(choices[-1])
    if count > _MOST_QUERIES:
        raise UsageError(f"the topic has so many names that it would take {count:,} searches; name a narrower class")
    choices += [[phrases.restriction]] if phrases.restriction else []
    return tuple(" AND ".join(f"({clause})" for clause in clauses) for clauses in product(*choices))


def as_text(name: str) -> str:
    return " ".join(_NOT_TEXT.sub(" ", name).split())


def _concept_facet(words: str, concept: Concept, catalog: Catalog) -> Facet:
    """The services know a condition's narrower kinds themselves, but not a class's members."""
    below = catalog.descendants(concept.concept_id) if concept.family == "drug_class" else ()
    # Licensed names are not ours to send. A combination is found by its ingredients.
    concepts = [redacted(each, ()) for each in (concept, *filter(None, map(catalog.get, below)))]
    concepts = [each for each in concepts if each is concepts[0] or "/" not in each.label]
    names = [
        name.text
        for each in concepts
        for name in each.synonyms
        if name.kind not in ("related", "systematic")
        and len(name.text) >= _SHORTEST_NAME
        and not (each.family == "drug" and _FORMULA.search(name.text))
    ]
    distinct = {text.lower(): text for text in map(as_text, reversed([words, *names])) if text}
    kind = "treatment" if concept.family in _TREATMENTS else "condition" if concept.family in FINDINGS else "other"
    drugs = {each.label for each in concepts if each.family == "drug" and each.synonyms}
    # DailyMed writes a combination with "and".
    labelled = sorted(drug.replace("/", " and ") for drug in drugs)
    return Facet(words, kind, sorted(distinct.values(), key=str.lower), concept.concept_id, labelled)
