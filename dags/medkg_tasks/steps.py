"""The tasks that several DAGs share, and their order."""

from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import BaseOperator, Param, XComArg, chain, get_current_context, task

from medkg_tasks import deployment
from medkg_tasks.pods import FAILED, MedPod, embed_pod, encoding_pod, jobs_pod, spark_pod


def dag_options(retries: int, task_timeout: timedelta) -> dict[str, Any]:
    """A task that hung would keep the turn from every other run, so each has a time limit."""
    return {
        "start_date": datetime(2026, 1, 1, tzinfo=UTC),
        "catchup": False,
        "max_active_runs": 1,
        "max_active_tasks": 2 * deployment.MOST_SHARDS,
        "default_args": {
            "retries": retries,
            "retry_exponential_backoff": 2,
            "max_retry_delay": timedelta(minutes=20),
            "execution_timeout": task_timeout,
        },
        "tags": ["medkg"],
    }


def shards_param(default: int, description: str) -> Param:
    return Param(default, description, type="integer", minimum=1, maximum=deployment.MOST_SHARDS)


def shard_params(shards: int) -> dict[str, Param]:
    return {
        "shards": shards_param(shards, "Pods for each of parse, chunk, link, extract and assist"),
        "embed_shards": shards_param(deployment.EMBED_SHARDS, "Pods for embed"),
    }


def ended(name: str, *tasks: Any) -> BaseOperator:
    """Succeeds when the tasks have ended, however they did, so that their failure stops nothing after it."""
    join = EmptyOperator(task_id=f"{name}_ended", trigger_rule="all_done")
    join.set_upstream(tasks)
    return join


def outcome(*tasks: Any) -> None:
    """Airflow judges a run by its last tasks alone. This one makes a failure that stopped nothing count too."""
    EmptyOperator(task_id="outcome", trigger_rule="none_failed").set_upstream(tasks)


def maintain() -> MedPod:
    return MedPod(task_id="maintain", arguments=["stage", "maintain"], **jobs_pod())


def process_and_publish(turn: XComArg, fetch: MedPod, spot: bool = False) -> None:
    """All that follows a fetch. Whatever is stored is processed, even if the fetch failed."""

    @task
    def shards(param: str) -> list[str]:
        total = get_current_context()["params"][param]
        return [f"{number}/{total}" for number in range(total)]

    def stage(name: str, shares: XComArg, pod: dict[str, Any]) -> Any:
        commands = shares.map(lambda share: ["stage", name, "--shard", share])
        return MedPod.partial(task_id=name, **pod).expand(arguments=commands)

    shares, embed_shares = (shards.override(task_id=param)(param) for param in ("shards", "embed_shards"))
    # The language model is on a server with a GPU of its own. Without one, assist has nothing to do.
    parse, extract, assist = (stage(name, shares, jobs_pod(spot=spot)) for name in ("parse", "extract", "assist"))
    chunk, link = (stage(name, shares, encoding_pod(spot)) for name in ("chunk", "link"))
    embed = stage("embed", embed_shares, embed_pod(spot))
    turn >> [fetch, shares, embed_shares]
    chain(ended(fetch.task_id, fetch), parse, chunk, link, extract, assist)
    chunk >> embed

    chain(
        [assist, embed],
        MedPod(task_id="review", arguments=["stage", "review"], **jobs_pod()),
        MedPod(task_id="verify_lakehouse", arguments=["verify", "--only", "lakehouse"], **jobs_pod()),
        MedPod(task_id="publish", arguments=["stage", "publish"], **spark_pod()),
        MedPod(task_id="graph", arguments=["stage", "graph"], **spark_pod()),
        MedPod(task_id="verify", arguments=["verify"], **jobs_pod()),
        last := maintain(),
    )
    rejected = MedPod(task_id="rejected", arguments=["rejected", "--since", turn], final_codes=[FAILED], **jobs_pod())
    ended("stages", assist, embed) >> rejected
    outcome(fetch, rejected, last)
