"""The guard before a GPU stage. Where a GPU is required, nothing falls back to the CPU."""

import subprocess
from typing import NoReturn

from schemas.errors import GpuRequiredError

_QUERY = ("nvidia-smi", "--query-gpu=name", "--format=csv,noheader")
_SECONDS = 30  # a wedged driver makes it hang


def refuse_cpu(stage: str, model: str) -> NoReturn:
    """For a model that runs only on the CPU. The message tells a machine without a GPU from one where it would idle."""
    try:
        found = f"this machine has {', '.join(dict.fromkeys(gpu_names()))}, but {model} runs only on the CPU"
    except GpuRequiredError as error:
        found = f"there is none: {error}. With one, {model} would still run only on the CPU"
    raise GpuRequiredError(
        f"{stage} needs a GPU under REQUIRE_GPU=1, which is the cluster profile's default, and {found}. "
        "Nothing was changed. To use the CPU, set REQUIRE_GPU=0, or for the DAGs MEDKG_DAGS_ENCODER=local"
    )


def gpu_names() -> list[str]:
    """At least one, or an error that says why the driver shows none."""
    try:
        done = subprocess.run(_QUERY, capture_output=True, text=True, errors="replace", timeout=_SECONDS)
    except FileNotFoundError:
        raise GpuRequiredError(
            "nvidia-smi is not on PATH, so the NVIDIA driver is missing or this container was given no GPU"
        ) from None
    except OSError as error:
        raise GpuRequiredError(f"nvidia-smi cannot be run ({error.strerror})") from error
    except subprocess.TimeoutExpired:
        raise GpuRequiredError(f"nvidia-smi did not answer in {_SECONDS} s") from None
    if done.returncode:
        said = " ".join(f"{done.stdout} {done.stderr}".split())
        raise GpuRequiredError(f"nvidia-smi exited {done.returncode} ({said or 'without a message'})")
    if not (names := [line.strip() for line in done.stdout.splitlines() if line.strip()]):
        raise GpuRequiredError("nvidia-smi lists no GPU")
    return names
