"""A topic's words, widened through the catalog and written in a service's query language."""

import re
from collections.abc import Iterator
from functools import reduce
from itertools import combinations, permutations, product

from msgspec import Struct

from briefing.grouping import grouped
from briefing.topic import TREATMENTS, read_topic
from jobs.fetch.templates import filled
from ontology.catalog import Catalog
from ontology.licences import redacted
from retrieval.request import checked_query
from retrieval.words import index_words
from schemas.adapters import TopicPhrases
from schemas.concepts import FINDINGS, Concept
from schemas.errors import UsageError

_SHORTEST_NAME = 4  # "HF" and "ARB" mean too many other things
_MOST_PARTS = 12
_MOST_QUERIES = 200
_NAMES_IN_A_QUERY = 70  # an address of 6 kB or so; servers commonly refuse 8
_FORMULA = re.compile(r"[(\[]|[0-9],[0-9]")  # no trial or abstract goes by a chemist's name alone
_CODE = re.compile(r"([A-Za-z]{2,})[- ]?([0-9]{3,})")  # BI10773 and BI 10773 are different words to a search
# No query language reads these within quotes. All else, such as quotes, brackets and wildcards, becomes a space.
_NOT_TEXT = re.compile(r"[^\w'./-]+|_")


class Facet(Struct):
    """One thing that a record must be about, by any of its names."""

    words: str
    kind: str  # a field of TopicPhrases
    names: list[str]
    concept_id: str | None = None
    drugs: list[str] = []  # whose labels belong to the topic
    unnamed_kinds: int = 0  # narrower concepts that were too many to ask for by name


def facets_of(topic: str, catalog: Catalog) -> list[Facet]:
    """What the topic excludes is fetched too: a service would drop every record that so much as names it."""
    facets: list[Facet] = []
    wanted = (part for part in read_topic(checked_query(topic, "topic"), catalog) if not part.excluded)
    for parts in grouped(wanted, lambda part: part.choice).values():
        linked = [(part.words, concept) for part in parts if (concept := catalog.get(part.concept_id or ""))]
        if choices := [_concept_facet(words, concept, catalog) for words, concept in linked]:
            facets.append(reduce(_either, choices))
        else:
            facets += [Facet(word, "other", [word]) for word in as_text(parts[0].words).split() if index_words(word)]
    if not facets:
        raise UsageError(f"the topic {topic!r} has no word to search for; name a drug or a condition")
    if len(facets) > _MOST_PARTS:
        raise UsageError(f"the topic has over {_MOST_PARTS} words that a record must all have; shorten it")
    return facets


def queries_for(facets: list[Facet], phrases: TopicPhrases) -> tuple[str, ...]:
    """A long list of names is spread over several queries, so that none is dropped."""
    # Short lists go whole, and the long ones share what room is left.
    rooms, left = {}, _NAMES_IN_A_QUERY
    for rank, index in enumerate(sorted(range(len(facets)), key=lambda index: len(facets[index].names))):
        rooms[index] = min(len(facets[index].names), left // (len(facets) - rank))
        left -= rooms[index]
    choices, count = [], 1
    for index, facet in enumerate(facets):
        room = rooms[index]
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
    kind = "treatment" if concept.family in TREATMENTS else "condition" if concept.family in FINDINGS else "other"
    codes = catalog.descendants(concept.concept_id) if concept.family != "drug" else ()
    # Licensed names are not ours to send. A class's combinations are found by their ingredients.
    own = redacted(concept, ())
    below = [redacted(each, ()) for each in map(catalog.get, codes) if each and not _ingredients(each, catalog)]
    combined = [" and ".join(order) for order in permutations(_ingredients(concept, catalog)[:3]) if order]
    facet = Facet(words, kind, _fewest([words, *combined, *_names([own, *below])]), concept.concept_id)
    # The services know a broad condition's narrower kinds by MeSH, but not a class's members.
    if concept.family != "drug_class" and len(facet.names) > _NAMES_IN_A_QUERY // 2:
        facet.names, facet.unnamed_kinds = _fewest([words, *_names([own])]), max(len(below) - 1, 0)
    drugs = {each.label for each in (own, *below) if each.family == "drug" and each.synonyms}
    # DailyMed names a combination by its ingredients, often with their salts between, so its brands are asked for too.
    facet.drugs = sorted(
        [*combined, *(name.text for name in own.synonyms if name.kind == "brand")] if combined else drugs
    )
    return facet


def _either(one: Facet, other: Facet) -> Facet:
    kind, unnamed = one.kind if one.kind == other.kind else "other", one.unnamed_kinds + other.unnamed_kinds
    return Facet(f"{one.words} or {other.words}", kind, one.names + other.names, None, one.drugs + other.drugs, unnamed)


def _ingredients(concept: Concept, catalog: Catalog) -> list[str]:
    """Of a combination; none for any other concept."""
    parents = [catalog.get(code) for code in concept.parents] if concept.family == "drug" else []
    labels = [redacted(parent, ()).label for parent in parents if parent and parent.family == "drug"]
    return labels if len(labels) > 1 else []


def _names(concepts: list[Concept]) -> Iterator[str]:
    for concept in concepts:
        for name in concept.synonyms:
            is_formula = concept.family == "drug" and _FORMULA.search(name.text)
            if name.kind not in ("related", "systematic") and len(name.text) >= _SHORTEST_NAME and not is_formula:
                code = _CODE.fullmatch(name.text) if name.kind == "code" else None
                yield from (f"{code[1]}{code[2]}", f"{code[1]} {code[2]}") if code else (name.text,)


def _fewest(names: list[str]) -> list[str]:
    """Without those that hold another: a search for "heart failure" finds "acute heart failure" too."""
    by_words = {tuple(re.findall(r"\w+", name.lower())): name for name in map(as_text, reversed(names))}

    def holds_another(words: tuple[str, ...]) -> bool:
        spans = combinations(range(len(words) + 1), 2)
        return any(words[start:end] in by_words for start, end in spans if end - start < len(words))

    return sorted((name for words, name in by_words.items() if words and not holds_another(words)), key=str.lower)
