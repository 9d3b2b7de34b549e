import pytest

from tests.replay import Replay, variables
from tests.replay.server import Site


@pytest.fixture
def configure(monkeypatch):
    """`configure(ctgov__page_size=2)` sets `sources.ctgov.page_size`."""

    def set_(**settings):
        for name, value in variables(**settings).items():
            monkeypatch.setenv(name, value)

    return set_


@pytest.fixture
def live(monkeypatch, configure):
    """The sources, empty, at a rate that suits a test."""
    replay = Replay()
    for name, value in replay.variables.items():
        monkeypatch.setenv(name, value)
    configure(all__requests_per_second=500, all__retry_seconds=0.01)
    yield replay
    replay.close()
    assert replay.mistakes == {}


@pytest.fixture
def site():
    server = Site()
    yield server
    server.close()
