"""infra/k8s on a real API server, and the service started as its Deployment says."""

import base64
import json
import re
import ssl
import sys
from pathlib import Path

import httpx
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from api.access.keys import key_hash
from schemas.settings import load_settings
from tests.api.serving import bearer, wait_until
from tests.cluster.servers.kubernetes import started
from tests.cluster.servers.processes import free_port, listens, running
from tests.conftest import ROOT

K8S = ROOT / "infra" / "k8s"
KEY = "a-key-that-is-only-for-this-test"
SYNC = "system:serviceaccount:medkg-system:medkg-secrets"
AIRFLOW = "system:serviceaccount:airflow:airflow-scheduler"
FOLDERS = ("", "canary", "vllm", "vllm-reranker", "vllm-language-model")
STRICT = ("--validate=strict", "--warnings-as-errors")  # Pod Security only warns of a workload's template


def documents(text):
    return [document for document in yaml.safe_load_all(text) if document]


def of_kind(objects, *kinds):
    return [each for each in objects if each["kind"] in kinds]


def named(objects, kind, name):
    (found,) = (each for each in of_kind(objects, kind) if each["metadata"]["name"] == name)
    return found


def values_at(key, tree):
    if isinstance(tree, dict):
        return [tree[key]] if key in tree else values_at(key, list(tree.values()))
    return [value for branch in tree for value in values_at(key, branch)] if isinstance(tree, list) else []


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A server of these tests' own, with the manifests applied, so that other tests' grants are not on it."""
    with started(tmp_path_factory.mktemp("manifests")) as server:
        server.kubectl("apply", *STRICT, "--kustomize", K8S)
        yield server


@pytest.fixture(scope="module")
def objects(cluster):
    return [each for name in FOLDERS for each in documents(cluster.kubectl("kustomize", K8S / name).stdout)]


@pytest.fixture(scope="module")
def secrets(tools, tmp_path_factory):
    """What the guide puts into the store."""
    filled = (K8S / "secrets.example.yaml").read_text().replace("KEY-HASH", key_hash(f"{KEY}-analyst"), 1)
    return filled.replace("KEY-HASH", key_hash(KEY)) + tools(K8S / "certificates", tmp_path_factory.mktemp("authority"))


def environment_of(container, objects, secrets):
    variables = {}
    for source in container["envFrom"]:
        if "configMapRef" in source:
            variables |= named(objects, "ConfigMap", source["configMapRef"]["name"])["data"]
        else:
            variables |= named(documents(secrets), "Secret", source["secretRef"]["name"])["stringData"]
    return variables | {variable["name"]: variable["value"] for variable in container.get("env", [])}


@pytest.mark.parametrize("folder", FOLDERS)
def test_the_manifests_pass_a_dry_run_under_the_restricted_level(cluster, folder):
    assert "server dry run" in cluster.kubectl("apply", *STRICT, "--dry-run=server", "-k", K8S / folder).stdout


@pytest.mark.parametrize(
    ("kind", "name"), [("Deployment", "medkg-api"), ("Deployment", "vllm"), ("CronJob", "medkg-secrets")]
)
def test_the_dry_run_refuses_a_pod_that_may_gain_privileges(cluster, objects, kind, name):
    loosened = json.dumps(named(objects, kind, name)).replace('Escalation": false', 'Escalation": true')
    done = cluster.kubectl("apply", *STRICT, "--dry-run=server", "-f", "-", input=loosened, check=False)
    assert done.returncode != 0 and "restricted" in done.stderr


@pytest.mark.parametrize(
    ("user", "request_", "allowed"),
    [
        (AIRFLOW, "create pods -n medkg", True),
        (AIRFLOW, "get pods --subresource log -n medkg", True),
        (AIRFLOW, "update leases/medkg-turn -n medkg", True),
        (AIRFLOW, "create pods --subresource exec -n medkg", False),
        (AIRFLOW, "get secrets -n medkg", False),
        (AIRFLOW, "create pods -n medkg-system", False),
        (SYNC, "list secrets -n medkg", False),
        (SYNC, "create secrets/another -n medkg", False),
        (SYNC, "get secrets/airflow -n kube-system", False),
        *(
            (f"system:serviceaccount:medkg:medkg-{name}", "get pods -n medkg", False)
            for name in ("jobs", "spark", "api")
        ),
    ],
)
def test_each_account_may_do_only_its_work(cluster, user, request_, allowed):
    answer = cluster.kubectl("auth", "can-i", "--as", user, *request_.split(), check=False).stdout
    assert answer.strip() == ("yes" if allowed else "no")


def test_the_sync_job_can_make_every_secret_that_is_used(cluster, objects, secrets):
    (apply,) = values_at("containers", named(objects, "CronJob", "medkg-secrets"))[0]
    for _ in ("creating", "updating"):
        cluster.kubectl("--as", SYNC, *apply["args"][:-1], "-", input=secrets)
    made = cluster.kubectl("get", "secrets", "--all-namespaces", "-o", "jsonpath={..metadata.name}").stdout.split()
    charts = "".join(file.read_text() for file in (K8S / "charts").glob("*.yaml"))
    used = {
        *values_at("secretName", objects),
        *(reference["name"] for reference in values_at("secretRef", objects)),
        *re.findall(r"[sS]ecret(?:Name)?: ([\w-]+)", charts),
        "medkg-secrets",  # by the DAGs
    }
    assert set(made) == used


def test_the_canary_is_behind_the_service_and_outside_the_stable_deployment(objects):
    stable, canary = (named(objects, "Deployment", name)["spec"] for name in ("medkg-api", "medkg-api-canary"))
    labels = canary["template"]["metadata"]["labels"].items()
    assert named(objects, "Service", "medkg-api")["spec"]["selector"].items() <= labels
    assert not stable["selector"]["matchLabels"].items() <= labels


def test_the_jobs_and_the_api_get_the_cluster_profile(objects, secrets, tmp_path):
    (api,) = values_at("containers", named(objects, "Deployment", "medkg-api"))[0]
    (job,) = values_at("containers", yaml.safe_load((ROOT / "dags" / "medkg_tasks" / "pod.yaml").read_text()))[0]
    serving, loading = (load_settings(tmp_path / "none", environment_of(pod, objects, secrets)) for pod in (api, job))
    assert serving.snapshot.backend == loading.snapshot.backend == "opensearch"
    assert serving.service.authenticates and serving.graph.password is None
    assert (serving.snapshot.username, loading.snapshot.username) == ("medkg-reader", "medkg-writer")
    neo4j = named(documents(secrets), "Secret", "neo4j-auth")["stringData"]["NEO4J_AUTH"]
    assert neo4j == f"{loading.graph.username}/{loading.graph.password}"

    key = named(documents(secrets), "Secret", "vllm")["stringData"]["VLLM_API_KEY"]
    certificate = base64.b64decode(named(documents(secrets), "Secret", "vllm-tls")["data"]["tls.crt"])
    for name, server, model in (
        ("vllm", loading.encoder.server, loading.encoder.model),
        ("vllm", serving.encoder.server, serving.encoder.model),
        ("vllm-reranker", serving.reranker.server, serving.reranker.served_model),
        ("vllm-language-model", loading.language_model.server, loading.language_model.model),
    ):
        selector = named(objects, "Service", name)["spec"]["selector"]
        (pod,) = (each for each in values_at("template", objects) if each.get("metadata", {}).get("labels") == selector)
        assert pod["spec"]["containers"][0]["command"][:3] == ["vllm", "serve", model]
        assert (server.url, server.key) == (f"https://{name}.medkg.svc.cluster.local:8000/v1", key)
        assert f"{name}.medkg.svc.cluster.local".encode() in ssl.PEM_cert_to_DER_cert(certificate.decode())
        for policy in ("model", "internet"):
            assert (
                selector["medkg.io/role"]
                in values_at("values", named(objects, "NetworkPolicy", policy)["spec"]["podSelector"])[0]
            )
        mounted = [volume["configMap"]["name"] for volume in pod["spec"]["volumes"] if "configMap" in volume]
        assert all(named(objects, "ConfigMap", each) for each in mounted)


@pytest.fixture(scope="module")
def pod(objects, secrets, demo, tmp_path_factory):
    """The API with its container's arguments, variables and mounted secrets, but on a local home and on loopback."""
    root, port = tmp_path_factory.mktemp("pod"), free_port()
    spec = named(objects, "Deployment", "medkg-api")["spec"]["template"]["spec"]
    (container,) = spec["containers"]
    sources = {volume["name"]: volume["secret"]["secretName"] for volume in spec["volumes"] if "secret" in volume}
    for mount in (mount for mount in container["volumeMounts"] if mount["name"] in sources):
        (folder := Path(f"{root}{mount['mountPath']}")).mkdir(parents=True)
        for name, content in named(documents(secrets), "Secret", sources[mount["name"]])["data"].items():
            (folder / name).write_bytes(base64.b64decode(content))
    variables = {
        name: f"{root}{value}" if value.startswith("/") else value
        for name, value in environment_of(container, objects, secrets).items()
        if not name.startswith(("MEDKG__ENCODER", "MEDKG__RERANKER"))  # their servers are in the cluster
    } | {"MEDKG__PROFILE": "local", "MEDKG_HOME": demo.home}
    local = {"0.0.0.0": "127.0.0.1", str(container["ports"][0]["containerPort"]): port}
    command = [Path(sys.executable).with_name("med"), *(local.get(word, word) for word in container["args"])]

    (scrape,) = yaml.safe_load((K8S / "monitoring" / "prometheus.yaml").read_text())["scrape_configs"]
    trust = ssl.create_default_context(cafile=f"{root}{scrape['tls_config']['ca_file']}")
    trust.verify_flags |= ssl.VERIFY_X509_STRICT
    name_server = {"request": [lambda sent: sent.extensions.update(sni_hostname=scrape["tls_config"]["server_name"])]}
    with (
        running(command, root / "log", listens(port), env=variables),
        httpx.Client(
            base_url=f"https://127.0.0.1:{port}", verify=trust, event_hooks=name_server, trust_env=False, timeout=60
        ) as client,
    ):
        wait_until(lambda: client.get("/v1/health").is_success)
        yield client


