"""What holds of any snapshot."""

import pytest

from retrieval.rows import Between
from schemas.errors import UsageError
from tests.records import citation, citations
from tests.retrieval.publishing import DELETION, found, opened, papers

NOTICE = '<CommentsCorrectionsList><CommentsCorrections RefType="RetractionOf"><RefSource>J</RefSource><PMID>{}</PMID></CommentsCorrections></CommentsCorrectionsList>'


def test_changes_reach_the_snapshot_without_a_rebuild_while_a_reader_goes_on(med):
    med("run", med.write("all.xml", papers(range(1, 61))))
    before = opened(med)

    changes = citation(5, "We weighed walruses.", revised="2024"), citation(99, "Narwhals.", extra=NOTICE.format(7))
    assert med("run", med.write("update.xml", citations(*changes, DELETION.format(10)))).code == 0
    after = opened(med)
    assert (after.manifest.chunks, after.manifest.vectors, after.count("documents")) == (60, 60, 60)
    assert [found(after, word)[0].source_id for word in ("walruses", "narwhals")] == ["5", "99"]
    assert not [hit for hit in found(after, "zebrafish") if hit.source_id == "10" or "day 5." in hit.quote]
    assert [hit.source_id for hit in found(after, "herons") if hit.retracted] == ["7"]
    stamps = {row["source_id"]: row["updated_at"] for row in after.scan("documents")}
    assert sorted(key for key, stamp in stamps.items() if stamp > before.manifest.published_at) == ["5", "7", "99"]
    assert med("verify").code == 0
    near = [hit for hit in found(before, "zebrafish") if min(hit.components["dense"], hit.components["bm25"]) > 0.5]
    assert {"5", "10"} <= {hit.source_id for hit in near if "zebrafish" in hit.quote}
    assert (before.count("documents"), before.rows("documents", source_id="99")) == (60, [])
    assert med("stage", "publish").out == "publish: nothing to do\n"


def test_pages_cover_every_row_once_across_publishes(med):
    med.add("all.xml", papers(range(1, 41)))
    med.add("update.xml", citations(citation(20, "Changed.", revised="2024"), citation(215)))
    snapshot, rows, cursor = opened(med), [], None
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
