"""A document's facts in the graph: each with its quote, its chunk and the activity that made it."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import TypeVar

from extraction.soundness import violation
from jobs.graph.groups import add_groups, places_of
from jobs.graph.rows import DocumentRows, columns
from jobs.graph.subgraph import Node, Properties, Subgraph
from lakehouse.tables import TABLES
from retrieval.filters import lowest_grade
from schemas.devices import Device
from schemas.documents import Chunk
from schemas.doses import Dose
from schemas.eligibility import Criterion, Threshold
from schemas.facts import AdverseEvent, ArmResult, Effect, Fact
from schemas.identity import digest
from schemas.links import MentionRow
from schemas.pico import Pico
from schemas.recommendations import Recommendation

Kind = TypeVar("Kind", bound=Fact)
FACT_LABELS: dict[type[Fact], str] = {
    Effect: "Evidence",
    ArmResult: "ArmResult",
    Dose: "Dose",
    Criterion: "EligibilityConstraint",
    Threshold: "Threshold",
    Pico: "PicoElement",
    Recommendation: "Recommendation",
    Device: "Device",
}
VIEW_OF = {label: TABLES[kind].name for kind, label in FACT_LABELS.items()} | {"HAS_AE": "adverse_events"}
_MENTION_COLUMNS = ("fact_id", "start_char", "end_char", "quote", "confidence", "assertion", "review")
_QUESTION = ("population", "intervention", "comparator", "outcome", "time_frame")


def add_facts(graph: Subgraph, rows: DocumentRows) -> None:
    _Facts(graph, rows).add()


class _Facts:
    def __init__(self, graph: Subgraph, rows: DocumentRows) -> None:
        self._graph, self._rows = graph, rows
        self._chunks = sorted(rows.all(Chunk), key=lambda chunk: (chunk.start_char, chunk.end_char))
        self._starts = [chunk.start_char for chunk in self._chunks]
        # Facts have a study only when their document has just one, which they may name by an alias.
        own = [study_id for study_id, (relation, _) in rows.planned.studies.items() if relation != "cites"]
        self._study = Node("Study", own[0]) if len(own) == 1 else None

    def add(self) -> None:
        facts = [*(fact for kind in FACT_LABELS for fact in self._sound(kind)), *self._sound(AdverseEvent)]
        results = [fact for fact in facts if isinstance(fact, AdverseEvent | ArmResult | Effect)]
        study = self._study if any(fact.study_id for fact in results) else None
        self._groups = add_groups(self._graph, self._rows, results, study)
        for fact in facts:
            if isinstance(fact, AdverseEvent):
                self._add_event(fact)
            else:
                self._add_node(fact)
        self._add_mentions()

    def _sound(self, kind: type[Kind]) -> Iterator[Kind]:
        text = self._rows.document.text
        for fact in self._rows.all(kind):
            if reason := violation(fact, text):
                self._graph.own("DeadLetter", fact.fact_id, {"view": TABLES[kind].name, "reason": reason})
            else:
                yield fact

    def _chunk_at(self, offset: int) -> Node | None:
        index = bisect_right(self._starts, offset) - 1
        return (
            Node("Chunk", self._chunks[index].chunk_id)
            if index >= 0 and offset < self._chunks[index].end_char
            else None
        )

    def _properties(self, fact: Fact) -> Properties:
        return columns(fact) | {"activity_id": self._rows.activity_of(fact)}

    def _generated(self, node: Node, fact: Fact) -> None:
        self._graph.link(node, "WAS_GENERATED_BY", Node("ExtractionActivity", self._rows.activity_of(fact)))

    def _add_node(self, fact: Fact) -> None:
        graph = self._graph
        node = graph.own(FACT_LABELS[type(fact)], fact.fact_id, self._properties(fact))
        self._generated(node, fact)
        if chunk := self._chunk_at(fact.start_char):
            graph.link(node, "QUOTED_FROM", chunk)
        if self._study and fact.study_id and isinstance(fact, Effect | Criterion):
            graph.link(self._study, "REPORTS" if isinstance(fact, Effect) else "HAS_ELIGIBILITY", node)
        match fact:
            case Effect():
                self._add_outcome(node, fact)
                self._add_comparison(node, fact)
            case ArmResult():
                self._add_outcome(node, fact)
                for place in places_of(fact):
                    graph.link(self._groups[place], "HAS_RESULT", node)
            case Dose() if fact.concept_id:
                graph.link(node, "ABOUT", graph.concept(fact.concept_id))
            case Threshold():
                if (criterion := Node("EligibilityConstraint", fact.criterion_id)) in graph.owned:
                    graph.link(criterion, "HAS_THRESHOLD", node)
                for concept_id in {fact.concept_id, *fact.concept_ids}:
                    if concept_id:
                        graph.link(node, "ABOUT", graph.concept(concept_id))
            case Device():
                for udi in dict.fromkeys((fact.primary_di, *fact.other_dis)):
                    graph.identify(node, f"UDI:{udi}")

    def _add_outcome(self, node: Node, fact: Effect | ArmResult) -> None:
        if fact.outcome:
            said = {"outcome_id": fact.outcome_id, "label": fact.outcome}
            self._graph.link(
                node, "MEASURES", self._graph.own("Outcome", digest(self._graph.doc_id, *said.values()), said)
            )

    def _add_comparison(self, node: Node, effect: Effect) -> None:
        graph = self._graph
        for place in places_of(effect):
            side = {effect.intervention: "intervention", effect.comparator: "comparator"}.get(place[1])
            graph.link(node, "COMPARES", self._groups[place], {"side": side})
        question = {name: getattr(effect, name) for name in _QUESTION}
        if any(question.values()):
            variable = Node("EvidenceVariable", digest(graph.doc_id, *question.values()))
            if variable not in graph.owned:
                self._generated(graph.own(*variable, question), effect)
            graph.link(node, "DEFINES", variable)

    def _add_event(self, event: AdverseEvent) -> None:
        """One relationship for each row, so that no arm, grade or table overwrites another."""
        graph, term = self._graph, event.term.lower()
        node = graph.share("AdverseEvent", digest(term, event.concept_id), term=term, concept_id=event.concept_id)
        if event.concept_id:
            graph.concept(event.concept_id)
        chunk = self._chunk_at(event.start_char)
        further = {
            "doc_id": graph.doc_id,
            "chunk_id": chunk and chunk.id,
            "lowest_grade": min(lowest_grade(event.grade), 5) or None,
        }
        start = next((self._groups[place] for place in places_of(event)), graph.document)
        graph.link(start, "HAS_AE", node, self._properties(event) | further)

    def _add_mentions(self) -> None:
        graph, title = self._graph, self._rows.document.title or ""
        subjects = set()
        for mention in self._sound(MentionRow):
            if mention.concept_id:
                properties = {name: getattr(mention, name) for name in _MENTION_COLUMNS}
                properties["activity_id"] = self._rows.activity_of(mention)
                concept = graph.concept(mention.concept_id)
                graph.link(self._chunk_at(mention.start_char) or graph.document, "MENTIONS", concept, properties)
                if mention.end_char <= len(title) and mention.assertion != "negated":
                    subjects.add(concept)
        for concept in subjects:
            graph.link(graph.document, "ABOUT", concept)
