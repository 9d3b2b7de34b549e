"""The arrays in which ranking holds chunks."""

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
Scores = NDArray[np.float32]
Mask = NDArray[np.bool_]

# `order` settles ties whatever the history of the snapshot; `intents` has a bit for each that the chunk can serve.
# It is at `place` among its document's `siblings` chunks.
TRAITS = np.dtype(
    [("work", "<u8"), ("order", "<u8"), ("intents", "<u2"), ("embedded", "?"), ("place", "<u4"), ("siblings", "<u4")]
)
