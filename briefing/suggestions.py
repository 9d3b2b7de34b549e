"""Topics near one on which the corpus has nothing."""

from collections import Counter
from collections.abc import Collection, Iterator

from rapidfuzz import fuzz, process

from briefing.sources.trials import trials_meeting
from briefing.topic import Topic
from ontology.licences import redacted
from retrieval.snapshot import Snapshot
from retrieval.spelling import corrections_of, mended
from schemas.errors import MedkgError

_MOST = 6
_ALIKE = 75  # out of 100


class UnknownTopicError(MedkgError):
    def __init__(self, topic: str, suggestions: list[str]) -> None:
        tries = "; ".join(f"“{each}”" for each in suggestions)
        next_step = f"try {tries}; or" if suggestions else "try other words, or"
        super().__init__(f"no stored source is about “{topic}”; {next_step} gather sources with `med brief --fetch`")
        self.suggestions = suggestions


def suggestions_for(snapshot: Snapshot, topic: Topic, vocabularies: Collection[str]) -> list[str]:
    near = (name for name in _near(snapshot, topic, vocabularies) if name.casefold() != topic.text.casefold())
    return list(dict.fromkeys(near))[:_MOST]


def _near(snapshot: Snapshot, topic: Topic, vocabularies: Collection[str]) -> Iterator[str]:
    """Its spelling mended, its parts alone, wider concepts, and last what the corpus has most on."""
    uses: Counter[str] = Counter()
    for table, where in (("study_conditions", {}), ("study_interventions", {"role": "tested"})):
        uses.update(row["concept_id"] for row in snapshot.select(table, ["concept_id"], **where) if row["concept_id"])
    concepts = [concept for code, _ in uses.most_common(3000) if (concept := snapshot.catalog.get(code))]
    labels = {concept.concept_id: redacted(concept, vocabularies).label for concept in concepts}
    if corrections := corrections_of(topic.text, snapshot):
        yield mended(topic.text, corrections)
    for part in topic.parts:
        if not part.concept_id:
            alike = process.extract(
                part.words, labels.values(), scorer=fuzz.ratio, processor=str.lower, score_cutoff=_ALIKE, limit=2
            )
            yield from (topic.text.replace(part.words, name) for name, *_ in alike)
    yield from (each.name for each in topic.required if trials_meeting(snapshot, each))
    above = {code for concept in concepts for code in concept.ancestors}
    for part in topic.parts:
        own = snapshot.catalog.get(part.concept_id or "")
        wider = (snapshot.catalog.get(code) for code in (own.parents if own else ()) if code in above)
        yield from (redacted(concept, vocabularies).label for concept in wider if concept)
    yield from list(labels.values())[:3]
