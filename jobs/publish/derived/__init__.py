"""Tables that readers need and the lakehouse does not hold. Each module here lists its own as `TABLES`."""

import pkgutil
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import NamedTuple

from msgspec import Struct

from retrieval.rows import SnapshotRows


class DerivedTable(NamedTuple):
    name: str
    version: int  # raised whenever the same document would give other rows; the snapshot is then rebuilt
    record: type[Struct]  # without `doc_id`, which is added
    indexed: tuple[str, ...]
    rows: Callable[[SnapshotRows, str], Iterable[Struct]]  # reads only the catalog and its rows, not its chunks


def derived_tables() -> list[DerivedTable]:
    return [
        table
        for module in pkgutil.iter_modules(__path__)
        for table in import_module(f"{__name__}.{module.name}").TABLES
    ]
