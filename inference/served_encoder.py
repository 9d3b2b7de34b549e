"""An encoder on a server, such as Qwen3-Embedding on vLLM. The server tokenizes and pools."""

from collections.abc import Callable, Iterable

import numpy as np

from inference.served_vectors import Parts, ServedVectors, Vector
from inference.server import open_server
from schemas.models import EncoderSettings

SECTION = "encoder.server"


class ServedEncoder:
    """Its name comes from the settings alone, so that failures can be recorded under it while the server is down."""

    def __init__(self, settings: EncoderSettings) -> None:
        self._dimensions, model = settings.dimensions, settings.model
        patient, quick = open_server(settings.server, SECTION), open_server(settings.server.for_queries(), SECTION)
        self._passages = ServedVectors(patient, model, settings.passage_prefix, settings.passage_priority)
        self._queries = ServedVectors(quick, model, settings.query_prefix or "")
        choices = [settings.revision, f"{settings.dimensions} dimensions" if settings.dimensions else ""]
        self.name = ", ".join([f"{model} on a server", *filter(None, [*choices, settings.passage_prefix])])

    def encode(self, passage: str) -> Vector:
        return self._unit(self._passages.of(passage))

    def encode_query(self, query: str) -> Vector:
        return self._unit(self._queries.of(query))

    def prepare(self, passages: Iterable[str]) -> Callable[[str], Vector]:
        parts = self._passages.of_all(passages)
        return lambda passage: self._unit(parts(passage))

    def can_query(self, made_by: str) -> bool:
        return made_by == self.name

    def _unit(self, parts: Parts) -> Vector:
        total = np.sum(parts, axis=0)[: self._dimensions]
        if len(total) < (self._dimensions or 0):
            raise self._passages.server.fault(f"gave {len(total)} dimensions, fewer than encoder.dimensions")
        if not (length := np.linalg.norm(total)):
            raise self._passages.server.fault("gave a vector of zeros")
        return np.asarray(total / length, "<f4")
