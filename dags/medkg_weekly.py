"""Refreshes the catalog, scores the product with it, and tidies the tables. The next nightly run links anew."""

from datetime import timedelta

from airflow.sdk import DAG, Context
from airflow.sdk.exceptions import AirflowSkipException
from kubernetes.client import V1PersistentVolumeClaimVolumeSource, V1Volume, V1VolumeMount
from medkg_tasks import deployment
from medkg_tasks.pods import MedPod, jobs_pod
from medkg_tasks.steps import dag_options, ended, maintain, outcome
from medkg_tasks.turn import wait_for_turn


def need_gold_sets(_: Context) -> None:
    if not deployment.GOLD_CLAIM:
        raise AirflowSkipException("Nothing is scored: MEDKG_DAGS_GOLD_CLAIM names no volume of gold sets.")


with DAG(
    "medkg_weekly",
    doc_md=__doc__,
    schedule="0 14 * * 0",
    **dag_options(retries=2, task_timeout=timedelta(hours=8)),
):
    turn = wait_for_turn()
    catalog = MedPod(task_id="catalog", arguments=["catalog", "update", "--fetch"], **jobs_pod("fetch", memory="12Gi"))
    claim = V1PersistentVolumeClaimVolumeSource(claim_name=deployment.GOLD_CLAIM, read_only=True)
    evaluation = MedPod(
        task_id="evaluation",
        arguments=["eval", "/gold"],
        volumes=[V1Volume(name="gold", persistent_volume_claim=claim)],
        volume_mounts=[V1VolumeMount(name="gold", mount_path="/gold", read_only=True)],
        pre_execute=need_gold_sets,
        **jobs_pod(),
    )
    maintenance = maintain()
    turn >> [catalog, evaluation, maintenance]
    ended("catalog", catalog) >> [evaluation, maintenance]
    outcome(catalog, evaluation, maintenance)
