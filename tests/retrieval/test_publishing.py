import shutil

import pytest

from retrieval.access import owner_access
from retrieval.local import LocalSnapshot
from retrieval.request import SearchRequest
from retrieval.rows import Between
from retrieval.search import search
from schemas.errors import UsageError
from schemas.settings import Settings
from tests.records import citation, citations

ANIMALS = ["zebrafish", "otters", "herons", "lizards", "beetles"]
DELETION = "<DeleteCitation><PMID>{}</PMID></DeleteCitation>"
NOTICE = '<CommentsCorrectionsList><CommentsCorrections RefType="RetractionOf"><RefSource>J</RefSource><PMID>{}</PMID></CommentsCorrections></CommentsCorrectionsList>'


def papers(numbers):
    return citations(*(citation(number, f"We counted {ANIMALS[number % 5]} on day {number}.") for number in numbers))


def opened(med):
    return LocalSnapshot(med.home / "snapshot")


def found(snapshot, query):
    return search(snapshot, Settings(), SearchRequest(query, 100), owner_access(())).hits


def test_changes_reach_the_snapshot_without_a_rebuild_while_a_reader_goes_on(med, monkeypatch):
    monkeypatch.setattr("jobs.publish.indexes.APPROXIMATE_FROM", 40)
    monkeypatch.setattr("retrieval.retrievers.DEPTH", 15)
    med("run", med.write("all.xml", papers(range(1, 61))))
    before = opened(med)
    (base,) = before.manifest.layers
    files = {file: file.stat().st_mtime_ns for file in (med.home / "snapshot" / base.folder).iterdir()}
    assert "codes.faiss" in {file.name for file in files}

    changes = citation(5, "We weighed walruses.", revised="2024"), citation(99, "Narwhals.", extra=NOTICE.format(7))
    assert med("run", med.write("update.xml", citations(*changes, DELETION.format(10)))).code == 0
    after = opened(med)
    assert (after.manifest.layers[0], after.manifest.layers[1].chunks) == (base, 3)
    assert {file: file.stat().st_mtime_ns for file in files} == files
    assert (after.manifest.chunks, after.manifest.vectors, after.count("documents")) == (60, 60, 60)
    assert [found(after, word)[0].source_id for word in ("walruses", "narwhals")] == ["5", "99"]
    assert not [hit for hit in found(after, "zebrafish") if hit.source_id == "10" or "day 5." in hit.quote]
    assert [hit.source_id for hit in found(after, "herons") if hit.retracted] == ["7"]
    stamps = {row["source_id"]: row["updated_at"] for row in after.scan("documents")}
    assert sorted(key for key, stamp in stamps.items() if stamp > before.manifest.published_at) == ["5", "7", "99"]
    assert med("verify").code == 0

    shutil.rmtree(med.home / "snapshot")
    assert {"5", "10"} <= {hit.source_id for hit in found(before, "zebrafish") if "zebrafish" in hit.quote}


def test_layers_stay_few_and_show_what_a_rebuild_would(med):
    med.add("all.xml", papers(range(1, 101)))
    depths = []
    for night, update in enumerate(
        [papers(range(101, 111)), papers([111]), citations(DELETION.format(102)), papers([112, 113])]
    ):
        med.add(f"{night}.xml", update)
        depths.append(len(opened(med).layers))
    assert depths == [2, 3, 3, 2]
    layered = opened(med)
    shutil.rmtree(med.home / "snapshot")
    med("stage", "publish")
    for table in ("blocks", "mentions", "texts"):
        assert layered.rows(table) == opened(med).rows(table)
    assert {hit.doc_id for hit in found(layered, "herons")} == {hit.doc_id for hit in found(opened(med), "herons")}

    med.add("most.xml", citations(*map(DELETION.format, range(1, 50))))
    assert [layer.chunks for layer in opened(med).manifest.layers] == [63]
    med.add("rest.xml", citations(*map(DELETION.format, range(50, 114))))
    assert found(opened(med), "herons") == []
    assert len(list((med.home / "snapshot").glob("layer-*"))) == 2


def test_pages_cover_every_row_once_across_layers(med):
    med.add("all.xml", papers(range(1, 41)))
    med.add("update.xml", citations(citation(20, "Changed.", revised="2024"), citation(215)))
    snapshot, rows, cursor = opened(med), [], None
    assert len(snapshot.layers) == 2
    while cursor or not rows:
        page, cursor = snapshot.page("blocks", cursor, 3)
        rows += page
    assert rows == snapshot.rows("blocks") == sorted(rows, key=lambda row: (row["doc_id"], row["start_char"]))
    assert snapshot.count("blocks", start_char=Between(1, None), doc_id=["pubmed:20", "pubmed:3"]) == 2
    with pytest.raises(UsageError):
        snapshot.page("blocks", "-1:x", 3)


def test_a_span_is_read_across_the_parts_of_a_text(med):
    med.add("long.txt", "é😀 word " * 3000)
    snapshot = opened(med)
    ((doc_id, text),) = (row.values() for row in med.sql("SELECT doc_id, text FROM documents"))
    for start, end in [(0, None), (0, 0), (8190, 8195), (8192, 16384), (20000, None)]:
        assert snapshot.text(doc_id, start, end) == text[start:end]
