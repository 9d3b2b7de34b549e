"""Each concept's ancestors, from the parents of all."""

from collections.abc import Sequence

from schemas.concepts import Concept


def fill_ancestors(concepts: Sequence[Concept]) -> None:
    """Merged vocabularies may disagree on which of two concepts is the broader, so cycles are allowed."""
    parents = {concept.concept_id: concept.parents for concept in concepts}
    known: dict[str, tuple[str, ...]] = {}
    for concept in concepts:
        # The parents go first, since many concepts share them.
        for concept_id in (*concept.parents, concept.concept_id):
            if concept_id in known:
                continue
            found = {concept_id}
            waiting = list(parents[concept_id])
            while waiting:
                above = waiting.pop()
                if above in known:
                    found.update(known[above])
                elif above not in found:
                    found.add(above)
                    waiting += parents[above]
            known[concept_id] = tuple(sorted(found))
        concept.ancestors = known[concept.concept_id]
