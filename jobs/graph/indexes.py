"""The graph's constraints and indexes."""

from neo4j import Transaction

from jobs.graph.connection import Graph, cypher
from jobs.graph.subgraph import OWNED, SHARED

_UNIQUE = [*((label, "id") for label in ("Projection", "Lease", "Document", *OWNED, *SHARED)), ("Study", "nct_id")]
_LOOKED_UP = [("Document", "doc_id"), ("Document", "work_id"), ("AdverseEvent", "term"), ("Device", "primary_di")]
KEYS = {f"{label}_{key}": cypher("constraint", label=label, key=key) for label, key in _UNIQUE} | {
    f"{label}_{key}": cypher("index", label=label, key=key) for label, key in _LOOKED_UP
}
TEXT_INDEXES = {name: cypher(f"{name}_index") for name in ("chunk_text", "concept_names")}
VECTOR_INDEX = "chunk_embedding"


def index_states(graph: Graph) -> dict[str, str]:
    return {row["name"]: row["state"] for row in graph.rows(cypher("indexes"))}


def missing_indexes(graph: Graph, has_vectors: bool) -> list[str]:
    states = index_states(graph)
    return [name for name in (*KEYS, *TEXT_INDEXES, *[VECTOR_INDEX] * has_vectors) if states.get(name) != "ONLINE"]


def create_keys(graph: Graph) -> None:
    _create(graph, KEYS)


def create_search_indexes(graph: Graph, has_vectors: bool) -> None:
    """After the documents, since filling an index once is faster than keeping it up through a first load."""
    wanted = dict(TEXT_INDEXES)
    for row in graph.rows(cypher("dimensions")) if has_vectors else ():
        wanted[VECTOR_INDEX] = cypher("vector_index", dimensions=int(row["dimensions"]))
    _create(graph, wanted)


def _create(graph: Graph, statements: dict[str, str]) -> None:
    present = index_states(graph)

    def create(transaction: Transaction) -> None:
        for name, statement in statements.items():
            if name not in present:
                transaction.run(statement).consume()

    graph.transact(create)
    graph.rows(cypher("await_indexes"))
