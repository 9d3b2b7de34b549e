"""The models' files, their servers and the GPU."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from jobs.doctor.findings import Finding, ok, problem, warning
from jobs.guard import guard_models
from ontology.licences import require_model_licence
from schemas.errors import GpuRequiredError
from schemas.home import Home
from schemas.model_server import ServerSettings
from schemas.models import ModelSettings
from schemas.pdfs import MineruSettings

_SERVER_SECONDS, _MINERU_SECONDS = 10, 60


def encoder(home: Home) -> Iterator[Finding]:
    settings = home.settings.encoder
    if settings.server.url:
        yield from _served("encoder", "encoder", settings.server, settings.model)
    else:
        pooling = [] if settings.pooling or settings.weights.endswith(".onnx") else ["1_Pooling/config.json"]
        yield _files("encoder", "encoder", settings, *pooling)


def sparse(home: Home) -> Iterator[Finding]:
    settings = home.settings.sparse
    if settings.model:
        require_model_licence(settings.model, home.settings.licences.held)
        yield _files("sparse model", "sparse", settings)
        yield from _served("sparse model", "sparse", settings.server, settings.model)


def reranker(home: Home) -> Iterator[Finding]:
    settings = home.settings.reranker
    yield _files("reranker", "reranker", settings)
    yield from _served("reranker", "reranker", settings.server, settings.served_model)


def language_model(home: Home) -> Iterator[Finding]:
    settings = home.settings.language_model
    yield from _served("language model", "language_model", settings.server, str(settings.model))


def _served(check: str, section: str, server: ServerSettings, model: str) -> Iterator[Finding]:
    if server.url:
        from inference.server import ModelServer

        impatient = structs.replace(server, attempts=1, timeout_seconds=_SERVER_SECONDS)
        ModelServer(impatient, f"{section}.server").confirm_model(model)
        yield ok(check, f"{server.url} serves {model}")


def _files(check: str, section: str, settings: ModelSettings, *further: str) -> Finding:
    from huggingface_hub import constants, try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    model = str(settings.model)
    names = [
        settings.weights,
        "tokenizer.json",
        *([] if settings.weights.endswith(".onnx") else ["config.json"]),
        *further,
    ]
    if Path(model).is_dir():
        if missing := [name for name in names if not Path(model, name).is_file()]:
            return problem(check, f"the folder {model} has no {', '.join(missing)}", "copy the whole model into it")
        return ok(check, f"{model} has its files")
    try:
        if all(isinstance(try_to_load_from_cache(model, name), str) for name in names):
            return ok(check, f"{model} is in the cache")
    except HFValidationError:
        return problem(check, f"{model} is no folder and no Hugging Face name", f"correct {section}.model")
    advice = f"set {section}.model to a folder with its files"
    if constants.HF_HUB_OFFLINE:
        return problem(check, f"{model} is not in the cache, and HF_HUB_OFFLINE is set", advice)
    return warning(check, f"{model} will be downloaded when it is first needed", f"without a network, {advice}")


def gpu(home: Home) -> Iterator[Finding]:
    settings = home.settings
    if settings.require_gpu or (settings.sparse.on_torch(False) and settings.sparse.device == "cuda"):
        server = structs.replace(settings.encoder.server, attempts=1, timeout_seconds=_SERVER_SECONDS)
        guard_models(structs.replace(settings, encoder=structs.replace(settings.encoder, server=server)), ["embed"])
        yield ok("GPU", "the embed stage would start")


def mineru(home: Home) -> Iterator[Finding]:
    """Where it is installed, or the settings speak of it."""
    settings = home.settings.pdf.mineru
    if settings != MineruSettings() or shutil.which(settings.command):
        yield from _mineru(settings)


def _mineru(settings: MineruSettings) -> Iterator[Finding]:
    from inference.gpu import gpu_names
    from jobs.pdf.mineru.command import mineru_version

    version = mineru_version(structs.replace(settings, start_seconds=min(settings.start_seconds, _MINERU_SECONDS)))
    try:
        yield ok("MinerU", f"version {version}, on {', '.join(gpu_names())}")
    except GpuRequiredError as error:
        yield problem("MinerU", f"version {version} has no GPU: {error}", "`med pdf-text-run` needs none")
