import pytest
from rdflib import Graph

from jobs.verify.shapes import add_row, shacl_violations
from scripts.publish_shapes import FOLDER, published_files

ROW = {
    "fact_id": "f",
    "doc_id": "d",
    "version_id": "v",
    "activity_id": "a",
    "start_char": 0,
    "end_char": 4,
    "quote": "text",
}


def test_the_published_files_are_current():
    assert {file.name: file.read_text() for file in FOLDER.iterdir()} == published_files()


@pytest.mark.parametrize(
    ("view", "columns", "conforms"),
    [
        ("effects", {"measure": "HR", "value": 0.8, "ci_low": 0.7, "ci_high": 0.9}, True),
        ("effects", {"measure": "MD", "value": -2.0}, True),
        ("effects", {"measure": "HR", "value": -2.0}, False),
        ("effects", {"value": 1.2, "ci_high": 0.9}, False),
        ("effects", {"value": 1.2, "ci_high": 0.9, "flags": ["value_outside_interval"]}, True),
        ("effects", {"quote": None}, False),
        ("adverse_events", {"affected": 11, "at_risk": 10}, False),
        ("thresholds", {"low": 45.0, "high": 30.0}, False),
    ],
)
def test_shacl_refuses_an_impossible_row_unless_it_is_flagged(view, columns, conforms):
    graph = Graph()
    add_row(graph, view, ROW | columns)
    assert (shacl_violations(graph) == []) == conforms
