"""Homes that earlier releases stored, and the migration of one whose format has been replaced."""

import json
import tarfile

import pytest

from lakehouse import formats, migrations
from schemas.documents import Document
from tests.conftest import ROOT
from tests.custody.conftest import catalog_cache, small_catalog  # noqa: F401

RELEASED = sorted((ROOT / "tests" / "released").glob("home-*.tar.xz"))


def unpack(archive, med):
    with tarfile.open(archive) as packed:
        packed.extractall(med.folder, filter="data")
    return json.loads((med.folder / "expected.json").read_text())


def rows_of(med, view, like):
    """In the columns that the release had."""
    columns = ", ".join(f'"{name}"' for name in like[0]) if like else "*"
    return sorted(med.sql(f"SELECT {columns} FROM {view}"), key=str)


@pytest.mark.parametrize("archive", RELEASED, ids=lambda archive: archive.name)
def test_a_released_home_opens_whole(med, archive):
    expected = unpack(archive, med)
    views = expected["views"]
    assert [view for view, rows in views.items() if rows_of(med, view, rows) != sorted(rows, key=str)] == []
    assert med("status").code == 0
    assert (verified := med("verify", "--only", "lakehouse")).code == 0, verified.out
    for query, doc_id in expected["first_hits"].items():
        assert doc_id in [hit["doc_id"] for hit in med("search", query, "--json").json()["hits"]]

    # This release's stages may read the records otherwise, but lose none.
    assert (run := med("run", "--skip", "embed")).code == 0, run.err
    assert (verified := med("verify")).code == 0, verified.out
    for view, column in (("documents", "version_id"), ("raw_records", "content"), ("effects", "value")):
        assert set(med.column(f"SELECT {column} FROM {view}")) >= {row[column] for row in views[view]}
    assert med.column("SELECT origin FROM dead_letters") == ["more/cut.json"]
    assert med.column("SELECT count(*) FROM concepts WHERE list_contains(codes, 'LOCAL:1')") == [1]


def test_every_earlier_format_has_its_step():
    assert RELEASED
    assert sorted(migrations.STEPS) == list(range(1, formats.FORMAT_VERSION))


def test_a_migration_that_is_cut_short_resumes_and_keeps_the_earlier_release_out(med, monkeypatch):
    unpack(RELEASED[0], med)
    titles, calls, version = med.column("SELECT title FROM documents ORDER BY doc_id"), [], formats.FORMAT_VERSION

    def capitals(lake):
        calls.append("capitals")
        lake.open(Document).update({"title": "upper(title)"})

    def marks(lake):
        calls.append("marks")
        lake.open(Document).update({"title": "title || '!'"}, predicate="title NOT LIKE '%!'")
        if calls.count("marks") == 1:
            raise KeyboardInterrupt

    def later_release(*command):
        with monkeypatch.context() as patch:
            patch.setattr(formats, "FORMAT_VERSION", version + 2)
            patch.setattr(migrations, "STEPS", migrations.STEPS | {version: capitals, version + 1: marks})
            return med(*command)

    assert later_release("status").code == 130
    refused = med("sql", "SELECT title FROM documents")
    assert (refused.code, refused.out, "upgrade medkg" in refused.err) == (1, "", True)
    for _ in range(2):
        rows = later_release("sql", "SELECT title FROM documents ORDER BY doc_id", "--format", "json").json()
        assert [row["title"] for row in rows] == [title and f"{title.upper()}!" for title in titles]
    assert calls == ["capitals", "marks", "marks"]


@pytest.mark.parametrize("content", ["", "[]", '{"format_version": "one"}'])
def test_a_damaged_format_file_is_refused(med, content):
    (med.home / "lakehouse").mkdir(parents=True)
    (med.home / "lakehouse" / "format.json").write_text(content)
    assert "format.json is damaged" in med("run").err
