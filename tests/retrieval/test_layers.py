"""What only the local snapshot does."""

import shutil

from jobs.publish.coverage import count_coverage
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from tests.records import citation, citations
from tests.retrieval.publishing import DELETION, found, opened, papers


def test_a_change_adds_a_layer_and_a_reader_outlives_the_files(med, monkeypatch):
    monkeypatch.setattr("jobs.publish.indexes.APPROXIMATE_FROM", 40)
    monkeypatch.setattr("retrieval.search.retrievers.DEPTH", 15)
    med("run", med.write("all.xml", papers(range(1, 61))))
    before = opened(med)
    (base,) = before.manifest.layers
    # The next generation shares the word indexes' files too.
    parts = (med.home / "snapshot" / part for part in (base.folder, before.manifest.generation))
    files = {file: file.stat().st_mtime_ns for part in parts for file in part.rglob("*.*") if file.suffix != ".lock"}
    assert "codes.faiss" in {file.name for file in files}

    med("run", med.write("update.xml", citations(citation(5, "We weighed walruses.", revised="2024"))))
    after = opened(med)
    assert (after.manifest.layers[0], after.manifest.layers[1].chunks) == (base, 1)
    assert {file: file.stat().st_mtime_ns for file in files} == files
    assert not [hit for hit in found(after, "zebrafish") if "day 5." in hit.quote]

    shutil.rmtree(med.home / "snapshot")
    assert "5" in {hit.source_id for hit in found(before, "zebrafish") if "zebrafish" in hit.quote}


def test_layers_stay_few_and_show_what_a_rebuild_would(med, monkeypatch):
    med.add("all.xml", papers(range(1, 101)))
    depths = []
    for night, update in enumerate(
        [papers(range(101, 111)), papers([111]), citations(DELETION.format(102)), papers([112, 113])]
    ):
        med.add(f"{night}.xml", update)
        depths.append(len(opened(med).layers))
    assert depths == [2, 3, 3, 2]
    layered = opened(med)
    with monkeypatch.context() as patch:  # as a large layer is made
        patch.setattr("jobs.publish.layer._WORTH_A_PROCESS", 1)
        patch.setenv("MEDKG__RUN__WORKERS", "2")
        assert med("stage", "publish", "--rebuild").code == 0
    assert len(opened(med).layers) == 1
    for table in ("blocks", "mentions", "texts", "abbreviations", "fhir_entries"):
        assert layered.rows(table) == opened(med).rows(table)
    assert {hit.doc_id for hit in found(layered, "herons")} == {hit.doc_id for hit in found(opened(med), "herons")}

    med.add("most.xml", citations(*map(DELETION.format, range(1, 50))))
    assert [layer.chunks for layer in opened(med).manifest.layers] == [63]
    med.add("rest.xml", citations(*map(DELETION.format, range(50, 114))))
    assert found(opened(med), "herons") == []
    assert len(list((med.home / "snapshot").glob("layer-*"))) == 2


def test_facts_are_counted_over_the_layers_without_the_hidden_documents(med):
    finding = "Aspirin reduced stroke (HR 0.7, 95% CI 0.5 to 0.9)."
    med.add("all.xml", citations(*(citation(number, finding) for number in range(1, 11))))
    med.add("update.xml", citations(citation(5, f"{finding} {finding.replace('0.7', '0.8')}", revised="2024")))
    manifest = opened(med).manifest
    assert (len(manifest.layers), manifest.coverage.facts["effects"]["all"]) == (2, 11)
    assert manifest.coverage == count_coverage(Views(Lakehouse(str(med.home / "lakehouse"))))
