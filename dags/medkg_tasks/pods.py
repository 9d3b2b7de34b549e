"""A `med` command as a task, and the kinds of pod that it runs in."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
from airflow.providers.cncf.kubernetes.utils.container import get_container_status
from airflow.sdk import Context
from airflow.sdk.exceptions import AirflowException, AirflowFailException
from kubernetes.client import (
    V1EmptyDirVolumeSource,
    V1Pod,
    V1ResourceRequirements,
    V1Toleration,
    V1Volume,
    V1VolumeMount,
)

from medkg_tasks import deployment
from medkg_tasks.turn import take_turn

FAILED, USAGE, NO_GPU = 1, 2, 99
_GPU, _CAPACITY = "nvidia.com/gpu", "medkg.io/capacity"
_SPOT = V1Toleration(key=_CAPACITY, operator="Equal", value="spot", effect="NoSchedule")


class MedPod(KubernetesPodOperator):
    """`final_codes` are the exit codes that another try would only repeat."""

    def __init__(self, *, final_codes: Collection[int] = (), **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.final_codes = (USAGE, NO_GPU, *final_codes)

    def execute(self, context: Context) -> Any:
        # A task that is cleared in an old run starts without that run's first task.
        if obstacle := take_turn(context):
            raise AirflowException(f"{obstacle} has the turn; clear this task again when it has ended")
        # Kubernetes would replace $(NAME) in a user's query with that variable, which may be a secret.
        self.arguments = [argument.replace("$", "$$") for argument in self.arguments]
        return super().execute(context)

    def cleanup(self, pod: V1Pod | None, remote_pod: V1Pod | None, *args: Any, **kwargs: Any) -> None:
        try:
            super().cleanup(pod, remote_pod, *args, **kwargs)
        except AirflowException as error:
            status = remote_pod and get_container_status(remote_pod, self.base_container_name)
            ended = status and status.state and status.state.terminated
            if ended and ended.exit_code in self.final_codes:
                raise AirflowFailException(f"med exited {ended.exit_code}; its reason is above") from error
            raise


def jobs_pod(role: str = "stage", cpus: int = 2, memory: str = "6Gi", spot: bool = False) -> dict[str, Any]:
    """The arguments of a MedPod. Network policies let only the role `fetch` reach the internet."""
    return {
        "namespace": deployment.NAMESPACE,
        "image": deployment.JOBS_IMAGE,
        "service_account_name": "medkg-jobs",
        "pod_template_file": str(Path(__file__).with_name("pod.yaml")),
        "labels": {"medkg.io/role": role},
        "container_resources": _resources(cpus, memory),
        "env_vars": {"MEDKG__RUN__WORKERS": str(cpus)},  # or it would count the node's cores
        "node_selector": {_CAPACITY: "spot"} if spot else {},
        "tolerations": [_SPOT] if spot else [],
        "schedule_timeout_seconds": 1800,  # a pool that has scaled to zero must start a node
        "startup_timeout_seconds": 900,
        "startup_check_interval_seconds": 1,
        "log_events_on_failure": True,
        "log_pod_spec_on_failure": False,
        "deferrable": False,
    }


def spark_pod() -> dict[str, Any]:
    return jobs_pod(cpus=4, memory="12Gi") | {"image": deployment.SPARK_IMAGE, "service_account_name": "medkg-spark"}


def encoding_pod(spot: bool) -> dict[str, Any]:
    """For a stage that may use the encoder. It reserves no GPU: a served encoder has its own."""
    pod = jobs_pod(spot=spot)
    return pod | {"env_vars": pod["env_vars"] | {"REQUIRE_GPU": "0"}} if deployment.ENCODER == "local" else pod


def embed_pod(spot: bool) -> dict[str, Any]:
    """Only a sparse model runs on the pod's own GPU."""
    return _on_gpu(deployment.GPU_IMAGE, 2, "12Gi", spot) if deployment.ENCODER == "gpu" else encoding_pod(spot)


def mineru_pod() -> dict[str, Any]:
    shared_memory = V1EmptyDirVolumeSource(
        medium="Memory", size_limit="2Gi"
    )  # a container's 64 MB are too few for torch
    return _on_gpu(deployment.MINERU_IMAGE, 6, "24Gi") | {
        "volumes": [V1Volume(name="shared-memory", empty_dir=shared_memory)],
        "volume_mounts": [V1VolumeMount(name="shared-memory", mount_path="/dev/shm")],
    }


def _on_gpu(image: str, cpus: int, memory: str, spot: bool = False) -> dict[str, Any]:
    pod = jobs_pod(cpus=cpus, spot=spot)
    return pod | {
        "image": image,
        "container_resources": _resources(cpus, memory, {_GPU: "1"}),
        "node_selector": {"medkg.io/pool": "gpu"},
        "tolerations": [*pod["tolerations"], V1Toleration(key=_GPU, operator="Exists", effect="NoSchedule")],
        "pool": "gpu",
    }


def _resources(cpus: int, memory: str, devices: dict[str, str] | None = None) -> V1ResourceRequirements:
    amounts = {"cpu": str(cpus), "memory": memory, **(devices or {})}
    return V1ResourceRequirements(requests=amounts, limits=amounts)
