"""No test may reach a live source: every address is a loopback server, and links may not leave it."""

import os

import pytest

from tests.replay import SERVICES, variables
from tests.replay.server import Site


@pytest.fixture(autouse=True, scope="session")
def no_live_sources(no_outside_settings):
    """In the environment, so that it holds in child processes and over any settings file."""
    nowhere = Site()
    addresses = {f"{name}__base_url": nowhere.url for name in SERVICES}
    os.environ.update(variables(**addresses, icd11__token_url=nowhere.url, all__other_hosts=False))
    os.environ["no_proxy"] = f"127.0.0.1,{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')}"
    yield
    nowhere.close()
    assert [request.target for request in nowhere.log] == [], "a test fetched without the `live` fixture"
