"""The images, the release workflow, the alerts and the cloud resources, each checked by its own tool."""

import base64
import json
import os
import re
import runpy
import shlex
import shutil
import tomllib
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
import yaml

from cli.arguments import parser
from schemas.settings import Settings, load_settings
from tests.conftest import ROOT

DOCKERFILE = ROOT / "images" / "Dockerfile"
WORKFLOW = ROOT / ".github" / "workflows" / "release.yaml"
K8S, TERRAFORM = ROOT / "infra" / "k8s", ROOT / "infra" / "terraform"
AIRFLOW = yaml.safe_load((K8S / "charts" / "airflow.yaml").read_text())
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def text_of(folder, pattern):
    return "\n".join(file.read_text() for file in sorted(folder.rglob(pattern)))


@pytest.mark.parametrize(
    "command",
    [
        "hadolint --failure-threshold style images/Dockerfile",
        "actionlint .github/workflows/release.yaml",
        "shellcheck images/clean-logs infra/k8s/certificates infra/k8s/opensearch-users",
        "promtool test rules infra/k8s/monitoring/alerts.test.yaml",
        "tofu fmt -check -diff infra/terraform",
    ],
)
def test_its_tool_finds_no_fault(tools, command):
    tools(*command.split(), cwd=ROOT)


def test_every_alert_is_seen_to_fire_and_to_stay_quiet():
    (group,) = yaml.safe_load((K8S / "monitoring" / "alerts.yaml").read_text())["groups"]
    tests = yaml.safe_load((K8S / "monitoring" / "alerts.test.yaml").read_text())["tests"]
    tried = {(case["alertname"], "exp_alerts" in case) for test in tests for case in test["alert_rule_test"]}
    assert tried == {(rule["alert"], fires) for rule in group["rules"] if "alert" in rule for fires in (True, False)}


def test_the_scrape_job_is_valid(tools, tmp_path):
    config = yaml.safe_load((K8S / "monitoring" / "prometheus.yaml").read_text())
    del config["scrape_configs"][0]["kubernetes_sd_configs"]  # Debian builds promtool without it
    (tmp_path / "config.yaml").write_text(json.dumps(config))
    assert "SUCCESS" in tools("promtool", "check", "config", "--syntax-only", tmp_path / "config.yaml")


def test_the_dashboard_is_valid_promql(tools, tmp_path):
    panels = json.loads((K8S / "monitoring" / "dashboard.json").read_text())["panels"]
    rules = [{"record": f"panel{panel['id']}", "expr": panel["targets"][0]["expr"]} for panel in panels]
    (tmp_path / "rules.yaml").write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
    assert f"{len(panels)} rules found" in tools("promtool", "check", "rules", tmp_path / "rules.yaml")


def test_the_cloud_resources_are_valid(tools, tmp_path):
    folder = shutil.copytree(TERRAFORM, tmp_path / "terraform", ignore=shutil.ignore_patterns(".terraform*"))
    mirror = tmp_path / "providers"
    shutil.copytree(tools.providers, mirror / "registry.opentofu.org", copy_function=os.symlink)
    tools("tofu", "init", "-backend=false", f"-plugin-dir={mirror}", cwd=folder, HOME=tmp_path)
    verdict = json.loads(tools("tofu", "validate", "-json", cwd=folder, HOME=tmp_path))
    assert verdict["valid"] and not verdict["diagnostics"]


def test_the_cloud_and_the_manifests_agree():
    cloud, manifests = text_of(TERRAFORM, "*.tf"), text_of(K8S, "*.yaml")
    accounts = re.findall(r"kind: ServiceAccount\nmetadata: \{name: (.+), namespace: (.+)\}", manifests)
    assert {f"{space}/{name}" for name, space in accounts} == set(re.findall(r'"(medkg[\w-]*/medkg-\w+)"', cloud))
    for in_cloud, in_manifests in {
        r"api_node_port = (\d+)": "nodePort: {}",
        r'cidr_block += "(10\..+)"': "cidr: {}",
        r'name += "(medkg/.+)"': "--secret-id {} ",
    }.items():
        assert in_manifests.format(re.search(in_cloud, cloud)[1]) in manifests
    printed, example = (re.findall(r"^ *([A-Z_]+)=", text, re.M) for text in (cloud, (K8S / "site.env").read_text()))
    assert printed == example


def test_compose_gives_its_services_valid_settings(tools, tmp_path):
    command = ["docker-compose", "--file", ROOT / "images/compose.yaml", "--profile", "commands", "config"]
    services = yaml.safe_load(tools(*command, HOME=tmp_path, NEO4J_PASSWORD="for-the-test"))["services"]
    for name in ("med", "api"):
        assert load_settings(tmp_path / "none", services[name]["environment"]).snapshot.backend == "opensearch"
        assert f" AS {services[name]['build']['target']}\n" in DOCKERFILE.read_text()
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}


def test_the_build_is_given_every_package_and_names_real_extras():
    given = {line[1:] for line in (ROOT / ".dockerignore").read_text().splitlines() if line.startswith("!")}
    assert set(PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]) <= given
    assert [path for path in given if not (ROOT / path).exists()] == []
    assert set(re.findall(r"--extra (\w+)", DOCKERFILE.read_text())) <= set(PROJECT["project"]["optional-dependencies"])


def test_the_release_builds_the_images_that_are_deployed_and_tries_real_commands():
    images = yaml.safe_load(WORKFLOW.read_text())["jobs"]["image"]["strategy"]["matrix"]["include"]
    assert {image["target"] for image in images} == set(re.findall(r"/example/medkg-(\w+)", text_of(K8S, "*.yaml")))
    for image in images:
        assert f" AS {image['target']}\n" in DOCKERFILE.read_text()
        if image["target"] != "airflow":
            parser().parse_args(shlex.split(image["trial"]))


def test_airflow_s_values_fit_the_lock_file():
    locked = {each["name"]: each["version"] for each in tomllib.loads((ROOT / "uv.lock").read_text())["package"]}
    assert AIRFLOW["airflowVersion"] == locked["apache-airflow-core"]
    assert {"psycopg", "apache-airflow-providers-fab"} <= set(locked), "the chart needs these in the extra `airflow`"


def test_the_dags_read_the_variables_that_airflow_s_values_set(monkeypatch):
    given = {each["name"]: each["value"] for each in AIRFLOW["env"] if each["name"].startswith("MEDKG_DAGS_")}
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    read = runpy.run_path(ROOT / "dags" / "medkg_tasks" / "deployment.py")
    assert given and given == {name: str(read[name.removeprefix("MEDKG_DAGS_")]) for name in given}


def test_opensearch_s_users_get_their_passwords_as_typed(tools):
    received = {}

    class Recorder(BaseHTTPRequestHandler):
        def do_PUT(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            received[self.path.removeprefix("/_plugins/_security/api/")] = body
            received["login"] = base64.b64decode(self.headers["Authorization"].split()[1]).decode()
            self.send_response(201)
            self.end_headers()

    admin, writer, reader = 'a"d\\m $in', 'w"r\\iter', "re&ad`er"
    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        tools(K8S / "opensearch-users", url, input=f"{admin}\n{writer}\n{reader}\n")
        server.shutdown()
    assert received["login"] == f"admin:{admin}"
    assert [received[f"internalusers/medkg-{name}"]["password"] for name in ("writer", "reader")] == [writer, reader]
    (grant,) = received["roles/medkg-reader"]["index_permissions"]
    assert grant == {"index_patterns": [f"{Settings().snapshot.prefix}-*"], "allowed_actions": ["read"]}
