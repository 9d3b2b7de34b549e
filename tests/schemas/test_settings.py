import pytest

from jobs.runner import default_workers
from schemas.errors import UsageError
from schemas.home import find_home
from schemas.settings import load_settings


def test_variables_override_the_file(tmp_path):
    file = tmp_path / "medkg.yaml"
    file.write_bytes(b"\xef\xbb\xbflimits:\r\n  record_mb: 5\r\n  unpacked_mb: 6\r\nrun:\r\n")
    limits = load_settings(file, {"MEDKG__LIMITS__RECORD_MB": "7"}).limits
    assert (limits.record_mb, limits.unpacked_mb) == (7, 6)


@pytest.mark.parametrize(
    ("content", "variables", "named"),
    [
        ("limits: {record_mbb: 5}", {}, "record_mbb"),
        ("limits: {record_mb: 0}", {}, "record_mb"),
        ("limits: [", {}, "not valid YAML"),
        ("- a", {}, "must hold sections"),
        ("", {"MEDKG__RUN__WORKERS": "many"}, "MEDKG__RUN__WORKERS"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, content, variables, named):
    (tmp_path / "medkg.yaml").write_text(content)
    with pytest.raises(UsageError, match=named):
        load_settings(tmp_path / "medkg.yaml", variables)


def test_the_option_outranks_the_variable(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDKG_HOME", str(tmp_path / "a"))
    assert (find_home(None).folder.name, find_home(str(tmp_path / "b")).folder.name) == ("a", "b")


@pytest.mark.parametrize(("gigabytes", "workers"), [(1, 1), (8, 6), (64, 16)])
def test_default_workers_fit_in_memory(monkeypatch, gigabytes, workers):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.setattr("os.sysconf", {"SC_PHYS_PAGES": gigabytes * 250_000, "SC_PAGE_SIZE": 4_000}.get)
    assert default_workers() == workers
