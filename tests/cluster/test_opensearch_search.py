"""The tests of the local snapshot, on OpenSearch."""

import pytest

from tests.conftest import ROOT, Med
from tests.retrieval.test_publishing import *  # noqa: F403
from tests.retrieval.test_queries import *  # noqa: F403
from tests.retrieval.test_search import *  # noqa: F403


@pytest.fixture(scope="module")
def with_backend(opensearch):
    return lambda med: opensearch.apart().serve(med)


@pytest.fixture
def med(tmp_path, with_backend):
    return with_backend(Med(tmp_path))


@pytest.fixture(scope="module")
def demo(tmp_path_factory, with_backend):
    med = with_backend(Med(tmp_path_factory.mktemp("demo")))
    assert med("run", ROOT / "examples").code == 0
    assert not (med.home / "snapshot" / "current.json").exists()
    return med
