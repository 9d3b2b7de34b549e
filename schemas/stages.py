"""The stages' names, in the order they run."""

STAGE_NAMES = ("parse", "chunk", "link", "extract", "assist", "embed", "review", "publish", "graph", "maintain")
