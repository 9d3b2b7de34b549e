"""The one mapping from a document's rows to nodes and relationships. Properties are named as the views' columns."""

from collections.abc import Iterator, Sequence

from jobs.graph.facts import add_facts
from jobs.graph.plan import Planned
from jobs.graph.rows import DocumentRows, columns, read_rows
from jobs.graph.subgraph import Node, Subgraph, stated
from lakehouse.store import Lakehouse
from retrieval.access import text_terms
from schemas.documents import Chunk, Document, Embedding
from schemas.facets import Facet
from schemas.facts import Arm, Study, StudyCondition, StudyIntervention

_RELATIONS = {"record": "RECORD_OF", "reports": "REPORTS_ON", "cites": "CITES"}
_DOCUMENT_COLUMNS = ("source", "source_id", "title", "year", "doi", "pmid", "pmcid", "url", "licence", "publisher")
_FURTHER_COLUMNS = ("document_types", "language", "flags")


def subgraphs(lake: Lakehouse, documents: Sequence[Planned]) -> Iterator[Subgraph]:
    """One for each, in order. That of a deleted document is empty."""
    for rows in read_rows(lake, documents):
        graph = Subgraph(rows.planned.doc_id)
        if rows.planned.version_id:
            _add_document(graph, rows)
            _add_chunks(graph, rows)
            _add_design(graph, rows)
            add_facts(graph, rows)
        yield graph


def _add_document(graph: Subgraph, rows: DocumentRows) -> None:
    planned, document = rows.planned, rows.document
    properties = {name: getattr(document, name) for name in (*_DOCUMENT_COLUMNS, *_FURTHER_COLUMNS)}
    properties |= {
        name: getattr(planned, name) for name in ("version_id", "work_id", "retracted", "fingerprint", "rows")
    }
    node = graph.own(
        "Document", planned.doc_id, properties | {"text_terms": text_terms(document.source, document.licence)}
    )
    for curie in _identifiers(document):
        graph.identify(node, curie)
    for activity_id in planned.activities.values():
        graph.link(node, "WAS_GENERATED_BY", graph.share("ExtractionActivity", activity_id))
    for study_id, (relation, reason) in planned.studies.items():
        graph.link(node, _RELATIONS[relation], graph.share("Study", study_id, nct_id=study_id), {"reason": reason})


def _identifiers(document: Document) -> list[str]:
    found = {"DOI": document.doi, "PMID": document.pmid, "PMCID": document.pmcid}
    found["SPL"] = document.shared_id if document.is_label else None
    return [f"{scheme}:{value}" for scheme, value in found.items() if value]


def _add_chunks(graph: Subgraph, rows: DocumentRows) -> None:
    for chunk in rows.all(Chunk):
        graph.own("Chunk", chunk.chunk_id, columns(chunk) | {"activity_id": rows.planned.activities["chunk"]})
    for facet in rows.all(Facet):
        if (node := Node("Chunk", facet.chunk_id)) in graph.owned:
            graph.owned[node][f"facet_{facet.facet_type}"] = facet.summary
    for embedding in rows.all(Embedding):
        if (node := Node("Chunk", embedding.chunk_id)) in graph.owned:
            graph.vectors[node] = embedding.vector


def _add_design(graph: Subgraph, rows: DocumentRows) -> None:
    for study in rows.all(Study):
        node = graph.share("Study", study.study_id, nct_id=study.study_id)
        if study.study_id not in rows.planned.studies:
            graph.link(graph.document, "RECORD_OF", node)
        graph.described[node] = stated(columns(study)) | graph.shared[node] | {"doc_id": graph.doc_id}
        for nct_id in dict.fromkeys((study.study_id, *study.aliases)):
            graph.identify(node, f"NCT:{nct_id}")
    for arm in rows.all(Arm):
        graph.link(Node("Study", arm.study_id), "HAS_ARM", graph.own("Arm", arm.arm_id, columns(arm)))
    for given in rows.all(StudyIntervention):
        start = Node("Arm", given.arm_id) if given.arm_id else Node("Study", given.study_id)
        if given.arm_id:  # a placebo, and a name that the catalog lacks, have no concept to point at
            graph.owned[start]["interventions"] = list(
                dict.fromkeys([*graph.owned[start].get("interventions", ()), given.name])
            )
        if given.concept_id:
            properties = {"name": given.name, "role": given.role, "intervention_type": given.intervention_type}
            graph.link(start, "USES_INTERVENTION", graph.concept(given.concept_id), properties)
    for condition in rows.all(StudyCondition):
        if condition.concept_id:
            study_node = Node("Study", condition.study_id)
            graph.link(study_node, "ABOUT", graph.concept(condition.concept_id), {"name": condition.name})
