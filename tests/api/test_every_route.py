"""Walks the application's own table of routes, so a new route is tried without anyone remembering to."""

import re
import time
from itertools import product
from typing import get_args
from urllib.parse import quote

import pytest

from api.operations.dossiers import SectionId
from api.operations.table import OPERATIONS
from api.workspace.routes import PAGES
from schemas.service import SCOPES
from tests.api.licensed import ACADEMIC, FULL, NON_COMMERCIAL, PUBLIC, RESTRICTED, SECRETS, STUDY
from tests.api.serving import bearer, routes

OPEN_TO_ALL = {
    *("/docs", "/openapi.json", "/v1/health", "/v1/health/live", "/fhir/metadata"),
    *("/sign-in", "/static/workspace.css", "/static/dossier_bar.css", "/static/icon.svg"),
}
PAGE_PATHS = {page.path for page in PAGES}
TOPICS = ("empagliflozin", "secretwording agent", "empagliflozin in ZF")
QUERY = "empagliflozin placebo hazard ratio for fever in keepers with asthma"


def call(client, method, template, headers):
    path = template.replace("{", "").replace("}", "")
    return client.request(method, path, headers=headers, json={} if method == "POST" else None)


def test_no_route_serves_a_caller_who_is_not_let_in(guarded, issuer):
    refused = {
        "no credential": {},
        "an unknown key": bearer("medkg_unknown"),
        "an expired key": bearer("medkg_lapsed"),
        "an expired token": bearer(issuer.token(exp=time.time() - 60, licence_tier="full")),
        "another audience": bearer(issuer.token(aud="billing", licence_tier="full")),
    }
    closed = [route for route in routes(guarded) if route[1] not in (*OPEN_TO_ALL, "/sign-out")]
    assert len(closed) > len(OPERATIONS)
    for method, template, scope in closed:
        others = bearer(issuer.token(scope=" ".join(set(SCOPES) - {scope}), licence_tier="full"))
        for why, headers in (refused | {"a missing scope": others}).items():
            reply = call(guarded, method, template, headers)
            assert reply.status_code == (403 if headers is others else 401), (method, template, why)
            assert reply.headers["www-authenticate"].startswith("Bearer ")
            shape = (
                {"resourceType", "issue"}
                if template.startswith("/fhir")
                else {"type", "title", "status", "detail", "request_id"}
            )
            if template in PAGE_PATHS:
                assert ("Forbidden" if headers is others else "Sign in") in reply.text
            else:
                assert reply.json().keys() == shape
        assert call(guarded, method, template, bearer(issuer.token(scope=scope))).status_code not in (401, 403, 500)


def test_the_open_routes_hold_no_record(guarded):
    for path in OPEN_TO_ALL:
        reply = guarded.get(path)
        assert (reply.status_code, STUDY in reply.text) == (200, False), path


