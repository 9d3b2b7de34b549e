import json
import re

import jsonschema_rs
import pytest
import yaml

from jobs.fetch.sources import adapter_files, open_source
from schemas.home import Home, find_home
from tests.conftest import ROOT
from tests.fetch.stock import PARSE_ONLY, TODAY, documents, trial
from tests.replay import KEYS, SERVICES
from tests.replay.server import Refusal, Response, Service, bounded, route

(DOCUMENTED,) = re.findall(r"```yaml\n(title:.*?)```", (ROOT / "docs" / "adapters.md").read_text(), re.DOTALL)


class Bulletins(Service):
    """A source that medkg does not ship."""

    def __init__(self):
        self.items = [
            {
                "ref": f"B-{number}",
                "headline": f"Bulletin {number}",
                "changed": "2025-01-01",
                "body": {"findings": ["Deaths fell (HR 0.80, 95% CI 0.70 to 0.90)."]},
            }
            for number in range(5)
        ]
        super().__init__()

    def admit(self, request):
        if request.headers.get("x-api-key") != "letmein-123":
            raise Refusal(401)

    @route("/bulletins", "q", "changed_since", "offset", "limit")
    def search(self, request):
        found = [item for item in self.items if item["changed"] >= request.parameters.get("changed_since", "")]
        start, size = int(request.parameters.get("offset", 0)), bounded(request, "limit", 2, 50)
        more = f"/bulletins?offset={start + size}" if found[start + size :] else None
        page = found[start : start + size]
        return Response(
            {"data": {"items": page}, "count": len(found), "more": more}, gave=[item.get("ref") for item in page]
        )


@pytest.fixture
def bulletins(med, configure):
    service = Bulletins()
    assert (
        med(
            "sources",
            "add",
            med.write("bulletins.yaml", DOCUMENTED.replace("https://bulletins.example.org/api", service.url)),
        ).code
        == 0
    )
    configure(bulletins__key="letmein-123", bulletins__page_size=2, bulletins__requests_per_second=500)
    yield service
    service.close()
    assert service.mistakes == []


def test_a_source_is_added_by_yaml_alone(med, bulletins):
    assert "B-0 reads as “Bulletin 0”" in med("sources", "check", "bulletins").out
    assert len(bulletins.log) == 1
    result = med("ingest", "bulletins", "--query", "gout", "--save", "--auto", "--skip=embed", "--skip=publish")
    assert result.code == 0, result.err
    assert med.sql("SELECT doc_id, value, ci_low FROM effects ORDER BY 1") == [
        {"doc_id": f"bulletins:B-{number}", "value": 0.8, "ci_low": 0.7} for number in range(5)
    ]

    bulletins.items[1] |= {"changed": str(TODAY), "body": {"findings": ["Less."]}}
    bulletins.items[2] |= {"changed": str(TODAY), "state": "withdrawn"}
    bulletins.items.append({"headline": "It has no id", "changed": str(TODAY)})
    bulletins.log.clear()
    result = med("ingest", "updates", *PARSE_ONLY)
    assert result.code == 1 and "no id: `ref` finds nothing" in result.err
    assert len(bulletins.gave) == 3
    assert documents(med) == [f"bulletins:B-{number}" for number in (0, 1, 3, 4)]
    assert med.column("SELECT text FROM documents WHERE source_id = 'B-1'") == ["Bulletin 1\n\nLess."]


def test_paging_by_an_address_in_the_reply(med, bulletins):
    file = med.home / "adapters" / "bulletins.yaml"
    file.write_text(re.sub("paging: .*", "paging: {style: url, next: more}", file.read_text()))
    assert med("ingest", "bulletins", "--all").code == 0
    assert len(bulletins.gave) == 5
    file.write_text(re.sub("paging: .*", "paging: {style: page, parameter: q}", file.read_text()))
    result = med("ingest", "bulletins", "--all", "--again")
    assert result.code == 1 and "gives the same page again" in result.err


@pytest.mark.parametrize(
    ("written", "mistaken", "said"),
    [
        ("records:", "recods:", "unknown field `recods`"),
        ("id: ref", "id: ref[", "id is no JMESPath expression"),
        ("id: ref", "", "id is missing"),
        ("{query}", "{words}", "search.query has {words}, and may hold {query}"),
        ("style: offset", "style: token", "search.paging.next is missing"),
        ("https://", "ftp://", "base_url"),
        ("title: Safety", "title: [Safety", "line 1"),
    ],
)
def test_a_faulty_adapter_is_refused_with_the_place(med, written, mistaken, said):
    assert written in DOCUMENTED
    result = med("sources", "add", med.write("mine.yaml", DOCUMENTED.replace(written, mistaken)))
    assert result.code == 2 and said in result.err and "mine.yaml" in result.err
    assert not (med.home / "adapters").exists()


def test_the_published_schema_is_current_and_takes_every_adapter(med, tmp_path):
    schema = json.loads((ROOT / "schemas" / "adapter.schema.json").read_text())
    assert schema == med("sources", "schema").json()
    for text in (DOCUMENTED, *(file.read_text() for file in adapter_files(Home(tmp_path)).values())):
        jsonschema_rs.validate(schema, yaml.safe_load(text))


def test_tests_point_every_source_at_loopback(tmp_path):
    home = find_home(str(tmp_path))
    for source in (open_source(home, name) for name in adapter_files(home)):
        assert all(url.startswith("http://127.0.0.1:") for url in (source.base_url, source.token_url) if url)
        assert not source.other_hosts


def test_check_makes_one_request_to_each_source(med, live, configure):
    configure(**KEYS)
    live.ctgov.add(trial(1, condition="Heart failure"))
    live.hpo.files["/hp.obo"] = "format-version: 1.2"
    live.dailymed.fault = lambda *_: Response(status=500)
    result = med("sources", "check", "--json")
    trials = {each["source"]: each for each in result.json()}
    assert result.code == 1 and not (med.home / "lakehouse").exists()
    assert trials["ctgov"]["detail"].startswith("1 found; NCT99990001 reads as")
    assert [trials[name]["status"] for name in ("pubmed", "pmc", "hpo", "icd11", "dailymed", "mondo")] == ["ok"] * 4 + [
        "failed"
    ] * 2
    shared_by = {"openfda": 3, "rxnav": 2, "chembl": 2, "icd11": 2}  # three endpoints; two; two; and a token
    assert {name: len(service.log) for name, service in live.services.items()} == dict.fromkeys(SERVICES, 1) | shared_by


def test_a_users_homes_share_each_public_services_rate(med, other_med):
    one, other = (open_source(Home(each.home), "pubmed").rate_folder for each in (med, other_med))
    assert one == other
