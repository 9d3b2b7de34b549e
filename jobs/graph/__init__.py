"""Brings the graph in Neo4j up to the views. See docs/graph.md."""

from schemas.errors import UsageError
from schemas.home import Home


def load_graph(home: Home) -> dict[str, int]:
    """What was written and deleted; empty when the graph was already current."""
    try:
        from jobs.graph.load import load
    except ModuleNotFoundError as error:
        raise UsageError(f"the graph needs {error.name}; install medkg with the extra `cluster`") from error
    return load(home)
