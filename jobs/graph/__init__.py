"""Brings the graph in Neo4j up to the views. See docs/graph.md."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from schemas.errors import UsageError
from schemas.extras import how_to_install
from schemas.home import Home

Effort = Literal["changes", "recheck", "rebuild"]  # trusting its watermark; only its fingerprints; nothing


def load_graph(home: Home, effort: Effort = "changes") -> dict[str, int]:
    """What was written and deleted; empty when the graph was already current."""
    with needs_extra():
        from jobs.graph.load import load
    return load(home, effort)


@contextmanager
def needs_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise UsageError(f"the graph needs {error.name}; {how_to_install('cluster')}") from error
