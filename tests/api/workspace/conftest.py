import pytest
from litestar.testing import TestClient

from api.app import create_app
from tests.api.serving import home_of
from tests.api.workspace.collection import collection_home
from tests.conftest import Med


@pytest.fixture(scope="session")
def collection(tmp_path_factory):
    """Tests only read it."""
    return collection_home(Med(tmp_path_factory.mktemp("collection")))


@pytest.fixture(scope="session")
def site(collection):
    with TestClient(create_app(home_of(collection)), base_url="http://127.0.0.1") as client:
        yield client
