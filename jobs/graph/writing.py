"""Writes documents. Each is replaced whole in one transaction, together with the fingerprint that says it is there."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import islice

import numpy as np
from neo4j import Transaction

from jobs.graph.connection import Graph, cypher, open_graph
from jobs.graph.mapping import subgraphs
from jobs.graph.plan import Planned, packed
from jobs.graph.subgraph import SHARED, Edge, Node, Properties, Subgraph
from lakehouse.store import Lakehouse
from schemas.errors import MedkgError
from schemas.home import Home


def load_task(home: Home, lease: str, documents: Sequence[Planned]) -> Counter[str]:
    """What one Spark task does, and the direct loader for each task in turn."""
    mapped = subgraphs(Lakehouse(home.lakehouse_uri), documents)
    counts: Counter[str] = Counter()
    with open_graph(home.settings.graph, patient=True) as graph:
        for batch in packed(documents, home.settings.graph.transaction_rows):
            counts += write_subgraphs(graph, lease, list(islice(mapped, len(batch))))
    return counts


def write_subgraphs(graph: Graph, lease: str, parts: Sequence[Subgraph]) -> Counter[str]:
    shared = {node: properties for part in parts for node, properties in part.shared.items()}
    graph.transact(partial(merge_shared, shared), lease)
    graph.transact(partial(_replace, parts, shared), lease)
    counts = Counter("documents" if part.owned else "deleted" for part in parts)
    for part in parts:
        counts["nodes"] += len(part.owned)
        counts["relationships"] += len(part.edges)
        counts["dead letters"] += sum(node.label == "DeadLetter" for node in part.owned)
    return counts


def merge_shared(nodes: Mapping[Node, Properties], transaction: Transaction) -> None:
    """In a short transaction, and in one order for all writers, so that they wait for each other and don't deadlock."""
    rows = _by_label(nodes)
    for label in filter(rows.__contains__, SHARED):
        transaction.run(cypher("merge_shared", label=label), rows=rows[label]).consume()
    if coded := [term for term in rows.get("AdverseEvent", ()) if "concept_id" in term]:
        transaction.run(cypher("code_terms"), rows=coded).consume()


def _replace(parts: Sequence[Subgraph], shared: Iterable[Node], transaction: Transaction) -> None:
    doc_ids = [part.doc_id for part in parts]
    for statement in ("clear_studies", "delete_documents"):
        transaction.run(cypher(statement), ids=doc_ids).consume()
    places = find_nodes(transaction, shared)
    for label, rows in _by_label({node: row for part in parts for node, row in part.owned.items()}).items():
        ((pairs,),) = transaction.run(cypher("create_nodes", label=label), rows=rows).values()
        places |= {Node(label, id_): place for id_, place in pairs}
    transaction.run(cypher("stamp_documents"), ids=doc_ids).consume()
    if studies := [row for part in parts for row in part.described.values()]:
        transaction.run(cypher("set_properties", label="Study"), rows=studies).consume()
    if vectors := [(places[node], floats(vector)) for part in parts for node, vector in part.vectors.items()]:
        transaction.run(cypher("set_vectors"), rows=vectors).consume()
    create_edges(transaction, (edge for part in parts for edge in part.edges), places)


def find_nodes(transaction: Transaction, nodes: Iterable[Node]) -> dict[Node, str]:
    """Each one's element id, which holds within the transaction, and spares an index look-up for each relationship."""
    ids: dict[str, list[str]] = defaultdict(list)
    for label, id_ in nodes:
        ids[label].append(id_)
    places: dict[Node, str] = {}
    for label, wanted in ids.items():
        ((pairs,),) = transaction.run(cypher("find_nodes", label=label), ids=wanted).values()
        if len(pairs) != len(wanted):
            raise MedkgError(f"{label} nodes were changed while the graph was loading; run `med stage graph` again")
        places |= {Node(label, id_): place for id_, place in pairs}
    return places


def create_edges(transaction: Transaction, edges: Iterable[Edge], places: Mapping[Node, str]) -> None:
    by_kind = defaultdict(list)
    for start, kind, end, properties in edges:
        by_kind[kind].append((places[start], places[end], properties))
    for kind, rows in by_kind.items():
        summary = transaction.run(cypher("create_edges", kind=kind), rows=rows).consume()
        if summary.counters.relationships_created != len(rows):
            raise MedkgError("nodes were deleted while the graph was loading; run `med stage graph` again")


def floats(vector: bytes) -> list[float]:
    numbers: list[float] = np.frombuffer(vector, "<f4").tolist()
    return numbers


def _by_label(nodes: Mapping[Node, Properties]) -> dict[str, list[Properties]]:
    rows = defaultdict(list)
    for node in sorted(nodes):
        rows[node.label].append(nodes[node])
    return rows
