"""Passages and queries to unit vectors."""

import json
from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from inference.model_files import ModelUnavailableError, model_file
from inference.transformer import Transformer
from schemas.models import EncoderSettings

if TYPE_CHECKING:
    from inference.served_encoder import ServedEncoder

Vector = NDArray[np.float32]


class Encoder:
    """On the CPU."""

    def __init__(self, settings: EncoderSettings) -> None:
        self._settings = settings
        self._pooling = settings.pooling or _stated_pooling(settings)
        self._network = Transformer(settings, self._pooling)
        choices = ["cls" * (self._pooling == "cls"), settings.passage_prefix]
        self.name = ", ".join([self._network.name, *filter(None, choices)])

    def encode(self, passage: str) -> Vector:
        return self._vector(self._settings.passage_prefix + passage)

    def encode_query(self, query: str) -> Vector:
        return self._vector((self._settings.query_prefix or "") + query)

    def prepare(self, passages: Iterable[str]) -> Callable[[str], Vector]:
        """A function from any of the passages to its vector. Nothing is gained here by knowing them ahead."""
        return cache(self.encode)

    def can_query(self, made_by: str) -> bool:
        return made_by == self.name

    def _vector(self, text: str) -> Vector:
        states = map(self._network.run, self._network.windows(text))
        total = sum(each[0] if self._pooling == "cls" else each.mean(axis=0) for each in states)
        return np.asarray(total / np.linalg.norm(total), "<f4")


@cache
def open_encoder(settings: EncoderSettings) -> "Encoder | ServedEncoder":
    if settings.server.url:
        from inference.served_encoder import ServedEncoder

        return ServedEncoder(settings)
    return Encoder(settings)


def _stated_pooling(settings: EncoderSettings) -> Literal["cls", "mean"]:
    """As sentence-transformers saves it beside a checkpoint."""
    if settings.weights.endswith(".onnx"):
        return "mean"
    stated = json.loads(model_file(settings.model, "1_Pooling/config.json").read_bytes())
    if stated.get("pooling_mode_cls_token") or stated.get("pooling_mode") == "cls":
        return "cls"
    if stated.get("pooling_mode_mean_tokens") or stated.get("pooling_mode") == "mean":
        return "mean"
    raise ModelUnavailableError(f"{settings.model} pools neither by its first token nor by the mean")
