import gzip
import io
import json
import lzma
import os
import tarfile
import zipfile

import pytest

from tests.records import article, citation, citations, label, study

STUDY = json.dumps(study()).encode()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def take_in(med):
    return med(
        "run",
        "--json",
        *[f"--skip={stage}" for stage in ("chunk", "link", "extract", "embed", "publish")],
        med.folder / "input",
    )


def test_formats_are_known_by_content_wherever_they_lie(med):
    trial = [json.dumps(study(f"NCT9999900{n}")).encode() for n in range(9)]
    two_articles = f"<pmc-articleset>{article(pmcid='PMC2')}<!-- -->{article(pmcid='PMC3')}</pmc-articleset>"
    for name, content in {
        "a.xml": b"\xef\xbb\xbf" + trial[0],
        "page": b'{"studies": [%b, %b], "nextPageToken": "x"}' % (trial[1], trial[2]),
        "website.json": b"[%b]" % trial[3],
        "history.json": b'{"study": %b}' % trial[4],
        "bulk.zip": zipped({"NCT5.json": trial[5], "inner/deep.tgz": gzip.compress(tarred({"../x": trial[6]}))}),
        "lines.ndjson": trial[7] + b"\r\n\r\n" + trial[8],
        "sub/efetch.txt": citations(citation(1)) + citations(citation(2)),
        "sub/latin.xml.xz": lzma.compress(
            citations(citation(3, "Müller")).replace("?>", ' encoding="ISO-8859-1"?>').encode("latin-1")
        ),
        "one.nxml": article(pmcid="PMC1"),
        "set.dat": two_articles,
        "label": label(),
        "reply.json": {"meta": {}, "results": [{"set_id": "SET-2", "warnings": ["Careful."]}]},
        "corpus.jsonl": '{"_id": "d1", "text": "One."}\n{"id": 2, "text": "Two."}\n',
        "[odd] näme%20.TXT": "<5 mg is low.",
        "README.md": "# About",
        "index.tsv": "file\ttitle",
        "photo.jpg": b"\xff\xd8\xff\xe0",
        ".DS_Store": b"\x00",
    }.items():
        med.write(name, content)
    result = take_in(med)
    assert result.code == 0, result.err
    assert result.json()["inputs"]["kept"] == {
        "ctgov": 9,
        "pubmed": 3,
        "pmc": 3,
        "dailymed": 1,
        "openfda": 1,
        "text": 3,
    }
    assert result.json()["inputs"]["skipped"] == {"index or README": 2, "image": 1, "hidden file": 1}
    assert med.column("SELECT text FROM documents WHERE source_id = '3'") == ["Paper 3\n\nMüller"]


BAD = {
    "cut.json": (STUDY[:-20], "not valid JSON"),
    "cut.xml": (article("<p>Words</p>")[:-30], "not well-formed XML"),
    "cut.xml.gz": (gzip.compress(citations(citation()).encode())[:-20], "damaged archive"),
    "cut.zip": (zipped({"a.json": STUDY})[:-10], "damaged archive"),
    "empty.json": (b"", "empty"),
    "blank.txt": (b" \n", "empty"),
    "none.xml": (citations(), "no record"),
    "none.json": ('{"studies": []}', "no record"),
    "error.json": ('{"error": {"code": "NOT_FOUND"}}', "no record: the service replied"),
    "other.json": ('{"a": 1}', "unknown format"),
    "page.html": ("<html><body/></html>", "no prose"),
    "gone.json": ("<!DOCTYPE html><title>502 Bad Gateway</title><p>Please try again in a few minutes.", "error page"),
    "other.xml": ("<data><device/></data>", "unknown format"),
    "data.bin": (bytes(range(256)), "unknown format"),
    "letter.docx": (zipped({"[Content_Types].xml": "<a/>"}), "unknown format: an office document"),
    "windows.txt": ("5 µg".encode("cp1252"), "not UTF-8: line 1"),
    "wide.json": (STUDY.decode().encode("utf-16"), "not UTF-8: the file is UTF-16"),
    "no-id.json": ('{"protocolSection": {}}', "not a ClinicalTrials.gov v2 study"),
    "deep.json": ('{"a":' * 100_000, "too deep"),
    "deep.xml": (article("<sec>" * 5000 + "</sec>" * 5000), "too deep"),
    "nested.gz": (gzip.compress(gzip.compress(gzip.compress(gzip.compress(gzip.compress(STUDY))))), "too deep"),
}


