"""The local sentence encoder: an ONNX model with mean pooling, on the CPU."""

import os
from functools import cache, cached_property
from hashlib import file_digest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from schemas.errors import MedkgError
from schemas.settings import EncoderSettings

Vector = NDArray[np.float32]


class EncoderUnavailableError(MedkgError):
    pass


class Encoder:
    def __init__(self, settings: EncoderSettings) -> None:
        self._window = settings.window_tokens
        self._weights = _model_file(settings.model, settings.weights)
        self._tokenizer_file = _model_file(settings.model, "tokenizer.json")
        with self._weights.open("rb") as file:
            fingerprint = file_digest(file, "sha256").hexdigest()[:12]
        # The name alone could stand for other weights tomorrow.
        self.name = f"{settings.model}/{settings.weights}@{fingerprint}, windows of {self._window}"

    def encode(self, text: str) -> Vector:
        """A unit vector for all of the text: what does not fit one window is encoded in several, of equal length."""
        opening, *tokens, closing = self._tokenizer.encode(text).ids
        windows = max(1, -(-len(tokens) // (self._window - 2)))
        total = sum(
            self._encode_window([opening, *window, closing])
            for window in np.array_split(np.array(tokens, int), windows)
        )
        return np.asarray(total / np.linalg.norm(total), "<f4")

    def _encode_window(self, tokens: list[int]) -> Vector:
        # One at a time: in a batch, an int8 model's vectors depend on their neighbours, and padding is wasted work.
        ids = np.array([tokens], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {given.name: inputs[given.name] for given in self._session.get_inputs()})[0]
        return np.asarray(states[0].mean(axis=0))

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self._tokenizer_file))
        tokenizer.padding = tokenizer.truncation = None  # the file's own settings cut at 128 tokens
        return tokenizer.compile()

    @cached_property
    def _session(self) -> Any:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library loads; its official builds report by default
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the stage runs one process for each core
        try:
            return onnxruntime.InferenceSession(str(self._weights), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # its exceptions share no base class
            raise EncoderUnavailableError(f"the encoder {self._weights} could not be loaded ({error})") from error


@cache
def open_encoder(settings: EncoderSettings) -> Encoder:
    return Encoder(settings)


def _model_file(model: str, name: str) -> Path:
    """From a folder, the Hugging Face cache or the hub, in that order: a cached model needs no network."""
    if Path(model).is_dir():
        if not Path(model, name).is_file():
            raise EncoderUnavailableError(f"the encoder folder {model} has no {name}")
        return Path(model, name)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(model, name)
        return Path(cached if isinstance(cached, str) else hf_hub_download(model, name))
    except Exception as error:  # from the hub's client, from its HTTP library or from the disk
        cause = str(error).partition("\n")[0]
        raise EncoderUnavailableError(f"the encoder {model} could not be downloaded ({cause})") from error
