"""A server does not say which weights it has. So the home keeps its vector of one sentence, to know it by."""

import os

import numpy as np

from inference.encoder import open_encoder
from schemas.bucket import Bucket
from schemas.errors import UsageError
from schemas.home import Home
from schemas.identity import digest
from schemas.model_server import ServerError

PROBE = "In adults with heart failure, 10 mg once daily lowered the risk of admission to hospital."
_SAME = 0.98  # a cosine; batching, half precision and another GPU move it less


def confirm_weights(home: Home) -> None:
    """Before a served encoder's vectors join those stored under its name."""
    encoder = open_encoder(home.settings.encoder)
    try:
        now = encoder.encode(PROBE)
    except ServerError:
        return  # the documents will meet the same error, and record it
    then = np.frombuffer(_first(home, f"encoders/{digest(encoder.name)}", now.tobytes()), "<f4")
    if then.shape != now.shape or then @ now < _SAME:
        raise UsageError(
            f"the server at {home.settings.encoder.server.url} gives other vectors than those stored for "
            f"{encoder.name}. Bring back that model, or set another encoder.revision to embed everything again"
        )


def _first(home: Home, name: str, content: bytes) -> bytes:
    """What is kept under the name, which is `content` the first time."""
    if home.address:
        bucket = Bucket(home.address)
        if not (kept := bucket.read(name)):
            bucket.write(name, content)
    else:
        file = home.folder / name
        if not (kept := file.read_bytes() if file.exists() else None):
            file.parent.mkdir(exist_ok=True)
            draft = file.with_suffix(f".{os.getpid()}")
            draft.write_bytes(content)
            draft.replace(file)
    return kept or content
