from contextlib import ExitStack

import pytest
from litestar.testing import TestClient

from api.app import create_app
from tests.api.serving import home_of


@pytest.fixture
def serve():
    """Starts the service in this process, on a `Med`'s home with some sections of settings, and gives its client."""
    with ExitStack() as running:
        yield lambda med, **sections: running.enter_context(
            TestClient(create_app(home_of(med, **sections)), base_url="http://127.0.0.1")
        )


@pytest.fixture(scope="session")
def client(demo):
    """The service on the examples, with no authentication."""
    with TestClient(create_app(home_of(demo)), base_url="http://127.0.0.1") as client:
        yield client
