"""The three steps of a PDF. Each is started by hand, and none starts the next."""

from datetime import timedelta

from airflow.sdk import DAG, Param, get_current_context, task
from medkg_tasks import deployment
from medkg_tasks.pods import FAILED, MedPod, jobs_pod, mineru_pod
from medkg_tasks.steps import dag_options, process_and_publish, shard_params, shards_param
from medkg_tasks.turn import wait_for_turn


def doc_keys_param() -> dict[str, Param]:
    return {"doc_keys": Param([], "Only these PDFs, and not all that wait", type="array", items={"type": "string"})}


def chosen_keys() -> list[str]:
    # With "=", a key that starts with a dash is still a key.
    return [f"--doc-key={key}" for key in get_current_context()["params"]["doc_keys"]]


@task(task_id="request")
def download_request() -> list[str]:
    params = get_current_context()["params"]
    return ["ingest", "pdf", f"--uri={params['uri']}", f"--doc-key={params['doc_key']}"]


@task(task_id="request")
def mineru_requests() -> list[list[str]]:
    params = get_current_context()["params"]
    options = [*chosen_keys(), *(f"--{name}" for name in ("retry", "again") if params[name])]
    return [["mineru-run", *options, "--shard", f"{number}/{params['shards']}"] for number in range(params["shards"])]


@task(task_id="request")
def release_request() -> list[str]:
    return ["postpdf-start", "--release-only", *chosen_keys()]


with DAG(
    "medkg_pdf_ingest",
    doc_md="Stores a PDF, and stops at `pdf_downloaded`. Next: `medkg_mineru_run`.",
    schedule=None,
    params={
        "uri": Param(description="An https:// or s3:// address", type="string", pattern="^(https|s3)://"),
        "doc_key": Param(description="The name that the PDF is kept under", type="string", minLength=1),
    },
    **dag_options(retries=2, task_timeout=timedelta(hours=1)),
):
    # It has already tried the request several times.
    fetch = MedPod(task_id="fetch", arguments=download_request(), final_codes=[FAILED], **jobs_pod("fetch"))
    wait_for_turn() >> fetch

with DAG(
    "medkg_mineru_run",
    doc_md="Runs MinerU on a GPU, and stops at `pdf_ir_ready`. Next: `medkg_postpdf_start`.",
    schedule=None,
    params={
        **doc_keys_param(),
        "retry": Param(False, "Also those that failed", type="boolean"),
        "again": Param(False, "Also those that are done", type="boolean"),
        "shards": shards_param(1, "Pods, each with a GPU"),
    },
    **dag_options(retries=2, task_timeout=timedelta(days=2)),
):
    # A second try would pass over the PDFs that failed, and so hide them behind a success.
    mineru = MedPod.partial(task_id="mineru", final_codes=[FAILED], **mineru_pod()).expand(arguments=mineru_requests())
    wait_for_turn() >> mineru

with DAG(
    "medkg_postpdf_start",
    doc_md="Lets the PDFs at `pdf_ir_ready` through the gate, then processes and publishes.",
    schedule=None,
    params={**doc_keys_param(), **shard_params(deployment.SHARDS)},
    **dag_options(retries=2, task_timeout=timedelta(hours=12)),
):
    process_and_publish(wait_for_turn(), MedPod(task_id="release", arguments=release_request(), **jobs_pod()))
