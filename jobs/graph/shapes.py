"""A sample of what Neo4j holds, as RDF, against the SHACL shapes. The loader checks every row by `violation`."""

from collections import Counter
from collections.abc import Iterable
from importlib import resources
from typing import Any

import pyshacl
from rdflib import RDF, SH, Graph, Literal, Namespace

from jobs.graph.facts import VIEW_OF
from jobs.graph.subgraph import Properties
from schemas.shapes import NAMESPACE

_MEDKG = Namespace(NAMESPACE)
_SAMPLE = 50  # of each label
_IN_SHAPES = ("WAS_GENERATED_BY", "MEASURES", "OF_ARM", "USES_INTERVENTION")
_SHAPES = (("schemas", "published/facts.shacl.ttl"), ("jobs.graph", "graph.shacl.ttl"))


class Sample:
    def __init__(self) -> None:
        self._rdf = Graph()
        self.taken: Counter[str] = Counter()

    def offer(self, label: str, properties: Properties, outgoing: Iterable[list[Any]], version_id: str | None) -> None:
        """`outgoing` has each relationship's type, the id of its end, and its properties."""
        if self.taken[label] >= _SAMPLE and label != "ExtractionActivity":
            return
        self.taken[label] += 1
        node = _iri(properties["id"])
        for kind in {label, VIEW_OF.get(label, label)}:
            self._rdf.add((node, RDF.type, _MEDKG[kind]))
        for name, value in (properties | {"version_id": version_id}).items():
            for item in value if isinstance(value, list) else [value]:
                if item is not None and name != "embedding":
                    self._rdf.add((node, _MEDKG[name], Literal(item)))
        for kind, end, row in outgoing:
            if kind == "HAS_AE":
                self.offer(kind, row | {"id": row.get("fact_id"), "group_name": properties.get("name")}, (), version_id)
            elif kind in _IN_SHAPES:
                self._rdf.add((node, _MEDKG[kind], _iri(end)))

    def violations(self) -> list[str]:
        shapes = Graph()
        for package, name in _SHAPES:
            shapes.parse(data=resources.files(package).joinpath(name).read_bytes(), format="turtle")
        _, report, _ = pyshacl.validate(self._rdf, shacl_graph=shapes)
        ids = {str(self._rdf.value(node, _MEDKG["id"])) for node in report.objects(None, SH.focusNode)}
        return [f"the graph's node or event {id_} breaks its SHACL shape" for id_ in sorted(ids)]


def _iri(id_: object) -> Any:
    return _MEDKG[f"node/{str(id_).encode().hex()}"]
