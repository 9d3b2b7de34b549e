"""Files as editors, spreadsheets and Windows save them give the clean result, or a message that names the cause."""

import json

import pytest

from jobs.fetch.id_lists import ids_in_file
from ontology.vocabularies import read_vocabulary
from schemas.documents import Document
from schemas.errors import MedkgError
from schemas.home import Home
from schemas.settings import parse_settings
from tests.fuzz.reading import read_whole
from tests.records import citation, citations, label, study

WORDS = "Give 5 µg to adults – once a day, with food."
RECORDS = {
    "a.xml": citations(citation(abstract=WORDS)),
    "label.xml": label(f"<paragraph>{WORDS}</paragraph>"),
    "a.json": json.dumps(study(title=WORDS), indent=1, ensure_ascii=False),
    "a.jsonl": f'{{"_id": 1, "text": "{WORDS}"}}\n{{"_id": 2, "text": "{WORDS}"}}\n',
    "a.txt": f"{WORDS}\n",
    "a.md": f"# Title\n\n{WORDS}\n",
    "a.html": f"<!DOCTYPE html>\n<title>Title</title>\n<p>{WORDS}</p>\n",
}


@pytest.mark.parametrize("name", RECORDS)
def test_records(catalog, name):
    def read(content, name=name):
        return [
            each if isinstance(each, str) else each[Document][0].text for each in read_whole(name, content, catalog)
        ]

    text = RECORDS[name]
    clean = read(text)
    assert WORDS in clean[0]
    assert (
        read(text.replace("\n", "\r\n").encode("utf-8-sig"))
        == read(f"\n\n{text}\n \n", f"#1 [ü] {name.upper()}")
        == clean
    )
    for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32"):
        assert read(text.encode(encoding)) == ["not UTF-8: the file is UTF-16 or UTF-32; save it as UTF-8"]
    windows = read(text.encode("cp1252"))
    assert windows == clean if name == "a.html" else windows[0].startswith("not UTF-8")


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.json", '{\n"set_id": "a",\n}', "trailing comma in object on line 3"),
        ("a.json", '{\n"set_id": NaN}', "on line 2, near '{\\n\"set_id\": NaN}'"),
        ("a.json", json.dumps(study(updated="6/1/2026")), "'6/1/2026', is not written as 2026-01-31"),
        ("a.txt", r"{\rtf1\ansi Give 5 mg.}", "rich text"),
    ],
)
def test_a_record_that_was_edited_by_hand(catalog, name, content, said):
    (refusal,) = read_whole(name, content, catalog)
    assert said in refusal


@pytest.mark.parametrize(
    ("kind", "rows", "term"),
    [
        ("atc", [["atc_code", "atc_name"], ["A", "Me\u0301tabolisme\xa0A"]], ("ATC:A", "drug_class", "Métabolisme A")),
        (
            "loinc",
            [["LOINC_NUM", "LONG_COMMON_NAME", "CLASSTYPE"], ["1-8", "Test", "1.0"]],
            ("LOINC:1-8", "lab", "Test"),
        ),
        (
            "ctcae",
            [["MedDRA Code", "MedDRA SOC", "CTCAE Term"], ["10002272.0", "Blood", "Anemia"]],
            ("CTCAE:10002272", "adverse_event", "Anemia"),
        ),
    ],
)
@pytest.mark.parametrize("separator", ",;\t")
def test_a_vocabulary_saved_by_a_spreadsheet(med, kind, rows, term, separator):
    lines = ["Exported today", "", *(separator.join(row) for row in [rows[0], [""] * 3, rows[1]]), "  "]
    first, *_ = read_vocabulary(kind, med.write("saved.csv", "\r\n".join(lines).encode("utf-8-sig")), [kind])
    assert (first.code, first.family, first.label) == term


@pytest.mark.parametrize(
    ("kind", "content", "said"),
    [
        ("table", "code\tfamily\tlabel\n".encode("utf-16"), "but UTF-16"),
        ("sssom", "subject_id;predicate_id;object_id\n", r"read as \['subject_id;predicate_id;"),
        (
            "medic",
            "# DiseaseName\tDiseaseID\tAltDiseaseIDs\tParentIDs\tSynonyms\nTotal\t\t\t\t\n",
            "'Total' has no code",
        ),
    ],
)
def test_a_vocabulary_that_cannot_be_read(med, kind, content, said):
    with pytest.raises(MedkgError, match=said):
        list(read_vocabulary(kind, med.write("saved.txt", content), ()))


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff31535829\r\n\r\n# later\r\n 32865377 \r\n",
        "31535829, 32865377",
        '"31535829";\n"32865377";\n',
        'Search: heart failure\n\nRank;Title;pmid\n1;"A; B";31535829.0\n2;None;\n3;C;32865377\n',
    ],
)
def test_a_list_of_ids(med, content):
    assert ids_in_file(Home(med.home), "pubmed", med.write("ids.csv", content)) == ["31535829", "32865377"]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("1,31535829\n2,32865377\n", "line 1: give one id a line, or head the column of ids PMID"),
        ("31535829\n3.29E+07\n", "line 2: '3.29E+07' is no id of pubmed"),
        ("31535829".encode("utf-16"), "but UTF-16"),
        ("PMID\n", "holds no id"),
    ],
)
def test_a_list_of_ids_that_is_not_clear(med, content, said):
    result = med("ingest", "pubmed", "--list", med.write("ids.csv", content))
    assert (result.code, said in result.err) == (2, True), result.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_saved_on_windows(encoding):
    assert parse_settings("limits:\r\n  record_mb: 7\r\n".encode(encoding), "s", {}).limits.record_mb == 7


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"service:\n  a: 1\nlimits:\nservice:\n  b: 2\n", "line 4: `service` is also on line 1"),
        (b"limits:\n\trecord_mb: 7\n", "line 2: .* indent with spaces"),
        ("limits:\n  record_mb:\xa07\n".encode(), "line 2: it has a no-break space"),
        (b'encoder:\n  model: "C:\\Users\\models"\n', "single quotes"),
        ("# größe\n".encode("cp1252"), "not UTF-8"),
        (b"limits: 2026-13-45", "month must be"),
    ],
)
def test_settings_that_cannot_be_read(content, said):
    with pytest.raises(MedkgError, match=said):
        parse_settings(content, "medkg.yaml", {})
