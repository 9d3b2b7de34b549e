"""A text as the token windows that a model reads."""

from pathlib import Path
from typing import Any

import numpy as np


def read_tokenizer(file: Path) -> Any:
    """Without the file's own padding and truncation: some cut at 128 tokens."""
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_file(str(file))
    if hasattr(tokenizer, "compile"):
        tokenizer.padding = tokenizer.truncation = None
        return tokenizer.compile()
    # Version 0.23, which transformers needs.
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def windows(tokenizer: Any, text: str, size: int) -> list[list[int]]:
    """All of the text, in as few windows of equal length as hold it."""
    opening, *tokens, closing = tokenizer.encode(text).ids
    count = max(1, -(-len(tokens) // (size - 2)))
    return [[opening, *window.tolist(), closing] for window in np.array_split(np.array(tokens, int), count)]
