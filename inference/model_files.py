"""A model's files, from a folder or from the Hugging Face hub."""

import os
from hashlib import file_digest
from pathlib import Path

from schemas.errors import MedkgError


class ModelUnavailableError(MedkgError):
    pass


def model_file(model: str, name: str) -> Path:
    """From a folder, the Hugging Face cache or the hub, in that order: a cached model needs no network."""
    if Path(model).is_dir():
        if not Path(model, name).is_file():
            raise ModelUnavailableError(f"the model folder {model} has no {name}")
        return Path(model, name)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub

    try:
        cached = huggingface_hub.try_to_load_from_cache(model, name)
        return Path(cached if isinstance(cached, str) else huggingface_hub.hf_hub_download(model, name))
    except Exception as error:  # from the hub's client, from its HTTP library or from the disk
        cause = str(error).partition("\n")[0]
        raise ModelUnavailableError(f"the model {model} could not be downloaded ({cause})") from error


def fingerprint(file: Path) -> str:
    """A name alone could stand for other weights tomorrow."""
    with file.open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest()[:12]