def test_each_bad_file_is_a_dead_letter_with_its_cause_and_the_rest_are_stored(med):
    for name, (content, _) in BAD.items():
        med.write(name, content)
    med.write("good.json", STUDY)
    result = take_in(med)
    assert result.code == 1
    assert med.column("SELECT source_id FROM documents") == ["NCT99999001"]
    reasons = {os.path.split(row["origin"])[1]: row["reason"] for row in med.sql("SELECT * FROM dead_letters")}
    assert {name: reason[: len(BAD[name][1])] for name, reason in reasons.items()} == {
        name: cause for name, (_, cause) in BAD.items()
    }
    assert "cut.json: not valid JSON" in result.err
    kept = med.column("SELECT decode(content) FROM raw_records WHERE origin LIKE '%cut.json'")
    assert kept == [BAD["cut.json"][0].decode()]

    before = med.files()
    again = take_in(med)
    assert (again.code, again.json()["inputs"]["rejected"]) == (1, result.json()["inputs"]["rejected"])
    assert med.files() == before


def test_a_bad_record_spoils_no_other_in_its_file(med):
    med.write("set.xml", citations(citation(1), citation(2, "a < b"), citation(3), citation(4))[:-60])
    med.write("lines.jsonl", '{"_id": "broken\n{"_id": "a", "text": "A."}\n[1]\n{"_id": "b", "text": "B."}')
    med.write("cut.tar", tarred({"a.json": STUDY, "b.json": STUDY})[:1100])
    assert take_in(med).code == 1
    assert med.column("SELECT source_id FROM documents ORDER BY 1") == ["1", "3", "NCT99999001", "a", "b"]
    origins = [os.path.split(origin)[1] for origin in med.column("SELECT origin FROM dead_letters ORDER BY 1")]
    assert origins == ["cut.tar", "lines.jsonl#line 1", "lines.jsonl#line 3#record 1", "set.xml", "set.xml#record 2"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("big.txt", b"word " * 300_000),
        ("big.xml", citations(citation(abstract="word " * 300_000))),
        ("big.json", json.dumps(study(title="word " * 300_000))),
        ("bomb.gz", gzip.compress(b" " * 20_000_000)),
        ("bomb.zip", zipped({f"{n}.txt": b" " * 900_000 for n in range(30)})),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_input_past_a_limit_is_refused(med, monkeypatch, name, content):
    monkeypatch.setenv("MEDKG__LIMITS__RECORD_MB", "1")
    monkeypatch.setenv("MEDKG__LIMITS__UNPACKED_MB", "2")
    med.write(name, content)
    assert take_in(med).json()["inputs"]["rejected"] == {"too large": 1}


def test_a_readme_that_the_user_names_is_read(med):
    assert med.add("README.md", "# Notes").code == 0
    assert med.column("SELECT title FROM documents") == ["Notes"]


def test_text_files_of_one_name_are_two_documents(med):
    med.write("a/notes.txt", "Same words.")
    med.write("b/notes.txt", "Same words.")
    take_in(med)
    assert med.column("SELECT source_id FROM documents") == ["notes.txt", "notes.txt"]


def test_edited_text_wins_even_when_it_is_changed_back(med):
    for saved, words in enumerate(["First.", "Second.", "First."], 1):
        os.utime(med.write("notes.txt", words), (saved, saved))
        assert med("run", "--skip", "embed", med.folder / "input").code == 0
        assert med.column("SELECT text FROM chunks") == [words]
    assert med("verify").code == 0


def test_a_missing_path_is_a_usage_error(med):
    result = med("run", med.folder / "absent")
    assert (result.code, "absent" in result.err, med.home.exists()) == (2, True, False)


def test_a_home_inside_the_input_is_not_read(med):
    med.write("a.json", STUDY)
    for _ in range(2):
        assert med("run", "--skip", "embed", med.folder).code == 0


def test_text_saved_last_wins_in_any_order(med):
    files = [
        med.write(f"{saved}.jsonl", f'{{"_id": "a", "text": "{dose}"}}')
        for saved, dose in enumerate(["5 mg", "50 mg", "5 mg"])
    ]
    for saved in (0, 2, 1):
        os.utime(files[saved], (saved, saved))
        take_in_only = [f"--skip={stage}" for stage in ("chunk", "link", "extract", "embed", "publish")]
        med("run", *take_in_only, files[saved])
    assert med.column("SELECT text FROM documents") == ["5 mg"]
