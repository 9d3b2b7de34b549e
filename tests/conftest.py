import io
import json
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest

from cli.main import main
from jobs.catalog import open_catalog
from ontology.catalog import Catalog
from ontology.compilation import compile_catalog
from ontology.merge import merge
from schemas.home import Home
from tests.replay.guard import no_live_sources  # noqa: F401

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared" / "data"
SOURCES = ("ctgov", "pmc", "pubmed", "spl", "openfda")
# Campaigns of faults, gold sets, and what builds homes or catalogs again and again.
SLOW = (
    *("faults/", "custody/", "fuzz/", "evaluation/", "jobs/test_catalog_releases", "jobs/test_assist"),
    *("lakehouse/test_attempts", "lakehouse/test_retention", "fetch/test_faults", "inference/test_served"),
)


class Result(NamedTuple):
    code: int
    data: bytes
    err: str

    @property
    def out(self):
        return self.data.decode()

    def json(self):
        return json.loads(self.data)


class Med:
    """The `med` command on one home, run in this process."""

    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home"
        self.command = [str(Path(sys.executable).with_name("med")), "--home", str(self.home)]

    def __call__(self, *arguments):
        out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err):
            try:
                code = main(["--home", str(self.home), *map(str, arguments)])
            except SystemExit as exit_:
                code = exit_.code
        return Result(code, out.buffer.getvalue(), err.getvalue())

    def write(self, name, content):
        file = self.folder / "input" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict | list):
            content = json.dumps(content)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def add(self, name, content):
        return self("run", "--skip", "embed", self.write(name, content))

    def sql(self, query):
        result = self("sql", query, "--format", "json")
        assert result.code == 0, result.err
        return result.json()

    def column(self, query):
        return [next(iter(row.values())) for row in self.sql(query)]

    def views(self):
        """Every view that holds no time, as a digest of its rows."""
        names = "documents blocks table_cells chunks stated_terms studies arms study_interventions effects arm_results"
        return {
            view: self.sql(f"SELECT count(*) AS n, sum(hash(t::VARCHAR))::VARCHAR AS digest FROM {view} AS t")[0]
            for view in [
                *names.split(),
                "adverse_events",
                "mentions",
                "doses",
                "criteria",
                "thresholds",
                "pico",
                "facets",
                "study_conditions",
                "study_documents",
            ]
        }

    def files(self):
        return {file: file.stat().st_mtime_ns for file in self.home.rglob("*") if file.is_file()}


@pytest.fixture(autouse=True, scope="session")
def no_outside_settings():
    for name in [name for name in os.environ if name.startswith("MEDKG")]:
        del os.environ[name]
    os.environ["MEDKG__RUN__ISOLATE"] = "false"  # or no patch would reach a stage, and each run would import it again


@pytest.fixture
def med(tmp_path):
    return Med(tmp_path)


@pytest.fixture
def other_med(tmp_path_factory):
    return Med(tmp_path_factory.mktemp("other"))


@pytest.fixture(scope="session")
def shared():
    """The folder of real records, gold sets and vocabularies that lies beside the checkout."""
    if not SHARED.is_dir():
        if os.environ.get("CI"):
            pytest.fail(f"{SHARED} is missing")
        pytest.skip("needs ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A home with the examples in it, embedded. Tests only read it."""
    med = Med(tmp_path_factory.mktemp("demo"))
    med.first_run = med("run", ROOT / "examples")
    assert med.first_run.code == 0, med.first_run.err
    return med


@pytest.fixture(scope="session")
def corpus(shared, tmp_path_factory):
    """A home with all the real records in it. Tests only read it."""
    med = Med(tmp_path_factory.mktemp("corpus"))
    med.first_run = med("run", "--json", "--skip", "embed", *(shared / "sources" / name for name in SOURCES))
    return med


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks what `make test` leaves to `make test-slow`. The real corpus stays on one worker, which builds it once."""
    for item in items:
        if "corpus" in item.fixturenames or item.nodeid.removeprefix("tests/").startswith(SLOW):
            item.add_marker(pytest.mark.slow)
        if "corpus" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("corpus"))


@pytest.fixture(scope="session")
def catalog(tmp_path_factory):

    return open_catalog(Home(tmp_path_factory.mktemp("empty")))


@pytest.fixture
def catalog_of(tmp_path):
    """Compiles and opens the catalog that some vocabularies merge into."""

    def build(*vocabularies, base=()):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.catalog"
        compile_catalog(merge(vocabularies, base), path)
        return Catalog.open(path)

    return build
