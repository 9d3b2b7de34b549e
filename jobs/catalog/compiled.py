"""The file that the linker reads. It is a projection: when it is missing, it is merged and compiled again."""

import shutil
import sys
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from jobs.catalog.copies import fetch_copy
from jobs.catalog.loads import read_terms
from lakehouse.store import Lakehouse
from ontology.catalog import Catalog
from ontology.compilation import compile_catalog
from ontology.default import compiler_digest, default_concepts, default_digest
from ontology.merge import Vocabulary, merge
from schemas.bucket import Bucket
from schemas.catalog import VocabularyLoad
from schemas.home import Home
from schemas.identity import digest

_default_digest = cache(default_digest)
_open = lru_cache(maxsize=2)(Catalog.open)  # the linker keeps what it has looked up with each open catalog


def catalog_digest(loads: Sequence[VocabularyLoad]) -> str:
    """Its first part changes with the compiler, whose name keys are then no longer comparable."""
    return f"{compiler_digest()[:8]}-{digest(_default_digest(), *(load.digest for load in loads))[:16]}"


def compiled_file(home: Home, content: str, has_loads: bool) -> Path:
    """The default is the same for every home, and takes seconds to compile. What a user loads stays in the home."""
    own = home.catalog_folder / compiled_name(content)
    file = own if has_loads else user_cache_path("medkg") / own.name
    return own if not file.exists() and home.address and fetch_copy(Bucket(home.address), own) else file


def compiled_name(content: str) -> str:
    return f"catalog-{content}.sqlite"


def compiled_catalog(home: Home, lake: Lakehouse, loads: Sequence[VocabularyLoad]) -> Catalog:
    file = compiled_file(home, catalog_digest(loads), bool(loads))
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(file.parent / "compile.lock"):
            if not file.exists():
                print("compiling the catalog", file=sys.stderr)
                for draft in file.parent.glob("tmp*/catalog-*.sqlite"):  # of a compiler that was killed
                    shutil.rmtree(draft.parent)
                vocabularies = [Vocabulary(load.kind, read_terms(lake, load), load.kind == "table") for load in loads]
                compile_catalog(merge(vocabularies, default_concepts()) if loads else default_concepts(), file)
    return _open(file)
