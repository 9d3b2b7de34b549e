"""One run at a time across the DAGs, which Airflow's own limits cannot express.

Two runs would fetch at twice a source's rate, publish over each other, and fail each other's verification.
The turn is a Kubernetes Lease that names a run. It is free once that run has ended in any way, so nothing releases it.
"""

from datetime import UTC, datetime, timedelta
from http import HTTPStatus

from airflow.providers.cncf.kubernetes.hooks.kubernetes import KubernetesHook
from airflow.sdk import Context, PokeReturnValue, XComArg, get_current_context, task
from kubernetes.client import ApiException, CoordinationV1Api, V1Lease, V1LeaseSpec, V1ObjectMeta

from medkg_tasks.deployment import NAMESPACE

LEASE = "medkg-turn"


def take_turn(context: Context) -> str | None:
    """Returns what is in the way, or None when the turn is this run's."""
    leases = CoordinationV1Api(KubernetesHook(KubernetesHook.default_conn_name).api_client)
    mine = V1LeaseSpec(holder_identity=f"{context['ti'].dag_id}/{context['run_id']}")
    try:
        lease = _read(leases)
        if lease is None:
            leases.create_namespaced_lease(NAMESPACE, V1Lease(metadata=V1ObjectMeta(name=LEASE), spec=mine))
        elif (holder := (lease.spec and lease.spec.holder_identity) or "") != mine.holder_identity:
            dag_id, _, run_id = holder.partition("/")
            if run_id and context["ti"].get_dr_count(dag_id, run_ids=[run_id], states=["running"]):
                return f"the run {holder}"
            # The metadata carry the version that was read, so of two runs that try this only one succeeds.
            leases.replace_namespaced_lease(LEASE, NAMESPACE, V1Lease(metadata=lease.metadata, spec=mine))
    except ApiException as error:
        if error.status != HTTPStatus.CONFLICT:
            raise
        return "a run that was quicker"
    return None


def _read(leases: CoordinationV1Api) -> V1Lease | None:
    try:
        return leases.read_namespaced_lease(LEASE, NAMESPACE)
    except ApiException as error:
        if error.status != HTTPStatus.NOT_FOUND:
            raise
        return None


def wait_for_turn() -> XComArg:
    """A task whose value is the moment at which the turn began."""

    @task.sensor(mode="reschedule", poke_interval=60, timeout=timedelta(days=30).total_seconds())
    def turn() -> PokeReturnValue:
        if obstacle := take_turn(get_current_context()):
            print(f"Waiting for {obstacle}")
        return PokeReturnValue(is_done=not obstacle, xcom_value=datetime.now(UTC).isoformat())

    return turn()