def _requests(client):
    """For every operation, requests that would show the guarded words. None has those words in it."""
    ids = {"doc_id": (RESTRICTED, NON_COMMERCIAL), "study_id": (STUDY,), "concept_id": ("ATC:V", "ATC:V01")}
    ids |= {"name": ("dossier.json", "effects.csv"), "number": ("1",)}
    readable = client.get(f"/v1/documents/{RESTRICTED}", headers=PUBLIC).json()["readable_end"]
    texts = [{"text": "Patients took secretwording agent 10 mg daily. Secretwording heir was stopped.".lower()}]
    special = {
        "search": [
            {"q": q, "topK": 50}
            for q in (QUERY, STUDY, "PMC999999001", "ATC:V", "secretwording agent", "ZF", "KF fever")
        ],
        "ask": [
            {"q": "What was the risk of fever with empagliflozin?"},
            {"q": "What dose of empagliflozin did patients with asthma receive?"},
            {"q": "Does empagliflozin prevent ZF?"},
        ],
        "read_text": [{}, {"start_char": readable}, {"end_char": readable + 100}],
        "read_span": [{"start_char": start, "end_char": start + 1, "context": 9999} for start in (0, readable + 9)],
        "find_concepts": [{"q": "ATC:V"}, {"q": "agents heirs"}, {"q": "ecretword"}],
        "study_evidence": [{"limit": 1000}],
        "brief": [{"topic": topic, "section": list(get_args(SectionId))} for topic in TOPICS],
        "link_text": texts,
        "extract_text": texts,
    }
    on_pages = {
        "search": [{"q": each["q"]} for each in special["search"]] + [{"q": QUERY, "drug": "ATC:V"}],
        "answers": special["ask"],
        "document": [{}, {"part": "all"}, {"start": readable - 1, "end": readable + 99}],
        "dossier": [{"q": topic} for topic in TOPICS],
        "dossier_file": [{"q": "empagliflozin"}],
        "works": [{"about": "ATC:V", "kind": "paper"}],
        "studies": [{"drug": "ATC:V"}],
        "concepts": special["find_concepts"],
    }
    for page in PAGES:
        fields = re.findall(r"{(\w+)}", page.path)
        for given, values in product(on_pages.get(page.name, [{}]), product(*(ids[field] for field in fields))):
            yield "GET", page.path.format(**dict(zip(fields, values, strict=True))), {"params": given}
    for name, operation in OPERATIONS.items():
        fields = operation.request.__struct_fields__
        usual = {"limit": 1000} if "limit" in fields else {}
        usual |= {"include_doubtful": True} if "include_doubtful" in fields else {}
        for given, values in product(
            special.get(name, [usual]), product(*(ids[field] for field in operation.path_fields))
        ):
            path = operation.path.format(
                **{field: quote(value) for field, value in zip(operation.path_fields, values, strict=True)}
            )
            yield operation.method, path, {"json" if operation.method == "POST" else "params": given}


@pytest.fixture(scope="module")
def requests(guarded):
    return list(_requests(guarded))


def _fhir_replies(client, headers):
    """Every search, every exported file, and every resource that the highest tier finds."""
    types = [each["type"] for each in client.get("/fhir/metadata").json()["rest"][0]["resource"]]
    for kind in types:
        yield client.get(f"/fhir/{kind}?_count=1000", headers=headers)
        yield client.post(f"/fhir/{kind}/_search", data={"_count": 1000, "_include": "*"}, headers=headers)
        for entry in client.get(f"/fhir/{kind}?_count=1000", headers=FULL).json().get("entry", ()):
            yield client.get(entry["fullUrl"], headers=headers)
    yield client.get(f"/fhir/ResearchStudy/{STUDY}/$evidence", headers=headers).raise_for_status()
    # The highest tier's addresses, as if they had been passed on.
    status = client.get("/fhir/$export", headers=FULL | {"Prefer": "respond-async"}).headers["content-location"]
    yield client.get(status, headers=headers)
    for file in client.get(status, headers=FULL).json()["output"]:
        yield client.get(file["url"], headers=headers)


def everything(client, requests, headers):
    replies = [client.request(method, path, headers=headers, **given) for method, path, given in requests]
    replies += [client.get(path, headers=headers) for path in ("/v1/version", "/metrics")]
    replies += _fhir_replies(client, headers)
    assert [(reply.url, reply.text) for reply in replies if reply.status_code not in (200, 403, 404)] == []
    return {str(reply.url) + reply.request.content.decode(): reply.text for reply in replies}


def test_a_lower_tier_gets_nothing_of_a_higher_ones_on_any_route(guarded, requests):
    # The highest goes first, so that anything cached for it is there to leak.
    for headers, granted in ((FULL, set(SECRETS)), (ACADEMIC, {"non_commercial"}), (PUBLIC, set())):
        replies = everything(guarded, requests, headers)
        for grant, words in SECRETS.items():
            for word in words:
                showing = [request for request, text in replies.items() if word in text]
                assert bool(showing) == (grant in granted), (word, showing)


def test_withheld_words_match_nothing(guarded):
    def found(headers):
        hits = guarded.post("/v1/search", json={"q": "zebrafinch"}, headers=headers).json()["hits"]
        evidence = guarded.get("/fhir/Evidence?outcome=zebrafinch", headers=headers).json()
        return {hit["doc_id"] for hit in hits}, evidence["total"]

    assert (found(FULL), found(ACADEMIC)) == (({RESTRICTED}, 1), (set(), 0))
