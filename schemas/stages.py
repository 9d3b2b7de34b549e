"""The stages' names, in the order they run."""

STAGE_NAMES = ("parse", "chunk", "extract", "embed", "publish", "maintain")
