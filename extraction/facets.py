"""Sums up each chunk's facts by kind, in the plain words that a query would use: "hazard ratio" for `HR`."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from schemas.documents import Chunk
from schemas.doses import Dose
from schemas.eligibility import Threshold
from schemas.facets import Facet, FacetType
from schemas.facts import AdverseEvent, Effect, Fact
from schemas.pico import Pico
from schemas.recommendations import Recommendation

MOST_WORDS = 80  # about 120 tokens of an encoder
_LONGEST_FIELD = 20  # words
FACET_KINDS: dict[type, tuple[FacetType, str]] = {
    Effect: ("endpoint", "effect"),
    AdverseEvent: ("ae", "adverse events"),
    Dose: ("dose", "dose"),
    Pico: ("pico", "study"),
    Threshold: ("eligibility", "eligibility"),
    Recommendation: ("recommendation", "recommendation"),
}
_MEASURES = {
    "HR": "hazard ratio",
    "RR": "risk ratio",
    "OR": "odds ratio",
    "MD": "mean difference",
    "SMD": "standardized mean difference",
    "RD": "risk difference",
    "RATE_RATIO": "rate ratio",
    "WIN_RATIO": "win ratio",
}


def facets(chunks: Sequence[Chunk], rows: Iterable[object]) -> Iterator[Facet]:
    """A fact belongs to each chunk in which its quote begins. Flagged facts are left out."""
    facts = sorted(
        (row for row in rows if isinstance(row, Fact) and type(row) in FACET_KINDS and not row.flags),
        key=attrgetter("start_char"),
    )
    starts = [fact.start_char for fact in facts]
    for chunk in chunks:
        by_kind: dict[type, list[Fact]] = {}
        for fact in facts[bisect_left(starts, chunk.start_char) : bisect_left(starts, chunk.end_char)]:
            by_kind.setdefault(type(fact), []).append(fact)
        for kind, held in by_kind.items():
            facet_type, heading = FACET_KINDS[kind]
            concepts = dict.fromkeys(concept for fact in held if (concept := getattr(fact, "concept_id", None)))
            yield Facet(
                chunk.chunk_id, facet_type, _summary(heading, held), [fact.fact_id for fact in held], list(concepts)
            )


def _summary(heading: str, facts: list[Fact]) -> str:
    phrases = list(dict.fromkeys(map(_fields, facts)))
    shown: list[str] = []
    words = 0
    for fields in phrases:
        phrase = " ".join(_shortened(field) for field in fields if field)
        words += phrase.count(" ") + 1
        if words > MOST_WORDS and shown:
            break
        shown.append(phrase)
    more = [f"and {len(phrases) - len(shown)} more"] if len(shown) < len(phrases) else []
    return f"{heading}: {'; '.join(shown + more)}"


def _fields(fact: Fact) -> tuple[str | None, ...]:
    match fact:
        case AdverseEvent():
            return "serious" if fact.serious and not fact.is_aggregate else None, fact.term
        case Effect():
            versus = fact.intervention and fact.comparator and f"{fact.intervention} versus {fact.comparator}"
            return fact.outcome, versus, _MEASURES.get(fact.measure or "", fact.measure_text), fact.value_text
        case Dose():
            return fact.dose_type, fact.drug, fact.amount_text, fact.route, fact.frequency_text, fact.population
        case Pico():
            return fact.element, fact.quote
        case Threshold():
            return fact.kind, fact.subject, fact.limit_text
        case Recommendation():
            return fact.body, fact.direction, fact.grade and f"grade {fact.grade}", fact.population
    raise TypeError(type(fact))


def _shortened(field: str) -> str:
    words = field.split(" ", _LONGEST_FIELD)
    return field if len(words) <= _LONGEST_FIELD else f"{' '.join(words[:_LONGEST_FIELD])} …"
