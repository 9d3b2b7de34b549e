import pytest
from litestar.testing import TestClient

from api.app import create_app
from tests.api.serving import home_of
from tests.fhir_export.library import shared_library


@pytest.fixture(scope="package")
def library(tmp_path_factory):
    return shared_library(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="package")
def fhir(library):
    with TestClient(create_app(home_of(library)), base_url="http://127.0.0.1") as client:
        yield client
