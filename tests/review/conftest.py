import shutil

import pytest

from jobs.review.desk import Desk
from schemas.home import Home
from tests.conftest import Med
from tests.review.stock import DOSING, paper, trial


def pytest_itemcollected(item):
    """On one worker, which builds the home once."""
    item.add_marker(pytest.mark.xdist_group("review"))


@pytest.fixture(scope="session")
def unreviewed(tmp_path_factory):
    """Tests only read it."""
    med = Med(tmp_path_factory.mktemp("unreviewed"))
    for name, content in {"trial.json": trial(), "paper.xml": paper(), "label.xml": DOSING}.items():
        med.write(name, content)
    assert med("run", "--skip", "embed", med.folder / "input").code == 0
    return med


@pytest.fixture
def own(unreviewed, med):
    shutil.copytree(unreviewed.home, med.home)
    return med


@pytest.fixture
def desk(own):
    return Desk(Home(own.home), "ada")
