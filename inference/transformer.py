"""A tokenizer and its network, run on the CPU by ONNX Runtime."""

import json
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from inference.model_files import ModelUnavailableError, fingerprint, model_file
from inference.windows import read_tokenizer, windows
from schemas.identity import digest
from schemas.models import ModelSettings

# What is read of the network: the first token's state, all states, a classifier's logit, or each word piece's logits.
Head = Literal["cls", "mean", "score", "terms"]

_COMPILER_VERSION = 1  # raised when inference/bert.py gives other numbers


class Transformer:
    def __init__(self, settings: ModelSettings, head: Head) -> None:
        self._model, self._head, self.window = str(settings.model), head, settings.window_tokens
        self._weights = model_file(self._model, settings.weights)
        self._tokenizer_file = model_file(self._model, "tokenizer.json")
        self._fingerprint = fingerprint(self._weights)
        self.weights_name = f"{settings.model}/{settings.weights}@{self._fingerprint}"
        self.name = f"{self.weights_name}, windows of {self.window}"
        if self._weights.suffix != ".onnx":
            self.name += f", int8 {_COMPILER_VERSION}"

    def windows(self, text: str) -> list[list[int]]:
        return windows(self.tokenizer, text, self.window)

    def run(self, tokens: Sequence[int], types: Sequence[int] | None = None) -> NDArray[np.float32]:
        # One at a time: in a batch, an int8 model's results depend on their neighbours, and padding is wasted work.
        ids = np.array([tokens], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.array([types], np.int64) if types else np.zeros_like(ids),
        }
        session, names = self._session
        return np.asarray(session.run(None, {name: inputs[name] for name in names})[0][0])

    @cached_property
    def tokenizer(self) -> Any:
        return read_tokenizer(self._tokenizer_file)

    @cached_property
    def _session(self) -> tuple[Any, list[str]]:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library loads; its official builds report by default
        import onnxruntime

        graph = self._weights if self._weights.suffix == ".onnx" else self._compiled()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # stages run a process, and the service a thread, for each core
        try:
            # That fused operator takes four times as long as the two that it replaces.
            session = onnxruntime.InferenceSession(
                str(graph), options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
            )
        except Exception as error:  # its exceptions share no base class
            raise ModelUnavailableError(f"the model {self._weights} could not be loaded ({error})") from error
        return session, [given.name for given in session.get_inputs()]

    def _compiled(self) -> Path:
        if self._weights.suffix != ".safetensors":
            raise ModelUnavailableError(
                f"{self._weights.name} of {self._model} is neither a safetensors nor an ONNX file"
            )
        config = json.loads(model_file(self._model, "config.json").read_bytes())
        if self.window > (longest := config.get("max_position_embeddings", 0) // 8 * 8):  # RoBERTa lists two more
            raise ModelUnavailableError(f"{self._model} reads {longest} tokens at most; lower its window_tokens")
        recipe = digest(self._fingerprint, json.dumps(config), self._head, _COMPILER_VERSION)
        graph = user_cache_path("medkg") / f"model-{recipe}.onnx"
        if not graph.exists():
            from inference.bert import compile_bert

            graph.parent.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=graph.parent, delete=False) as draft:
                draft.write(compile_bert(self._weights, config, self._head))
            Path(draft.name).replace(graph)
        return graph
