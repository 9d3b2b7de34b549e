"""Where a passage has the query's words, or other names of its concepts and of those below them."""

from retrieval.rows import Between
from retrieval.search.planning import Plan
from retrieval.snapshot import Snapshot
from retrieval.words import matching_spans, terms_of


class Highlighter:
    def __init__(self, plan: Plan, snapshot: Snapshot) -> None:
        others = (list(terms_of(other)) for part in plan.parts for other in part.other_words)
        self._terms = plan.terms | {terms[0] for terms in others if len(terms) == 1}
        self._concepts = {concept_id for part in plan.parts for concept_id in part.concept_ids}
        self._snapshot = snapshot

    def spans(self, doc_id: str, start: int, quote: str) -> list[tuple[int, int]]:
        """As offsets into the quote, which begins at `start` in its document."""
        spans = matching_spans(self._terms, quote)
        if not self._concepts:
            return spans
        place = Between(start, start + len(quote))
        for row in self._snapshot.select(
            "mentions", ("start_char", "end_char", "concept_id"), doc_id=doc_id, start_char=place
        ):
            if row["concept_id"] and not self._concepts.isdisjoint(self._snapshot.ancestors(row["concept_id"])):
                first, last = row["start_char"] - start, row["end_char"] - start
                if last <= len(quote) and not any(left < last and first < right for left, right in spans):
                    spans.append((first, last))
        return sorted(spans)
