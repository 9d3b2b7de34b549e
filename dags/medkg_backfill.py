"""Fetches a source's history, and processes all that is pending on spot nodes. Without a source it only processes."""

from datetime import timedelta

from airflow.sdk import DAG, Param, get_current_context, task
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException
from medkg_tasks import deployment
from medkg_tasks.pods import MedPod, jobs_pod
from medkg_tasks.steps import dag_options, process_and_publish, shard_params
from medkg_tasks.turn import wait_for_turn

_TEXT = ["null", "string"]


@task
def request() -> list[str]:
    params = get_current_context()["params"]
    # With "=", a query that starts with a dash is still a query.
    options = [f"--{name}={params[name]}" for name in ("query", "since", "until") if params[name]]
    options += [f"--{name}" for name in ("all", "save") if params[name]]
    if params["retry"]:
        if params["source"] or options:
            raise AirflowFailException("retry takes the place of a fetch; trigger a run for each")
        return ["rejected", "retry", "--queue-only", f"--stage={params['retry']}"]
    if params["source"]:
        return ["ingest", params["source"], *options]
    if options:
        raise AirflowFailException(f"{' '.join(options)} needs a source")
    raise AirflowSkipException("There is no source to fetch from.")


with DAG(
    "medkg_backfill",
    doc_md=__doc__,
    schedule=None,
    params={
        "source": Param(None, "One that `med sources` lists", type=_TEXT, pattern="^[a-z][a-z0-9_]*$"),
        "query": Param(None, "In the source's own query language", type=_TEXT),
        "since": Param(None, "Changed on or after this day", type=_TEXT, format="date"),
        "until": Param(None, "Changed on or before this day", type=_TEXT, format="date"),
        "all": Param(False, "Every record of the source", type="boolean"),
        "save": Param(False, "Have the nightly run keep it current", type="boolean"),
        "retry": Param(None, "A stage, such as embed, whose dead letters to try again", type=_TEXT, pattern="^[a-z]+$"),
        **shard_params(16),
    },
    # Spot nodes are taken back at short notice.
    **dag_options(retries=5, task_timeout=timedelta(days=7)),
):
    # One pod, since a source's rate limit holds for all of them together.
    fetch = MedPod(task_id="fetch", arguments=request(), **jobs_pod("fetch"))
    process_and_publish(wait_for_turn(), fetch, spot=deployment.BACKFILL_NODES == "spot")
