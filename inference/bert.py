"""Compiles a BERT or RoBERTa checkpoint to an int8 ONNX graph, so that no model needs torch or a third party's export.

The graph takes one sequence with no padding. The operators of `com.microsoft` are ONNX Runtime's fused ones.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import deserialize

from inference.model_files import ModelUnavailableError
from inference.transformer import Head

_NUMBER_TYPES = {"F32": np.float32, "F16": np.float16, "BF16": ml_dtypes.bfloat16}
# Seven bits: without VNNI, x86 adds pairs of 8-bit products in 16 bits, where full-range weights overflow.
_LARGEST_WEIGHT = 63


def compile_bert(checkpoint: Path, config: Mapping[str, Any], head: Head) -> bytes:
    if config.get("model_type") not in ("bert", "roberta", "xlm-roberta") or config.get("hidden_act") != "gelu":
        raise ModelUnavailableError(
            f"{checkpoint} is no BERT or RoBERTa model with GELU; name an ONNX file of it as the weights"
        )
    graph = _Graph(_read_weights(checkpoint), config["layer_norm_eps"])
    try:
        states = _embeddings(graph, config)
        layers = config["num_hidden_layers"]
        for layer in range(layers):
            only_first = layer == layers - 1 and head in ("cls", "score")
            states = _layer(graph, f"encoder.layer.{layer}", states, config["num_attention_heads"], only_first)
        return graph.serialized(_head(graph, states, head))
    except KeyError as error:
        raise ModelUnavailableError(f"{checkpoint} is another kind of model: it has no {error}") from error


def _read_weights(checkpoint: Path) -> dict[str, NDArray[np.float32]]:
    return {
        _current_name(name): np.frombuffer(tensor["data"], _NUMBER_TYPES[tensor["dtype"]])
        .astype(np.float32)
        .reshape(tensor["shape"])
        for name, tensor in deserialize(checkpoint.read_bytes())  # type: ignore[no-untyped-call]
        if tensor["dtype"] in _NUMBER_TYPES
    }


def _current_name(name: str) -> str:
    """Without the prefix that a model with a head adds, or the older names of a normalisation's weights."""
    return name.removeprefix("bert.").removeprefix("roberta.").replace(".gamma", ".weight").replace(".beta", ".bias")


class _Graph:
    def __init__(self, weights: dict[str, NDArray[np.float32]], epsilon: float) -> None:
        self.weights = weights
        self._epsilon = epsilon
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def apply(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        domain, _, name = operator.rpartition(".")
        self._nodes.append(helper.make_node(name, names, [f"n{len(self._nodes)}"], domain=domain, **attributes))
        return str(self._nodes[-1].output[0])

    def linear(self, name: str, states: str, by_token: bool = False) -> str:
        """One token's outliers would set the scale for all; `by_token` scales each apart, at a little more cost."""
        weight, bias = self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"]
        scale = np.abs(weight).max(axis=0).clip(1e-12) / _LARGEST_WEIGHT
        whole = np.round(weight / scale).astype(np.int8)
        if not by_token:
            return self.apply("com.microsoft.DynamicQuantizeMatMul", states, whole, scale, "", bias)
        peaks = self.apply("ReduceMax", self.apply("Abs", states), axes=[-1])
        product = self.apply("com.microsoft.DynamicQuantizeMatMul", self.apply("Div", states, peaks), whole, scale)
        return self.apply("Add", self.apply("Mul", product, peaks), bias)

    def normalized(self, name: str, states: str, added: str | None = None) -> str:
        gain, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        states = self.apply("Add", states, added) if added else states
        return self.apply("LayerNormalization", states, gain, bias, epsilon=self._epsilon)

    def serialized(self, output: str) -> bytes:
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"])
            for name in ("input_ids", "token_type_ids")
        ]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "bert", inputs, outputs, self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return bytes(helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString())

    def _constant(self, array: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(array, f"c{len(self._constants)}"))
        return str(self._constants[-1].name)


def _embeddings(graph: _Graph, config: Mapping[str, Any]) -> str:
    # RoBERTa counts positions from after its padding token.
    positions = graph.weights["embeddings.position_embeddings.weight"]
    positions = positions if config["model_type"] == "bert" else positions[config["pad_token_id"] + 1 :]
    length = graph.apply("Shape", "input_ids", start=1)
    # Half precision halves the largest table, and with it the time to load.
    words = graph.apply("Gather", graph.weights["embeddings.word_embeddings.weight"].astype(np.float16), "input_ids")
    types = graph.apply("Gather", graph.weights["embeddings.token_type_embeddings.weight"], "token_type_ids")
    places = graph.apply("Add", types, graph.apply("Slice", positions, np.array([0]), length))
    return graph.normalized("embeddings.LayerNorm", graph.apply("Cast", words, to=TensorProto.FLOAT), places)


def _layer(graph: _Graph, name: str, states: str, heads: int, only_first: bool) -> str:
    """Where only the first token's state is read, the last layer need not compute the others'."""
    keys, values = (graph.linear(f"{name}.attention.self.{part}", states) for part in ("key", "value"))
    if only_first:
        states = graph.apply("Gather", states, np.array([0]), axis=1)
    queries = graph.linear(f"{name}.attention.self.query", states)
    attended = graph.apply("com.microsoft.MultiHeadAttention", queries, keys, values, num_heads=heads)
    attended = graph.linear(f"{name}.attention.output.dense", attended)
    states = graph.normalized(f"{name}.attention.output.LayerNorm", attended, states)
    widened = graph.apply("com.microsoft.Gelu", graph.linear(f"{name}.intermediate.dense", states, by_token=True))
    narrowed = graph.linear(f"{name}.output.dense", widened, by_token=True)
    return graph.normalized(f"{name}.output.LayerNorm", narrowed, states)


def _head(graph: _Graph, states: str, head: Head) -> str:
    if head == "score":
        return graph.linear("classifier", graph.apply("Tanh", graph.linear("pooler.dense", states)))
    if head == "terms":
        # A masked language model's output weights are usually its input's, and are then stored once.
        graph.weights.setdefault("cls.predictions.decoder.weight", graph.weights["embeddings.word_embeddings.weight"])
        graph.weights["cls.predictions.decoder.bias"] = graph.weights["cls.predictions.bias"]
        states = graph.apply("com.microsoft.Gelu", graph.linear("cls.predictions.transform.dense", states))
        return graph.linear("cls.predictions.decoder", graph.normalized("cls.predictions.transform.LayerNorm", states))
    return states
