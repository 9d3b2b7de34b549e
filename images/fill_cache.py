"""Puts the models and the default catalog into the cache, compiled, so that a pod needs no network to start."""

from pathlib import Path
from tempfile import TemporaryDirectory

from inference.encoder import open_encoder
from inference.reranker import open_reranker
from jobs.catalog import open_catalog
from schemas.home import Home

with TemporaryDirectory() as folder:
    home = Home(Path(folder))
    open_catalog(home)
    # A model is compiled when it is first used.
    open_encoder(home.settings.encoder).encode("a passage")
    open_reranker(home.settings.reranker).scores("a query", ["a passage"])
