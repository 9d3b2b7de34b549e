"""The published shapes, applied to the fact views."""

import json
from collections import Counter
from collections.abc import Iterator
from importlib import resources

import jsonschema_rs
import pyshacl
from rdflib import RDF, Graph, Literal, Namespace

from lakehouse.sql import Views
from lakehouse.tables import FACT_VIEWS, TABLES
from ontology.units import is_ucum
from schemas.rules import RULES
from schemas.shapes import NAMESPACE

_PUBLISHED = resources.files("schemas").joinpath("published")
_MEDKG = Namespace(NAMESPACE)
# SHACL takes about a millisecond a row, so it sees a sample; its rules are checked on every row in SQL.
_SHACL_SAMPLE = 100
_UCUM_VIEWS = ("doses", "thresholds")


def check_shapes(views: Views, checked: Counter[str]) -> Iterator[str]:
    sample = Graph()
    for view in FACT_VIEWS:
        validator = jsonschema_rs.validator_for(json.loads(_PUBLISHED.joinpath(f"{view}.schema.json").read_bytes()))
        for row in views.stream(f"SELECT * FROM {view}"):
            checked["rows against JSON Schema"] += 1
            if not validator.is_valid(row):
                yield f"{row['doc_id']}: a row of {view} breaks its schema: {next(validator.iter_errors(row)).message}"
        for row in views.stream(f"SELECT * FROM {view} ORDER BY fact_id LIMIT {_SHACL_SAMPLE}"):
            checked["rows against SHACL"] += 1
            add_row(sample, view, row)
    yield from shacl_violations(sample)
    yield from _check_rules(views)


def add_row(graph: Graph, view: str, row: dict[str, object]) -> None:
    node = _MEDKG[f"{view}/{row['fact_id']}"]
    graph.add((node, RDF.type, _MEDKG[view]))
    for column, value in row.items():
        for item in value if isinstance(value, list) else [value]:
            if item is not None:
                graph.add((node, _MEDKG[column], Literal(item)))


def shacl_violations(graph: Graph) -> list[str]:
    shapes = Graph().parse(data=_PUBLISHED.joinpath("facts.shacl.ttl").read_bytes(), format="turtle")
    _, report, _ = pyshacl.validate(graph, shacl_graph=shapes)
    nodes = set(report.objects(None, Namespace("http://www.w3.org/ns/shacl#").focusNode))
    return [f"{str(node).removeprefix(NAMESPACE)} breaks its SHACL shape" for node in sorted(nodes)]


def _check_rules(views: Views) -> Iterator[str]:
    for rule in RULES:
        view, claim = TABLES[rule.kind].name, f"{rule.column} {rule.operator} {rule.bound}"
        limited = "AND measure IN (SELECT unnest($measures))" if rule.measures else ""
        broken = f"SELECT doc_id FROM {view} WHERE len(flags) = 0 AND NOT ({claim}) {limited}"
        for (doc_id,) in views.query(broken, {"measures": list(rule.measures)} if limited else None).fetchall():
            yield f"{doc_id}: a row of {view} has no flag, yet {claim} does not hold"
    for view in _UCUM_VIEWS:
        for (unit,) in views.query(
            f"SELECT DISTINCT unit FROM {view} WHERE unit IS NOT NULL AND len(flags) = 0"
        ).fetchall():
            if not is_ucum(unit):
                yield f"a row of {view} has no flag, yet its unit {unit} is not UCUM"
