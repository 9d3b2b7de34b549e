"""One lakehouse, published both ways. Whoever has only OpenSearch gets the replies that the home gives."""

import html
import json
import random
import re

import pytest
from litestar.testing import TestClient

from api.app import create_app
from api.operations.table import OPERATIONS
from fhir_export.entries import RESOURCE_TYPES
from jobs.publish import publish
from jobs.publish.rows import ROW_TABLES
from retrieval.access import owner_access
from retrieval.opening import open_snapshot
from retrieval.request import Filters, SearchRequest
from retrieval.rows import Between
from retrieval.search import search
from tests.api.serving import home_of
from tests.conftest import ROOT, Med
from tests.inference.checkpoints import write_checkpoint

PUBLISHED = re.compile(r"\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}\+00:00")
QUERIES = ["nausea side effects", "examplamide hazard ratio for death", "expectant mothers", '"heart failure" dose']


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    med = Med(tmp_path_factory.mktemp("local"))
    write_checkpoint(med.folder / "sparse")
    med.sections = {"sparse": {"model": str(med.folder / "sparse")}}
    med.home.mkdir()
    (med.home / "medkg.yaml").write_text(str(med.sections))
    assert med("run", ROOT / "examples").code == 0
    return med


@pytest.fixture(scope="module")
def remote(local, opensearch, tmp_path_factory):
    node, med = opensearch.apart(), Med(tmp_path_factory.mktemp("remote"))
    med.sections = local.sections | {"snapshot": node.settings | {"shards": 2, "partition_documents": 4}}
    publish(home_of(local, **med.sections))
    return node.serve(med)


@pytest.fixture(scope="module")
def homes(local, remote):
    return [home_of(med, **med.sections) for med in (local, remote)]


@pytest.fixture(scope="module")
def clients(homes):
    with (
        TestClient(create_app(homes[0]), "http://127.0.0.1") as first,
        TestClient(create_app(homes[1]), "http://127.0.0.1") as second,
    ):
        yield first, second


def timeless(reply):
    return json.loads(PUBLISHED.sub("", reply.text))


def test_any_condition_gives_the_same_rows(homes):
    local, remote = map(open_snapshot, homes)
    draw, compared = random.Random(0), 0
    for table in (*ROW_TABLES, "fhir_entries", "label_names"):
        rows = local.rows(table)
        for column in sorted(rows[0].keys() - {"updated_at", "last_updated"}) if rows else ():
            value = draw.choice(rows)[column]
            value = next(iter(value), "absent") if isinstance(value, list) else value
            where = {
                column: draw.choice(
                    [value] if value is None else [value, [value], Between(value), Between(None, value), Between()]
                )
            }
            columns = [name for name in rows[0] if name not in ("doc_id", "updated_at", "last_updated")]
            assert list(remote.select(table, columns, **where)) == list(local.select(table, columns, **where)), where
            assert remote.count(table, **where) == local.count(table, **where), where
            compared += 1
    assert compared > 200


@pytest.mark.parametrize("filters", [None, Filters(source="ctgov")])
@pytest.mark.parametrize("query", QUERIES)
def test_each_retriever_scores_alike(homes, query, filters):
    local, remote = (
        search(open_snapshot(home), home.settings, SearchRequest(query, 3, filters=filters), owner_access(()))
        for home in homes
    )
    assert (remote.warnings, remote.hits[0].chunk_id) == (local.warnings, local.hits[0].chunk_id)
    assert remote.hits[0].facts == local.hits[0].facts
    # The two libraries reckon a field's mean length a little differently, which shows in so few chunks.
    for name, tolerance in {"bm25": 0.2, "dense": 1e-4, "sparse": 0.01}.items():
        assert remote.hits[0].components[name] == pytest.approx(local.hits[0].components[name], rel=tolerance)


@pytest.mark.parametrize("name", sorted(OPERATIONS.keys() - {"search"}))
def test_the_api_replies_alike(clients, name):
    operation = OPERATIONS[name]
    given = {key: value for key, value in operation.example.items() if f"{{{key}}}" not in operation.path}
    options = {"json" if operation.method == "POST" else "params": given}
    local, remote = (
        each.request(operation.method, operation.path.format(**operation.example), **options) for each in clients
    )
    assert (remote.status_code, timeless(remote)) == (200, timeless(local))


def test_the_workspace_shows_the_same_pages(clients):
    """But for search, whose scores differ a little, and coverage, which has the time of publishing."""
    waiting, seen = ["/", "/studies", "/ask?q=dose+of+Fictiva", "/search?q=nausea&kind=label"], set()
    while waiting and len(seen) < 40:
        if (path := waiting.pop(0)) not in seen:
            seen.add(path)
            local, remote = (each.get(path).raise_for_status().text for each in clients)
            assert remote == local or path.startswith(("/search", "/coverage")), path
            waiting += map(html.unescape, re.findall(r'href="(/(?:studies|concepts|documents|coverage)[^"#]*)', local))
    assert {"studies", "concepts", "documents"} <= {path.split("/")[1] for path in seen if path.count("/") == 2}


@pytest.mark.parametrize("path", [*RESOURCE_TYPES, "Evidence?_count=2", "ResearchStudy?identifier=NCT99999901"])
def test_fhir_replies_alike(clients, path):
    local, remote = (timeless(each.get(f"/fhir/{path}")) for each in clients)
    assert local["entry"]
    assert (remote["total"], remote["entry"]) == (local["total"], local["entry"])


def test_ask_and_brief_need_no_lakehouse(local, remote):
    question = "ask", "--json", "What is the dose of Fictiva?"
    assert remote(*question).json()["answers"] == local(*question).json()["answers"] != []
    dossiers = []
    for med in (local, remote):
        assert med("brief", "examplamide", "--out", med.folder / "brief").code == 0
        dossiers.append(
            [line for line in (med.folder / "brief" / "dossier.md").read_text().splitlines() if "NCT" in line]
        )
    assert dossiers[0] == dossiers[1] != []
    assert not (remote.home / "lakehouse").exists()
