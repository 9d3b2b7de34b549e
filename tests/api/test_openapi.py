import subprocess
import sys
from pathlib import Path

import jsonschema_rs
import pytest

from api.operations.table import OPERATIONS
from tests.api.serving import key_entry, listening, routes


@pytest.fixture(scope="module")
def document(client):
    return client.get("/openapi.json").json()


def test_it_describes_every_route_but_fhirs_and_its_own(client, document):
    served = {(method.lower(), path) for method, path, _ in routes(client) if path.startswith(("/v1", "/metrics"))}
    assert {(method, path) for path, methods in document["paths"].items() for method in methods} == served


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
def test_each_example_is_answered_as_described(client, document, operation):
    if operation.method == "POST":
        reply = client.post(operation.path, json=operation.example)
    else:
        query = {name: value for name, value in operation.example.items() if name not in operation.path_fields}
        reply = client.get(operation.path.format(**operation.example), params=query)
    assert reply.status_code == 200, reply.text
    described = document["paths"][operation.path][operation.method.lower()]["responses"]["200"]["content"]
    jsonschema_rs.validate(
        described["application/json"]["schema"] | {"components": document["components"]}, reply.json()
    )


def test_schemathesis_finds_no_failure_and_no_mismatch(demo, tmp_path):
    service = {"keys": {"tester": key_entry("k")}, "tiers": {"public": {"requests_per_minute": 10**6}}}
    options = "--phases examples,fuzzing --max-examples 4 --seed 1"
    # A query of only white space or invisible characters is refused, which no schema says.
    (tmp_path / "schemathesis.toml").write_text(
        '[[operations]]\ninclude-path = ["/v1/search", "/v1/answer", "/v1/dossier"]\nchecks.positive_data_acceptance.expected-statuses = [200, 400, 404]'
    )
    with listening(demo, service=service) as address:
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{address}/openapi.json", *options.split()]
        result = subprocess.run(
            [*command, "-H", "Authorization: Bearer k", "--suppress-health-check", "all"],
            capture_output=True,
            text=True,
            cwd=tmp_path,
        )
    assert result.returncode == 0, result.stdout
