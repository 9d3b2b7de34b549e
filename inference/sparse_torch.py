"""SPLADE's expansion of passages on torch and transformers, which the extra `gpu` brings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inference.model_files import ModelUnavailableError, fingerprint, model_file
from inference.sparse import Terms, saturated, strongest_terms
from inference.windows import read_tokenizer, windows
from schemas.errors import MedkgError, UsageError
from schemas.models import SparseSettings

_AT_ONCE = 1024  # passages, each with a logit for every word piece
_MOST_PADDING = 0.1  # of a batch's longest window


class TorchExpander:
    """Its name needs no torch, so a run with nothing to do loads none."""

    def __init__(self, settings: SparseSettings) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise UsageError("sparse.runtime torch needs torch and transformers: install medkg[gpu], or use its image")
        if settings.weights not in ("model.safetensors", "pytorch_model.bin"):
            raise UsageError(f"torch reads model.safetensors or pytorch_model.bin, not {settings.weights}")
        self._settings, self._model = settings, str(settings.model)
        self._weights = model_file(self._model, settings.weights)
        self._precision = "float16" if settings.device == "cuda" else "float32"
        self.name = (
            f"{self._model}/{settings.weights}@{fingerprint(self._weights)}, "
            f"windows of {settings.window_tokens}, torch {self._precision}"
        )

    def prepare(self, passages: Iterable[str]) -> Callable[[str], Terms]:
        """Expands all of them now. The function gives a passage's terms."""
        texts = sorted(set(passages), key=lambda text: (len(text), text))
        found: dict[str, Terms] = {}
        for start in range(0, len(texts), _AT_ONCE):
            some = texts[start : start + _AT_ONCE]
            found.update(zip(some, map(strongest_terms, self.weights(some)), strict=True))
        return found.__getitem__

    def weights(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row for each text, with every word piece's largest weight in any of its windows."""
        import torch

        network, settings = self._network, self._settings
        pieces = [
            (row, window)
            for row, text in enumerate(texts)
            for window in windows(self._tokenizer, text, settings.window_tokens)
        ]
        with torch.inference_mode():
            peaks = torch.zeros(len(texts), network.config.vocab_size, dtype=network.dtype, device=network.device)
            for batch in by_length(pieces, settings.batch_tokens):
                lengths = np.array([len(window) for _, window in batch])
                mask = np.arange(lengths[0]) < lengths[:, None]
                ids = np.full(mask.shape, network.config.pad_token_id or 0)
                ids[mask] = np.concatenate([window for _, window in batch])
                given = (torch.from_numpy(array).to(network.device, torch.long) for array in (ids, mask))
                try:
                    logits = network(*given).logits
                except torch.OutOfMemoryError as error:
                    raise MedkgError("the GPU's memory is full; lower sparse.batch_tokens or run.workers") from error
                # The logits are most of the memory that moves. So they are read once, and never masked or activated.
                for place, (row, window) in enumerate(batch):
                    peaks[row] = torch.maximum(peaks[row], logits[place, : len(window)].amax(0))
            found = peaks.float().cpu().numpy()
        if not np.isfinite(found).all():
            raise ModelUnavailableError(f"{self._model} gives weights that are not finite in {self._precision}")
        return saturated(found)

    @cached_property
    def _tokenizer(self) -> Any:
        return read_tokenizer(model_file(self._model, "tokenizer.json"))

    @cached_property
    def _network(self) -> Any:
        from transformers import AutoModelForMaskedLM
        from transformers.utils import logging

        logging.disable_progress_bar()
        logging.set_verbosity_error()
        model_file(self._model, "config.json")
        try:
            network, loaded = AutoModelForMaskedLM.from_pretrained(
                self._weights.parent,
                dtype=self._precision,
                use_safetensors=self._weights.suffix == ".safetensors",
                trust_remote_code=False,
                output_loading_info=True,
            )
        except Exception as error:  # its exceptions share no base class
            cause = str(error).partition("\n")[0]
            raise ModelUnavailableError(f"the model {self._model} could not be loaded ({cause})") from error
        # transformers would fill them with random numbers.
        if missing := sorted(loaded["missing_keys"]):
            raise ModelUnavailableError(f"{self._model} is no masked language model: it has no {missing[0]}")
        if self._settings.window_tokens > (longest := network.config.max_position_embeddings // 8 * 8):
            raise ModelUnavailableError(f"{self._model} reads {longest} tokens at most; lower its window_tokens")
        return network.to(self._settings.device).eval()


def by_length(pieces: Iterable[tuple[int, list[int]]], tokens: int) -> Iterator[list[tuple[int, list[int]]]]:
    """Batches of windows of like length, within `tokens` when padded. The longest come first, to fail early."""
    batch: list[tuple[int, list[int]]] = []
    for piece in sorted(pieces, key=lambda piece: -len(piece[1])):
        longest = len(batch[0][1]) if batch else 0
        if (len(batch) + 1) * longest > tokens or len(piece[1]) < (1 - _MOST_PADDING) * longest:
            yield batch
            batch = []
        batch.append(piece)
    if batch:
        yield batch
