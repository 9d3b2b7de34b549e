"""The nodes that documents share. Tasks create them as bare ids; once all are done, these are filled in or deleted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from importlib import resources

import pyarrow as pa
from neo4j import Transaction

from jobs.graph.connection import Graph, cypher
from jobs.graph.plan import MAPPING_VERSION, hold
from jobs.graph.subgraph import Properties, Subgraph, stated
from jobs.graph.writing import create_edges, find_nodes, merge_shared
from lakehouse.sql import Views

FAMILY_LABELS = {
    "condition": "Condition",
    "phenotype": "Phenotype",
    "drug": "Drug",
    "drug_class": "DrugClass",
    "lab": "Lab",
    "device": "DeviceType",
    "procedure": "Procedure",
}
_HELD = pa.schema([("id", pa.string()), ("fingerprint", pa.string()), ("used", pa.bool_())])
_CONCEPTS_AT_ONCE = 2000
_ACTIVITIES = """
    SELECT activity_id AS id, stage, recipe, model, software,
        strftime(first_at, '%Y-%m-%dT%H:%M:%SZ') AS first_at
    FROM activities ORDER BY ALL
"""


def settle_shared(graph: Graph, views: Views, lease: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for label in ("Study", "AdverseEvent", "ExtractionActivity"):
        counts["orphans"] += _delete_orphans(graph, label, lease)
    graph.rows(cypher("set_properties", label="ExtractionActivity"), lease, rows=activities(views))
    for concepts in concept_batches(graph, views):
        if changed := [row for row in concepts if row["changed"] and row["fingerprint"]]:
            graph.transact(partial(_describe, changed), lease)
        if unused := [row["id"] for row in concepts if not row["fingerprint"]]:
            graph.rows(cypher("delete_concepts"), lease, ids=unused)
        counts += Counter(concepts=len(changed), orphans=len(unused))
    return counts + Counter(orphans=_delete_orphans(graph, "Identifier", lease))


def activities(views: Views) -> list[Properties]:
    return list({row["id"]: stated(row) for row in views.stream(_ACTIVITIES)}.values())


def concept_batches(graph: Graph, views: Views) -> Iterator[list[Properties]]:
    """Every concept that the graph holds or needs. One that it should not hold has no `fingerprint`."""
    hold(views, "held_concepts", _HELD, graph.pages(cypher("concepts")))
    sql = resources.files("jobs.graph").joinpath("concepts.sql").read_text("utf-8")
    for batch in views.batches(sql, {"mapping": MAPPING_VERSION}, _CONCEPTS_AT_ONCE):
        yield batch.to_pylist()


def concept_graph(concepts: Sequence[Properties]) -> Subgraph:
    graph = Subgraph("")
    for row in concepts:
        node = graph.concept(row["id"])
        graph.described[node] = stated({name: row[name] for name in row if name not in ("changed", "parents")})
        for parent in row["parents"] or ():
            graph.link(node, "IS_A", graph.concept(parent))
        for curie in row["codes"] or ():
            graph.identify(node, curie)
    return graph


def _describe(concepts: Sequence[Properties], transaction: Transaction) -> None:
    part = concept_graph(concepts)
    merge_shared(part.shared, transaction)
    ids = [row["id"] for row in concepts]
    transaction.run(cypher("clear_concepts", families=":".join(FAMILY_LABELS.values())), ids=ids).consume()
    transaction.run(cypher("set_properties", label="Concept"), rows=list(part.described.values())).consume()
    for family, label in FAMILY_LABELS.items():
        if members := [row["id"] for row in concepts if row["family"] == family]:
            transaction.run(cypher("label_concepts", label=label), ids=members).consume()
    create_edges(transaction, part.edges, find_nodes(transaction, part.shared))


def _delete_orphans(graph: Graph, label: str, lease: str) -> int:
    total = 0
    while deleted := graph.rows(cypher("delete_orphans", label=label), lease)[0]["deleted"]:
        total += deleted
    return total
