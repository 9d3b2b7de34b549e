import gzip
import lzma
import zipfile

import pytest

from ontology.vocabularies.delimited import read_rows
from ontology.vocabularies.files import find_member, open_text
from ontology.vocabularies.markup import read_elements
from schemas.errors import BadInputError

TEXT = "".join(f"{number}\tMénière\n" for number in range(500))


def write(path, content):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("terms.txt", content)
            archive.writestr("__MACOSX/._terms.txt", b"")
    else:
        path.write_bytes({".gz": gzip.compress, ".xz": lzma.compress}.get(path.suffix, bytes)(content))
    return path


def read(path):
    with open_text(path) as text:
        return text.read()


@pytest.mark.parametrize("suffix", ["txt", "gz", "xz", "zip"])
def test_each_packing_gives_the_same_text(tmp_path, suffix):
    assert read(write(tmp_path / f"terms.{suffix}", TEXT.replace("\n", "\r\n").encode("utf-8-sig"))) == TEXT


@pytest.mark.parametrize("suffix", ["gz", "xz", "zip"])
def test_a_cut_archive_is_refused_by_name(tmp_path, suffix):
    path = write(tmp_path / f"terms.{suffix}", TEXT.encode())
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(BadInputError, match=f"terms.{suffix}: cut short"):
        read(path)


def test_another_encoding_is_refused(tmp_path):
    with pytest.raises(BadInputError, match=r"not UTF-8 text \(byte 0xE9\)"):
        read(write(tmp_path / "terms.txt", TEXT.encode("cp1252")))


def test_the_shallowest_member_of_a_release_is_taken(tmp_path):
    for name in ("a/deep/terms.txt", "b/TERMS.TXT.gz", "other-terms.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert find_member(tmp_path, r"terms\.txt", "terms") == tmp_path / "b/TERMS.TXT.gz"


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"id\tname\n1\tx\n", "wrong kind of file: it has no column code"), (b"Code\tname\n1\tx\n2", "row 3.* 1 of 2")],
)
def test_rows_are_checked_for_kind_and_wholeness(tmp_path, content, message):
    with pytest.raises(BadInputError, match=message):
        list(read_rows(write(tmp_path / "terms.txt", content), "terms", ["code"]))


def test_xml_entities_are_not_resolved(tmp_path):
    other = write(tmp_path / "other.txt", b"private")
    xml = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other.as_uri()}">]><a><b>x&e;</b></a>'
    assert [element.text for element in read_elements(write(tmp_path / "a.xml", xml.encode()), "XML", "b")] == ["x"]
