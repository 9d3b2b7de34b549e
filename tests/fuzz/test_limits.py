"""Input past each stated limit is refused in a process that has little time and memory."""

import gzip
import io
import json
import multiprocessing
import re
import resource
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from jobs.ingest.files import read_paths
from ontology.vocabularies import metering, read_vocabulary
from retrieval.request import MAX_QUERY_CHARACTERS
from schemas import limits
from schemas.documents import Block, Document
from schemas.errors import MedkgError
from schemas.settings import MEGABYTE, Limits, parse_settings
from tests.conftest import ROOT
from tests.fuzz.places import paper
from tests.fuzz.reading import read_whole
from tests.records import adverse_events, article, label, study

_CPU_SECONDS, _MEGABYTES = 10, 400


def capped(work):
    """What `work` returns, or its refusal. It runs in a child that may take so much more than this process has."""
    if sys.platform != "linux":
        pytest.skip("only Linux enforces a cap on memory")
    answer, answering = multiprocessing.Pipe(duplex=False)

    def child():
        held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (held + _MEGABYTES * MEGABYTE,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (_CPU_SECONDS,) * 2)
        try:
            answering.send(work())
        except MedkgError as error:
            answering.send(str(error))

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    assert process.exitcode == 0
    return answer.recv()


def _gigabyte(opening=b"", filler=b"\0"):
    """Members of a gzip file follow one another, so this costs one megabyte's packing."""
    return gzip.compress(opening) + gzip.compress(filler * (MEGABYTE // len(filler))) * 1024


def _tar_claiming(kind):
    entry = tarfile.TarInfo("a")
    entry.type, entry.size = kind, 1 << 30
    return _gigabyte(entry.tobuf(tarfile.GNU_FORMAT))


def _zip_of(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _zip_that_lies():
    """It claims 50 MB, and its bzip2 blocks hold 900."""
    block = bytes.fromhex("3141592653590e09e2df015f8e4000c0000008200030804d4642a025a90a8097")  # 45 MB of zeros
    packed = b"BZh9" + block * 20
    stored = zipfile.ZipFile(buffer := io.BytesIO(), "w")
    stored.writestr("a.txt", packed)
    stored.filelist[0].compress_type, stored.filelist[0].file_size = zipfile.ZIP_BZIP2, 5 * MEGABYTE
    stored.close()
    return buffer.getvalue()


def _table(rows):
    return paper(grid=f"<table>{rows}</table>")[1]


def _one_group_an_event():
    events = adverse_events(["A"], [("Nausea", (1, 2))] * 20_000)
    for number, event in enumerate(events["seriousEvents"]):
        event["stats"] = [{"groupId": str(number), "numAffected": 1}]
    return json.dumps(study(events=events))


_LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
_WIDE_ROW = "<tr>" + "<td>1</td>" * 900 + "</tr>"
_SPANNED_ROW = '<tr><td colspan="900">1</td></tr>'
FILES = {
    "bomb.gz": (_gigabyte, "too large: unpacks"),
    "long-name.tgz": (lambda: _tar_claiming(tarfile.GNUTYPE_LONGNAME), "too large: unpacks"),
    "extended-header.tgz": (lambda: _tar_claiming(tarfile.XHDTYPE), "too large: unpacks"),
    "unread-member.tgz": (lambda: _tar_claiming(b"Q"), "too large: unpacks"),
    "bzip2.zip": (_zip_that_lies, "damaged archive"),
    "prologue.xml": (lambda: f"<!--{'x' * 60_000}--><PubmedArticleSet>{'<a/>' * 10**6}", "too large: unpacks"),
    "bad-lines.jsonl": (lambda: "{}\n" * 5_000_000, "unknown format: 10,000 records in a row"),
    "tiny-items.json": (lambda: "[" + "{}," * 15_000_000 + "{}]", "too large: over 2,000,000 values"),
    "values.json": (lambda: '{"set_id": "a", "b": [' + "[[[[[]]]]]," * 1_500_000 + "0]}", "too large: the record has"),
    "deep.json": (lambda: '{"set_id": "a", "b": ' + "[" * 100 + "]" * 100 + "}", "too deep"),
    "deeper.json": (lambda: '{"a":' * 10**6, "too deep"),
    "long-id.json": (lambda: json.dumps({"_id": "a" * 2049, "text": "A."}), "too large: the record's id"),
    "deep.xml": (lambda: article("<sec>" * 199 + "</sec>" * 199), "too deep"),
    "deeper.xml": (lambda: article("<sec>" * 10**6), "too deep"),
    "deep.html": (lambda: "<html><body>" + "<div>" * 10**5, "too deep"),
    "deep.md": (lambda: "".join(f"{'  ' * depth}- {depth} mg\n" for depth in range(30)), "too deep"),
    "tags.xml": (lambda: article("<p/>" * 10**7), "too large: the record has over 2,000,000 tags"),
    "tags.html": (lambda: "<html>" + "<br>" * 10**7, "too large: the record has over 2,000,000 tags"),
    "siblings.xml": (lambda: article("<p>A</p>" * 200_000), "too large: one element"),
    "long-text.xml": (lambda: article(f"<p>{'word ' * 2_100_000}</p>"), "too large: a text"),
    "laughs.xml": (
        lambda: article('<p id="&e9;">&e9;</p>', prologue=f'<!DOCTYPE article [<!ENTITY e0 "ha">{_LAUGHS}]>'),
        "too large",
    ),
    "span.xml": (lambda: _table('<tr><td colspan="999999999">1</td></tr>'), "too large: a table spans"),
    "columns.xml": (lambda: _table("<tr>" + "<td>1</td>" * 1001 + "</tr>"), "too large: a table spans"),
    "ragged.xml": (lambda: _table(_WIDE_ROW + "<tr><td>1</td></tr>" * 19_000), "too large: the rows times"),
    "tables.xml": (lambda: label(f"<table>{_SPANNED_ROW * 300}</table>" * 99), "too large: the rows"),
    "groups.json": (_one_group_an_event, "too large: a table spans"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit_is_refused_quickly(name):
    make, cause = FILES[name]
    content = make()
    refusal = capped(lambda: read_whole(name, content, None, unpacked_mb=8, unpack_ratio=2)[-1])
    assert refusal.startswith(cause), refusal


def test_a_file_past_the_size_of_a_record_is_not_read(med):
    with (file := med.write("huge.txt", "Words")).open("r+b") as stream:
        stream.truncate(20 << 30)

    (found,) = capped(lambda: list(read_paths([file], Limits(), med.home)))
    assert found.reason.startswith("too large: over the limit of 64 MB")


@pytest.mark.parametrize("tag", ["sec", "sup", "sub", "list", "boxed-text", "p", "mml:msqrt", "fn"])
def test_markup_at_the_limit_of_depth_is_read(catalog, tag):
    depth = limits.MARKUP_DEPTH - 5
    nested = f"<{tag}>" * depth + "<p>deep</p>" + f"</{tag}>" * depth
    (rows,) = read_whole(
        "a.xml", article(f"<p>A <mml:math>{nested}</mml:math></p>" if "mml" in tag else f"<p>A {nested}</p>"), catalog
    )
    assert "deep" in rows[Document][0].text


def test_brackets_within_strings_are_no_depth(catalog):
    text = '[{\\"' * 300 + "\\"
    (rows,) = read_whole(
        "a.json", json.dumps({"_id": "a", "text": text, "b": json.loads("[" * 99 + "]" * 99)}), catalog
    )
    assert rows[Document][0].text == text


def test_an_endless_heading_is_kept_in_the_text_and_cut_in_the_paths(catalog):
    heading = "word " * 2000 + "end"
    (rows,) = read_whole("a.md", f"# {heading}\n\nText.", catalog)
    assert rows[Document][0].text == f"{heading}\n\nText."
    assert {len(name) for name in (rows[Document][0].title, *(block.path for block in rows[Block]))} == {2000}


def _far_cell():
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    cells = '<row r="1"><c r="A1"><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
    return _zip_of(
        {"xl/worksheets/sheet1.xml": f'<worksheet xmlns="{main}"><sheetData>{cells}</sheetData></worksheet>'}
    )


@pytest.mark.parametrize(
    ("kind", "name", "make", "cause"),
    [
        ("table", "line.csv.gz", lambda: _gigabyte(filler=b"a"), "a line has over"),
        ("obo", "graph.json.gz", lambda: _gigabyte(b"{", b" "), "it unpacks to over"),
        ("table", "far.xlsx", _far_cell, "with cell XFD1048576"),
    ],
)
def test_a_vocabulary_past_a_limit_is_refused_quickly(med, monkeypatch, kind, name, make, cause):
    monkeypatch.setattr(metering, "VOCABULARY_UNPACKED_MB", 8)
    monkeypatch.setattr(metering, "VOCABULARY_UNPACK_RATIO", 2)
    file = med.write(name, make())
    assert f"too large: {cause}" in capped(lambda: list(read_vocabulary(kind, file, ())))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
            "aliases written out",
        ),
        ("a: &a [*a]", "nest it over 50 deep"),
        ("a: " + "[" * 100_000, "nested over 50 deep"),
        ("# " + "a" * 2_000_000, "over the limit of 1,024 kB"),
    ],
    ids=["aliases", "loop", "depth", "size"],
)
def test_yaml_past_a_limit_is_refused_quickly(content, cause):
    assert cause in capped(lambda: parse_settings(content.encode(), "medkg.yaml", {}))


@pytest.mark.parametrize(
    "command",
    [["search"], ["ask"], ["brief", "--out", "unwritten"], ["ingest", "topic"], ["ingest", "pubmed", "--query"]],
)
def test_a_long_query_is_refused_at_the_command_line(demo, command):
    result = demo(*command, "aspirin " * 7000)
    assert (result.code, "characters, and the limit is" in result.err) == (2, True), result.err


def test_every_limit_is_in_the_docs():
    stated = set(re.findall(r"\d[\d,]*\d", (ROOT / "docs" / "inputs.md").read_text()))
    values = [value for name, value in vars(limits).items() if name.isupper()]
    assert {f"{value:,}" for value in (*values, MAX_QUERY_CHARACTERS)} <= stated
