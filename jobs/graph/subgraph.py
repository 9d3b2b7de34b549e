"""One document's part of the graph, before it is written."""

from typing import Any, NamedTuple

from msgspec import Struct, field

Properties = dict[str, Any]

# What a document owns goes with it. Each such node hangs on its document by the relationship named here.
OWNED = {
    "Chunk": "HAS_CHUNK",
    **dict.fromkeys(("Evidence", "ArmResult", "Dose", "EligibilityConstraint", "Threshold"), "REPORTS"),
    **dict.fromkeys(("PicoElement", "Recommendation", "Device", "EvidenceVariable"), "REPORTS"),
    **dict.fromkeys(("Arm", "Group", "Outcome", "DeadLetter"), "DESCRIBES"),
}
# These stay for as long as something points at them.
SHARED = ("Study", "AdverseEvent", "ExtractionActivity", "Concept", "Identifier")


class Node(NamedTuple):
    label: str
    id: str


class Edge(NamedTuple):
    start: Node
    kind: str
    end: Node
    properties: Properties


class Subgraph(Struct):
    doc_id: str
    owned: dict[Node, Properties] = field(default_factory=dict)
    shared: dict[Node, Properties] = field(default_factory=dict)  # only what follows from the id
    described: dict[Node, Properties] = field(default_factory=dict)  # the study of which this is the record
    edges: list[Edge] = field(default_factory=list)
    vectors: dict[Node, bytes] = field(default_factory=dict)

    @property
    def document(self) -> Node:
        return Node("Document", self.doc_id)

    def own(self, label: str, id_: str, properties: Properties) -> Node:
        node = Node(label, id_)
        if node not in self.owned:
            self.owned[node] = stated(properties) | {"id": id_, "doc_id": self.doc_id}
            if node != self.document:
                self.link(self.document, OWNED[label], node)
        return node

    def share(self, label: str, id_: str, **properties: object) -> Node:
        node = Node(label, id_)
        if node not in self.shared:
            self.shared[node] = stated(properties) | {"id": id_}
        return node

    def concept(self, concept_id: str) -> Node:
        return self.share("Concept", concept_id)

    def identify(self, node: Node, curie: str) -> None:
        scheme, _, value = curie.partition(":")
        self.link(node, "HAS_IDENTIFIER", self.share("Identifier", curie, scheme=scheme, value=value))

    def link(self, start: Node, kind: str, end: Node, properties: Properties | None = None) -> None:
        self.edges.append(Edge(start, kind, end, stated(properties) if properties else {}))


def stated(properties: Properties) -> Properties:
    """Neo4j stores no nulls."""
    return {name: value for name, value in properties.items() if value is not None}
