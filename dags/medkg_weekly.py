"""Refreshes the catalog, reports on quality and drift, and tidies the tables. The next nightly run links anew."""

from datetime import timedelta
from typing import Any

from airflow.sdk import DAG
from kubernetes.client import V1PersistentVolumeClaimVolumeSource, V1Volume, V1VolumeMount
from medkg_tasks import deployment
from medkg_tasks.pods import FAILED, MedPod, encoding_pod, jobs_pod
from medkg_tasks.steps import dag_options, ended, maintain, outcome
from medkg_tasks.turn import wait_for_turn


def gold_sets() -> dict[str, Any]:
    claim = V1PersistentVolumeClaimVolumeSource(claim_name=deployment.GOLD_CLAIM, read_only=True)
    return {
        "volumes": [V1Volume(name="gold", persistent_volume_claim=claim)],
        "volume_mounts": [V1VolumeMount(name="gold", mount_path="/gold", read_only=True)],
    }


with DAG(
    "medkg_weekly",
    doc_md=__doc__,
    schedule="0 14 * * 0",
    **dag_options(retries=2, task_timeout=timedelta(hours=8)),
):
    turn = wait_for_turn()
    catalog = MedPod(task_id="catalog", arguments=["catalog", "update", "--fetch"], **jobs_pod("fetch", memory="12Gi"))
    # An alert is final: a second try would be compared with the first, and find that nothing had drifted.
    evaluation = MedPod(
        task_id="evaluation",
        arguments=["drift", "/gold"] if deployment.GOLD_CLAIM else ["drift"],
        final_codes=[FAILED],
        **(gold_sets() if deployment.GOLD_CLAIM else {}),
        **encoding_pod(spot=False),
    )
    maintenance = maintain()
    turn >> [catalog, evaluation, maintenance]
    ended("catalog", catalog) >> [evaluation, maintenance]
    outcome(catalog, evaluation, maintenance)
