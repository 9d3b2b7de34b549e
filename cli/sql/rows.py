from collections.abc import Iterator
from typing import Any

import pyarrow as pa


def rows_of(result: pa.RecordBatchReader) -> Iterator[tuple[Any, ...]]:
    for batch in result:
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
