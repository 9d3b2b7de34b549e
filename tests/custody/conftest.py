import shutil

import pytest

from tests.conftest import Med
from tests.custody.remains import fill, no_default_catalog


@pytest.fixture(scope="session")
def catalog_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def small_catalog(catalog_cache):
    with no_default_catalog(catalog_cache):
        yield


@pytest.fixture(scope="session")
def filled(tmp_path_factory, catalog_cache):
    with no_default_catalog(catalog_cache):
        fill(med := Med(tmp_path_factory.mktemp("filled")))
    return med


@pytest.fixture
def home(filled, med):
    shutil.copytree(filled.folder, med.folder, dirs_exist_ok=True)
    return med
