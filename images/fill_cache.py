"""Puts the models and the default catalog into the cache, compiled, so that a pod needs no network to start."""

from pathlib import Path
from tempfile import TemporaryDirectory

from inference.encoder import open_encoder
from inference.reranker import open_reranker
from inference.sparse import Expander
from jobs.catalog import open_catalog
from ontology.licences import require_model_licence
from schemas.home import Home
from schemas.settings import load_settings

with TemporaryDirectory() as folder:
    home = Home(Path(folder), load_settings(Path(folder, "none")))
    open_catalog(home)
    # A model is compiled when it is first used.
    open_encoder(home.settings.encoder).encode("a passage")
    open_reranker(home.settings.reranker).scores("a query", ["a passage"])
    if (sparse := home.settings.sparse).model:
        require_model_licence(sparse.model, home.settings.licences.held)
        Expander(sparse).expand("a query")  # torch reads the same files
