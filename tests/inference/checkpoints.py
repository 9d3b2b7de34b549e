"""A small BERT with random weights, and its arithmetic written out in NumPy."""

import json
import math

import numpy as np
from safetensors.numpy import save_file

from inference.model_files import model_file
from schemas.models import RerankerSettings

WIDTH, HEADS, LAYERS, VOCABULARY = 32, 4, 2, 30522


def write_checkpoint(folder, model_type="bert", without=""):
    draw = np.random.default_rng(0)
    tables = {"word": VOCABULARY, "position": 514, "token_type": 2}
    weights = {
        f"embeddings.{name}_embeddings.weight": draw.normal(0, 1 if name == "word" else 0.2, (rows, WIDTH))
        for name, rows in tables.items()
    }
    linear = {"pooler.dense": WIDTH, "classifier": 1, "cls.predictions.transform.dense": WIDTH}
    norms = ["embeddings.LayerNorm", "cls.predictions.transform.LayerNorm"]
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        parts = "attention.self.query attention.self.key attention.self.value attention.output.dense intermediate.dense output.dense"
        linear |= {f"{layer}.{part}": WIDTH for part in parts.split()}
        norms += [f"{layer}.attention.output.LayerNorm", f"{layer}.output.LayerNorm"]
    for name, outputs in linear.items():
        weights |= {
            f"{name}.weight": draw.normal(0, 0.12, (outputs, WIDTH)),
            f"{name}.bias": draw.normal(0, 0.1, outputs),
        }
    for name in norms:
        weights |= {f"{name}.weight": draw.normal(1, 0.1, WIDTH), f"{name}.bias": draw.normal(0, 0.1, WIDTH)}
    # So that the masked language model mostly predicts the word that it is given.
    weights["cls.predictions.transform.dense.weight"] = np.eye(WIDTH)
    weights["cls.predictions.bias"] = np.full(VOCABULARY, -18.0)
    weights = {name: values.astype(np.float32) for name, values in weights.items() if not (without and without in name)}
    folder.mkdir(exist_ok=True)
    save_file(weights, folder / "model.safetensors")
    config = {"model_type": model_type, "hidden_act": "gelu", "layer_norm_eps": 1e-12, "num_hidden_layers": LAYERS}
    (folder / "config.json").write_text(
        json.dumps(config | {"num_attention_heads": HEADS, "max_position_embeddings": 514, "pad_token_id": 1})
    )
    (folder / "tokenizer.json").write_bytes(model_file(RerankerSettings().model, "tokenizer.json").read_bytes())
    return weights


def reference(weights, ids, types, first_position=0):
    """The last states, the classifier's logit, and each token's logits over the vocabulary."""

    def linear(name, x):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name, x):
        return (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True) * weights[f"{name}.weight"] + weights[
            f"{name}.bias"
        ]

    def gelu(x):
        return x * (1 + np.vectorize(math.erf)(x / 2**0.5)) / 2

    rows = {"word": ids, "position": np.arange(len(ids)) + first_position, "token_type": types}
    x = norm(
        "embeddings.LayerNorm", sum(weights[f"embeddings.{name}_embeddings.weight"][at] for name, at in rows.items())
    )
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        q, k, v = (
            linear(f"{layer}.attention.self.{part}", x).reshape(len(ids), HEADS, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        attention = np.exp(q @ k.swapaxes(1, 2) / (WIDTH / HEADS) ** 0.5)
        attended = (attention / attention.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(len(ids), -1)
        x = norm(f"{layer}.attention.output.LayerNorm", x + linear(f"{layer}.attention.output.dense", attended))
        x = norm(
            f"{layer}.output.LayerNorm",
            x + linear(f"{layer}.output.dense", gelu(linear(f"{layer}.intermediate.dense", x))),
        )
    predicted = norm("cls.predictions.transform.LayerNorm", gelu(linear("cls.predictions.transform.dense", x)))
    logits = predicted @ weights["embeddings.word_embeddings.weight"].T + weights["cls.predictions.bias"]
    return x, linear("classifier", np.tanh(linear("pooler.dense", x[0]))), logits
