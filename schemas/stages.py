"""The stages' names, in the order they run."""

<<<<<<< Updated upstream
STAGE_NAMES = ("parse", "chunk", "link", "extract", "assist", "embed", "publish", "graph", "maintain")
=======
STAGE_NAMES = ("parse", "chunk", "link", "extract", "embed", "review", "publish", "graph", "maintain")
>>>>>>> Stashed changes
