"""The conditions that came in with the topic's, because the catalog has them under it."""

from collections import Counter

from briefing.scope import PROFILED, Scope
from briefing.sources.literature import label_part

_NAMED = 3


def narrower_conditions(scope: Scope) -> list[str]:
    """The commonest that are worded otherwise.

    A clinician may not count Felty syndrome as rheumatoid arthritis, as a vocabulary does.
    """
    found: Counter[str] = Counter()
    for wanted in scope.topic.conditions:
        codes = [{row["concept_id"] for row in trial.conditions} for trial in scope.trials[:PROFILED]]
        for doc_id in (label.document["doc_id"] for label in scope.labels if label.is_indicated):
            starts = {block["start_char"] for block in label_part(scope.cite, doc_id, "indications")}
            mentions = scope.naming.mentions(wanted).get(doc_id, ())
            codes.append({row["concept_id"] for row in mentions if scope.cite.block_at(row)["start_char"] in starts})
        narrower = wanted.concepts - {part.concept_id for part in wanted.parts}
        labels = (scope.label_of(code) for own in codes for code in sorted(own & narrower))
        found.update(label for label in labels if label and not wanted.is_worded_in(label))
    return [label for label, _ in found.most_common(_NAMED)]
