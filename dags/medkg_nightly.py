"""Fetches what changed at the sources, processes and verifies it, and brings search and the graph up to date."""

from datetime import timedelta

from airflow.sdk import DAG
from medkg_tasks import deployment
from medkg_tasks.pods import FAILED, MedPod, jobs_pod
from medkg_tasks.steps import dag_options, process_and_publish, shard_params
from medkg_tasks.turn import wait_for_turn

with DAG(
    "medkg_nightly",
    doc_md=__doc__,
    schedule="0 2 * * *",
    params=shard_params(deployment.SHARDS),
    **dag_options(retries=2, task_timeout=timedelta(hours=12)),
):
    # It has already tried each request several times, and the other sources' records should not wait for more.
    fetch = MedPod(task_id="fetch", arguments=["ingest", "updates"], final_codes=[FAILED], **jobs_pod("fetch"))
    process_and_publish(wait_for_turn(), fetch)