def test_the_probes_pass_over_tls_with_no_credential(pod, objects):
    probes = values_at("httpGet", named(objects, "Deployment", "medkg-api"))
    assert [(probe["scheme"], pod.get(probe["path"]).status_code) for probe in probes] == [("HTTPS", 200)] * 3
    assert pod.get("/metrics").status_code == 401


def test_alerts_and_the_dashboard_read_only_series_that_the_service_has(pod):
    for route, body in {"search": {"q": "examplamide"}, "link": {"text": "heart failure"}}.items():
        pod.post(f"/v1/{route}", json=body, headers=bearer(f"{KEY}-analyst")).raise_for_status()
    families = text_string_to_metric_families(pod.get("/metrics", headers=bearer(KEY)).raise_for_status().text)
    labels = {sample.name: set(sample.labels) for family in families for sample in family.samples}

    rules = yaml.safe_load((K8S / "monitoring" / "alerts.yaml").read_text())
    queries = values_at("expr", [rules, json.loads((K8S / "monitoring" / "dashboard.json").read_text())])
    for query in queries:
        selectors = re.findall(r'(\w+)\{(job="medkg-api".*?)\}', query)
        assert selectors or any(name in query for name in [*values_at("record", rules), "kube_"]), query
        grouped = set(re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", query))))
        for metric, matchers in selectors:
            used = grouped | set(re.findall(r'(\w+)[=!~]+"', matchers))
            assert used <= labels[metric] | {"job", "instance", "track"}, query
