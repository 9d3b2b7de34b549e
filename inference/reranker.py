"""A cross-encoder, which reads a query and a passage together."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

from inference.transformer import Transformer
from schemas.models import RerankerSettings

_AT_ONCE = 2  # passages; someone is waiting, and the network frees the interpreter


class Reranker:
    def __init__(self, settings: RerankerSettings) -> None:
        self._network = Transformer(settings, "score")
        self.name = self._network.name
        self._score("", "")  # loads it, before several threads would

    def scores(self, query: str, passages: Iterable[str]) -> list[float]:
        """Logits. Only as much of a passage as fits the window is read, so give the part that matters."""
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            return list(pool.map(partial(self._score, query), passages))

    def _score(self, query: str, passage: str) -> float:
        tokenizer, window = self._network.tokenizer, self._network.window
        asked = tokenizer.encode(query).ids
        asked = [*asked[:-1][: window // 2], asked[-1]]
        _, *tokens, closing = tokenizer.encode(passage).ids
        read = [*tokens[: window - len(asked) - 1], closing]
        return float(self._network.run(asked + read, [0] * len(asked) + [1] * len(read)).item())


@cache
def open_reranker(settings: RerankerSettings) -> Reranker:
    return Reranker(settings)
