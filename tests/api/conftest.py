from contextlib import ExitStack

import pytest
from litestar.testing import TestClient

from api.app import create_app
from tests.api.issuer import running_issuer
from tests.api.licensed import guarded_settings, licensed_home
from tests.api.serving import home_of
from tests.conftest import Med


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


@pytest.fixture(scope="session")
def issuer():
    with running_issuer() as issuer:
        yield issuer


@pytest.fixture(scope="session")
def licensed(tmp_path_factory):
    """A home with a restricted vocabulary, and articles under each kind of terms. Tests only read it."""
    return licensed_home(Med(tmp_path_factory.mktemp("licensed")))


@pytest.fixture(scope="session")
def guarded(licensed, issuer):
    """The service on that home, with a key for each tier and an OAuth2 issuer."""
    home = home_of(licensed, **guarded_settings(issuer))
    with TestClient(create_app(home), base_url="http://medkg.example.org") as client:
        yield client
