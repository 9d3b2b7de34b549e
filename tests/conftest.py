import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    """The folder of real records, gold sets and vocabularies that lies beside the checkout."""
    if not SHARED.is_dir():
        if os.environ.get("CI"):
            pytest.fail(f"{SHARED} is missing")
        pytest.skip("needs ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def default_catalog(tmp_path_factory):
    from ontology.catalog import Catalog
    from ontology.compilation import compile_catalog
    from ontology.default import default_concepts

    path = tmp_path_factory.mktemp("catalog") / "default.catalog"
    compile_catalog(default_concepts(), path)
    return Catalog.open(path)


@pytest.fixture
def catalog_of(tmp_path):
    """Compiles and opens the catalog that some vocabularies merge into."""
    from ontology.catalog import Catalog
    from ontology.compilation import compile_catalog
    from ontology.merge import merge

    def build(*vocabularies, base=()):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.catalog"
        compile_catalog(merge(vocabularies, base), path)
        return Catalog.open(path)

    return build
