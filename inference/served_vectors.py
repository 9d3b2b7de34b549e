"""Vectors from a server's /v1/embeddings."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from inference.server import ModelServer, RequestRefusedError, ServerError

Vector = NDArray[np.float32]
Parts = list[Vector]  # of one text: several if it is longer than the server's context

_A_REQUEST = 16  # texts. The server batches across requests, so more would only lose more to one failure
_TOO_LONG = re.compile(r"context (?:length|size)|too (?:long|large)", re.IGNORECASE)
_SHORTEST_HALVED = 64  # characters


class _Item(Struct):
    index: int
    embedding: bytes | list[float]


class _Reply(Struct):
    data: list[_Item]


class ServedVectors:
    def __init__(self, server: ModelServer, model: str, prefix: str = "", priority: int = 0) -> None:
        self.server, self._model, self._prefix = server, model, prefix
        self._options = {"priority": priority} if priority else {}

    def of(self, text: str) -> Parts:
        try:
            return self._request([text])
        except RequestRefusedError as error:
            if len(text) < _SHORTEST_HALVED or not _TOO_LONG.search(str(error)):
                raise
        middle = text.rfind(" ", len(text) // 4, len(text) // 2) + 1 or len(text) // 2
        return self.of(text[:middle]) + self.of(text[middle:])

    def of_all(self, texts: Iterable[str]) -> Callable[[str], Parts]:
        """Asks for all of them now. The function gives a text's vectors, or raises the error that it met."""
        ordered = list(dict.fromkeys(texts))
        groups = [ordered[start : start + _A_REQUEST] for start in range(0, len(ordered), _A_REQUEST)]
        found: dict[str, Parts | ServerError] = {}
        for group, reply in zip(groups, self.server.each(self._request, groups), strict=True):
            if isinstance(reply, RequestRefusedError):  # one text has the whole request refused
                found.update(zip(group, self.server.each(self.of, group), strict=True))
            elif isinstance(reply, ServerError):
                found.update(dict.fromkeys(group, reply))
            else:
                found.update((text, [vector]) for text, vector in zip(group, reply, strict=True))

        def parts(text: str) -> Parts:
            if isinstance(held := found[text], ServerError):
                raise held.with_traceback(None)
            return held

        return parts

    def _request(self, texts: Sequence[str]) -> list[Vector]:
        self.server.confirm_model(self._model)
        # As numbers, 4,096 dimensions are four times as long.
        body = {"model": self._model, "input": [self._prefix + text for text in texts], "encoding_format": "base64"}
        items = sorted(self.server.post("/embeddings", body | self._options, _Reply).data, key=lambda item: item.index)
        if [item.index for item in items] != list(range(len(texts))):
            raise self.server.fault(f"gave {len(items)} vectors for {len(texts)} texts")
        vectors = [_numbers(item.embedding) for item in items]
        if len({len(vector) for vector in vectors}) > 1 or not all(len(v) and np.isfinite(v).all() for v in vectors):
            raise self.server.fault("gave vectors that are empty, of unequal lengths or not finite")
        return vectors


def _numbers(embedding: bytes | list[float]) -> Vector:
    if isinstance(embedding, list):
        return np.array(embedding, "<f4")
    return np.frombuffer(b"" if len(embedding) % 4 else embedding, "<f4")
