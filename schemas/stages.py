"""The stages' names, in the order they run."""

STAGE_NAMES = ("parse", "chunk", "link", "extract", "assist", "embed", "publish", "graph", "maintain")
