"""Airflow on SQLite, in a process of its own, with no more rights in Kubernetes than the manifests give it."""

import json
import multiprocessing
import os
import sqlite3
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from typing import NamedTuple

import pytest

from tests.cluster.servers.kubelet import node
from tests.conftest import ROOT

NAMESPACE = "medkg"


def install():
    """The extra `airflow` is all that it needs."""


class Run(NamedTuple):
    run_id: str
    state: str
    tasks: dict  # each task's states, one a shard
    pods: list  # in the order they were made

    def pods_of(self, task):
        return [pod for pod in self.pods if pod.task == task]

    @property
    def unsuccessful(self):
        return {task: state for task, states in self.tasks.items() for state in states if state != "success"}

    def __repr__(self):
        pods = [f"med {' '.join(pod.arguments)} exited {pod.code}:\n{pod.log[-3000:]}" for pod in self.pods]
        return "\n".join([f"{self.state}: {self.unsuccessful}", *pods])


class Airflow:
    def __init__(self, kubernetes, kubelet, process, folder):
        self.kubelet, self.log = kubelet, folder / "airflow.log"
        self._kubernetes, self._process, self._database = kubernetes, process, folder / "airflow.db"

    def configure_pods(self, variables):
        """Passwords and keys go into the Secret, and the rest into the ConfigMap."""
        secret = {name: value for name, value in variables.items() if name.endswith(("PASSWORD", "KEY"))}
        plain = {name: value for name, value in variables.items() if name not in secret}
        self._kubernetes.kubectl(
            "--namespace", NAMESPACE, "delete", "--ignore-not-found", "configmap/medkg-settings", "secret/medkg-secrets"
        )
        items = [
            {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "medkg-settings"}, "data": plain},
            {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "medkg-secrets"}, "stringData": secret},
        ]
        listed = {"apiVersion": "v1", "kind": "List", "items": items}
        self._kubernetes.kubectl("--namespace", NAMESPACE, "create", "--filename=-", input=listed)

    def run(self, dag_id, params=None, done=None, **deployment):
        """`done` matches tasks to mark as successful without running them. `encoder="local"` is MEDKG_DAGS_ENCODER."""
        earlier = len(self.kubelet.pods)
        found = self._process.submit(_run, dag_id, params, done, deployment).result()
        return Run(*found, list(self.kubelet.pods.values())[earlier:])

    def describe(self, **deployment):
        return self._process.submit(_describe, deployment).result()

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self._database, timeout=60)) as database, database:
            return database.execute(statement, values).fetchall()


def _start(variables, log):
    for name in [name for name in os.environ if name.startswith("AIRFLOW")]:
        del os.environ[name]
    os.environ.update(variables)
    with log.open("ab") as stream:
        os.dup2(stream.fileno(), 1)
        os.dup2(stream.fileno(), 2)
    from airflow.utils.db import upgradedb

    upgradedb()


def _load(deployment):
    from airflow.dag_processing.dagbag import BundleDagBag

    for name in [name for name in os.environ if name.startswith("MEDKG")]:
        del os.environ[name]
    os.environ.update({f"MEDKG_DAGS_{name.upper()}": value for name, value in deployment.items()})
    for name in [name for name in sys.modules if name.startswith("medkg_tasks")]:
        del sys.modules[name]
    return BundleDagBag(dag_folder=ROOT / "dags", bundle_path=ROOT / "dags", bundle_name="dags-folder")


def _describe(deployment):
    bag = _load(deployment)
    dags = {
        dag_id: {
            "runs": dag.max_active_runs,
            "schedule": dag.schedule,
            "catchup": dag.catchup,
            "pools": {task.task_id: task.pool for task in dag.tasks},
        }
        for dag_id, dag in bag.dags.items()
    }
    return dags, list(bag.import_errors.values())


def _run(dag_id, params, done, deployment):
    bag = _load(deployment)
    assert bag.import_errors == {}
    run = bag.dags[dag_id].test(run_conf=params, mark_success_pattern=done)
    tasks = {}
    for instance in run.get_task_instances():
        tasks.setdefault(instance.task_id, []).append(str(instance.state))
    return run.run_id, str(run.state), tasks


@pytest.fixture(scope="session")
def airflow(kubernetes, tmp_path_factory):
    folder, manifests = tmp_path_factory.mktemp("airflow"), ROOT / "infra" / "k8s"
    kubernetes.kubectl("apply", "--filename", manifests / "namespaces.yaml", "--filename", manifests / "accounts.yaml")
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "airflow-scheduler"}}
    kubernetes.kubectl("--namespace=airflow", "apply", "--filename=-", input=account)
    token = kubernetes.kubectl("--namespace=airflow", "create", "token", "airflow-scheduler", "--duration=4h").stdout
    connection = {
        "conn_type": "kubernetes",
        "extra": {"kube_config_path": str(kubernetes.kubeconfig("airflow", token.strip()))},
    }
    variables = {
        "AIRFLOW_HOME": str(folder),
        "AIRFLOW_CONN_KUBERNETES_DEFAULT": json.dumps(connection),
        "AIRFLOW__CORE__DAGS_FOLDER": str(ROOT / "dags"),
        "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT": "300",
        "AIRFLOW__CORE__DEFAULT_TASK_RETRY_DELAY": "1",
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW__LOGGING__COLORED_CONSOLE_LOG": "false",
    }
    spawn = multiprocessing.get_context("spawn")
    with (
        node(kubernetes, NAMESPACE, tmp_path_factory.mktemp("pods")) as kubelet,
        ProcessPoolExecutor(1, spawn, _start, (variables, folder / "airflow.log")) as process,
    ):
        process.submit(int)  # it starts while the other servers do
        yield Airflow(kubernetes, kubelet, process, folder)
