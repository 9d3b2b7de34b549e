import pytest


@pytest.fixture(scope="session")
def with_backend():
    """Readies a new `Med` for the snapshot under test. tests/cluster runs the same tests with another."""
    return lambda med: med
