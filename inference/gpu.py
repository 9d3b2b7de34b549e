"""The guard before a GPU stage. Where a GPU is required, nothing falls back to the CPU."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from urllib.parse import urlsplit

from schemas.errors import GpuRequiredError
from schemas.models import EncoderSettings, SparseSettings
from schemas.service import is_loopback

_QUERY = ("nvidia-smi", "--query-gpu=name", "--format=csv,noheader")
_SECONDS = 30  # a wedged driver makes it hang
_REQUIRED = "under REQUIRE_GPU=1, which is the cluster profile's default"
_CPU_INSTEAD = "To use the CPU, set REQUIRE_GPU=0, or for the DAGs MEDKG_DAGS_ENCODER=local"


def guard_encoder(stage: str, encoder: EncoderSettings) -> None:
    """A server on another machine has its GPU there, where only its own start can check it."""
    if not encoder.server.url:
        with _refusal(stage, _REQUIRED, f"Set encoder.server.url to a vLLM server. {_CPU_INSTEAD}"):
            raise GpuRequiredError(_cpu_only(f"the encoder {encoder.model}"))
    from inference.served_encoder import SECTION
    from inference.server import ServerError, open_server

    with _refusal(stage, _REQUIRED, "Start vLLM on a GPU, or set REQUIRE_GPU=0 for a server without one"):
        if is_loopback(urlsplit(encoder.server.url).hostname or ""):
            gpu_names()
        try:
            open_server(encoder.server, SECTION).confirm_model(encoder.model)
        except ServerError as error:
            raise GpuRequiredError(str(error)) from error


def guard_sparse(stage: str, sparse: SparseSettings, require_gpu: bool) -> None:
    if sparse.on_torch(require_gpu) and sparse.device == "cuda":
        with _refusal(stage, f"for {sparse.model}", "To use the CPU, set REQUIRE_GPU=0 and sparse.runtime to onnx"):
            _require_cuda(gpu_names())
    elif sparse.model and require_gpu:
        with _refusal(stage, _REQUIRED, "Leave sparse.runtime and sparse.device unset, or set REQUIRE_GPU=0"):
            raise GpuRequiredError(f"the settings put {sparse.model} on the CPU")


@contextmanager
def _refusal(stage: str, why: str, next_step: str) -> Iterator[None]:
    try:
        yield
    except GpuRequiredError as error:
        raise GpuRequiredError(f"{stage} needs a GPU {why}, and {error}. Nothing was changed. {next_step}") from None


def _cpu_only(model: str) -> str:
    """It tells a machine without a GPU from one where the GPU would idle."""
    try:
        return f"this machine has {', '.join(dict.fromkeys(gpu_names()))}, but {model} runs only on the CPU"
    except GpuRequiredError as error:
        return f"there is none: {error}. With one, {model} would still run only on the CPU"


def _require_cuda(names: list[str]) -> None:
    if not find_spec("torch"):
        raise GpuRequiredError("torch is not installed: it comes with medkg[gpu] and the image medkg-gpu")
    import torch

    if not torch.cuda.is_available():
        build = f"CUDA {torch.version.cuda}" if torch.version.cuda else "the CPU alone"
        raise GpuRequiredError(f"torch {torch.__version__}, built for {build}, cannot use this machine's {names[0]}")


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
