"""A plan's parts as BM25 queries."""

from collections.abc import Sequence

from retrieval.lexical import WORD_FIELDS, Best, Match, Sum, Term
from retrieval.search.planning import Part
from retrieval.search.weights import Weights
from retrieval.words import index_words

ALL_FIELDS = (*WORD_FIELDS, "concepts", "classes", "subjects")
# Without those that every chunk of a document shares
OWN_FIELDS = ("text", "rows", "path", "facets", "concepts", "classes")
_PHRASE_FIELDS = ("text", "rows", "title")


def match_of(part: Part, fields: Sequence[str], weights: Weights) -> Match:
    """A part is met by its words, by other words for it or by any name of its concept, in any of the fields."""
    boosts = {field: weight for field in fields if (weight := getattr(weights, field))}

    def anywhere(text: str, among: Sequence[str], share: float = 1) -> Match:
        return Best(
            tuple(Term(field, text, share * boosts[field]) for field in among if field in boosts), weights.other_fields
        )

    ways: list[Match] = [Sum(tuple(anywhere(term, WORD_FIELDS) for term in part.terms))]
    for other in part.other_words:
        # A phrase scores the rarity of all its words, which would make a long form worth several of its short one.
        words = index_words(other)
        ways.append(anywhere(other if words[1:] else words[0], _PHRASE_FIELDS, weights.other_words / len(words) ** 0.5))
    ways += (
        Term(field, concept, weight)
        for concept in part.concept_ids
        for field, weight in boosts.items()
        if field not in WORD_FIELDS
    )
    return Best(tuple(ways), weights.other_names) if ways[1:] else ways[0]
