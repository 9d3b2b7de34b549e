"""Reads the whole graph back, and compares it with what the mapping gives and with the views' own counts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import msgspec

from jobs.graph.connection import Graph, cypher, open_graph
from jobs.graph.facts import VIEW_OF
from jobs.graph.indexes import missing_indexes
from jobs.graph.load import read_projection
from jobs.graph.mapping import subgraphs
from jobs.graph.plan import changed_documents, graph_watermark, packed
from jobs.graph.shapes import Sample
from jobs.graph.shared import FAMILY_LABELS, activities, concept_batches, concept_graph
from jobs.graph.subgraph import OWNED, SHARED, Node, Properties, Subgraph
from jobs.graph.writing import floats
from jobs.publish.changes import latest_encoder
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from schemas.home import Home

_MEND = "run `med stage graph` after the reset in docs/graph.md"
_VIEWS = VIEW_OF | {"Document": "documents", "Chunk": "chunks", "Arm": "arms"}
_VIEWS |= {"MENTIONS": "mentions WHERE concept_id IS NOT NULL"}
_canonical = msgspec.json.Encoder(order="sorted").encode


def audit(home: Home, views: Views, checked: Counter[str]) -> Iterator[str]:
    lake, settings = Lakehouse(home.lakehouse_uri), home.settings.graph
    own = Views(lake, home.settings.licences.held, frugal=True)  # planning leaves tables in it
    with open_graph(settings) as graph:
        if read_projection(graph, home).get("watermark") != graph_watermark(own):
            yield "the graph is behind the lakehouse; run `med stage graph`"
            return
        for name in missing_indexes(graph, latest_encoder(own) is not None):
            yield f"the graph's index {name} is missing or has failed; drop it if need be, and run `med stage graph`"
        auditor = _Auditor(graph, checked)
        for task in packed(changed_documents(own, ()), settings.task_rows):
            mapped = subgraphs(lake, task)
            for batch in packed(task, settings.transaction_rows):
                yield from auditor.documents(list(islice(mapped, len(batch))))
        yield from auditor.catalog(own)
        yield from auditor.totals(views)
        yield from auditor.sample.violations()
        checked["graph nodes against SHACL"] += auditor.sample.taken.total()


class _Auditor:
    def __init__(self, graph: Graph, checked: Counter[str]) -> None:
        self._graph, self._checked = graph, checked
        self._nodes, self._edges = Counter(dict.fromkeys(("Document", *OWNED), 0)), Counter[str]()
        self.sample = Sample()

    def documents(self, parts: Sequence[Subgraph]) -> Iterator[str]:
        held = defaultdict(list)
        for row in self._graph.rows(cypher("read_documents"), ids=[part.doc_id for part in parts]):
            held[row["id"]].append(row)
        for part in parts:
            self._count(part)
            if _expected(part) != _found(held[part.doc_id]):
                yield f"{part.doc_id}: the graph differs from the lakehouse; {_MEND}"
            for row in held[part.doc_id]:
                self.sample.offer(
                    row["label"], row["properties"], row["outgoing"], part.owned[part.document]["version_id"]
                )
            for node, letter in part.owned.items():
                if node.label == "DeadLetter":
                    yield f"{part.doc_id}: a row of {letter['view']} is not in the graph, since {letter['reason']}"
        shared = {node: row for part in parts for node, row in part.shared.items()}
        yield from self._shared("Identifier", shared)
        yield from self._shared("AdverseEvent", shared)

    def catalog(self, views: Views) -> Iterator[str]:
        made = {Node("ExtractionActivity", row["id"]): row for row in activities(views)}
        for row in self._graph.rows(cypher("read_shared", label="ExtractionActivity"), ids=[id_ for _, id_ in made]):
            self.sample.offer("ExtractionActivity", row["properties"], (), None)
        for concepts in concept_batches(self._graph, views):
            part = concept_graph([row for row in concepts if row["fingerprint"]])
            self._count(part)
            yield from self._shared("Concept", part.described, part)
            yield from self._shared("Identifier", part.shared)
            if unused := len(concepts) - len(part.described):
                yield f"the graph holds {unused:,} concepts that nothing uses; {_MEND}"

    def totals(self, views: Views) -> Iterator[str]:
        """Finds what hangs on no document, and what the mapping itself would lose."""
        found = {label: self._graph.rows(cypher("count_nodes", label=label))[0]["found"] for label in self._nodes}
        found |= {kind: self._graph.rows(cypher("count_edges", kind=kind))[0]["found"] for kind in self._edges}
        expected = dict(self._nodes) | self._edges
        if not self._nodes["DeadLetter"]:
            expected |= {name: views.value(f"SELECT count(*) FROM {view}") for name, view in _VIEWS.items()}
        for name, count in expected.items():
            if found.get(name, 0) != count:
                yield f"the graph holds {found.get(name, 0):,} of {name}, and the lakehouse gives {count:,}; {_MEND}"
        for label in SHARED:
            if orphans := self._graph.rows(cypher("orphans", label=label))[0]["orphans"]:
                yield f"the graph holds {orphans:,} {label} nodes that nothing points at; {_MEND}"

    def _shared(self, label: str, nodes: Mapping[Node, Properties], part: Subgraph | None = None) -> Iterator[str]:
        wanted = {node.id: row for node, row in nodes.items() if node.label == label}
        leaving = defaultdict(
            list, {id_: [["CODED_AS", row["concept_id"]]] for id_, row in wanted.items() if "concept_id" in row}
        )
        for edge in part.edges if part else ():
            leaving[edge.start.id].append([edge.kind, edge.end.id])
        held = {
            row["id"]: (set(row["labels"]), row["properties"], sorted(row["outgoing"]))
            for row in self._graph.rows(cypher("read_shared", label=label), ids=list(wanted))
        }
        for id_, row in wanted.items():
            if held.get(id_) != ({label, FAMILY_LABELS.get(row.get("family", ""), label)}, row, sorted(leaving[id_])):
                yield f"the graph's {label} {id_} differs from the lakehouse; {_MEND}"

    def _count(self, part: Subgraph) -> None:
        self._nodes.update(node.label for node in part.owned)
        self._edges.update(edge.kind for edge in part.edges)
        self._checked.update(
            {"graph nodes": len(part.owned) + len(part.described), "graph relationships": len(part.edges)}
        )


def _expected(part: Subgraph) -> Counter[bytes]:
    nodes = part.owned | part.described
    for node, vector in part.vectors.items():
        nodes[node] = nodes[node] | {"embedding": floats(vector)}
    lines: list[object] = [(node.label, row) for node, row in nodes.items()]
    lines += ((start.id, kind, end.id, row) for start, kind, end, row in part.edges)
    return Counter(map(_canonical, lines))


def _found(rows: Sequence[dict[str, Any]]) -> Counter[bytes]:
    lines: list[object] = []
    for row in rows:
        properties = {name: value for name, value in row["properties"].items() if name != "updated_at"}
        # Until its record has been through `extract`, a study is only an id.
        if row["label"] != "Study" or properties.keys() != {"id", "nct_id"}:
            lines.append((row["label"], properties))
        lines += ((properties.get("id"), kind, end, edge) for kind, end, edge in row["outgoing"])
        lines += ((start, kind, properties.get("id"), edge) for kind, start, edge in row["incoming"])
    return Counter(map(_canonical, lines))
