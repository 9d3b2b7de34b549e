"""Cutting XML into records.

A set is cut as bytes, not parsed: memory stays flat, each record is parsed once, later and in parallel, and one
malformed record spoils no other. Each record is wrapped in its set's own prologue and root, which carry the
encoding, the DOCTYPE and the namespaces.
"""

import re
from collections.abc import Iterator

from extraction.xml_parser import parse_xml
from jobs.ingest.inputs import Found, InputFile, Record, check_size
from schemas.errors import BadInputError
from schemas.ledger import Format
from schemas.settings import MEGABYTE, Limits

_SETS: dict[bytes, Format] = {
    b"PubmedArticleSet": "pubmed",
    b"PubmedBookArticleSet": "pubmed",
    b"MedlineCitationSet": "pubmed",
    b"pmc-articleset": "jats",
    b"gudid": "gudid",
    b"data": "gudid",
}
_SINGLES: dict[bytes, Format] = {
    b"PubmedArticle": "pubmed",
    b"PubmedBookArticle": "pubmed",
    b"MedlineCitation": "pubmed",
    b"article": "jats",
    b"document": "spl",
    b"device": "gudid",
    b"Version": "guideline_summary",
}
# These roots have names that any XML might use, so the head of the file must also hold a mark of the format.
_MARKS = {b"data": b"fda.gov/cdrh/gudid", b"device": b"fda.gov/cdrh/gudid", b"Version": b"<FieldValue"}
# White space, <?xml …?>, <!-- … --> and <!DOCTYPE … [ … ]>, then a start or end tag.
_BETWEEN_TAGS = rb"(?:\s++|\xef\xbb\xbf|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[.*?\]\s*+)?>)*+"
_NEXT_TAG = re.compile(_BETWEEN_TAGS + rb"(?P<tag><(?P<closes>/?)(?P<name>[\w:.-]++)[^<>]*+>)", re.DOTALL)
_NOTHING = re.compile(_BETWEEN_TAGS, re.DOTALL)
_DELETED_PMID = re.compile(rb"<PMID\b[^<]*+</PMID\s*>")
_DELETIONS = (b"DeleteCitation", b"DeleteDocument")


def has_record_root(head: bytes) -> bool:
    return _record_root(head) is not None


def _record_root(head: bytes) -> re.Match[bytes] | None:
    root = _NEXT_TAG.match(head)
    return root if root and root["name"] in _SETS | _SINGLES and _MARKS.get(root["name"], b"") in head else None


def split_xml(file: InputFile, head: bytes, limits: Limits) -> Iterator[Found]:
    root = _record_root(head)
    if root and root["name"] in _SETS:
        yield from _split_set(file, root, limits)
        return
    check_size(file.size, limits.record_mb, "record_mb")
    content = file.stream.read().lstrip()
    if root is None:
        raise BadInputError(
            f"unknown format: XML whose root is <{parse_xml(content).tag!s}>, "
            "not PubMed, JATS, SPL, GUDID or a guideline summary"
        )
    yield Record(_SINGLES[root["name"]], file.origin, content)


def _split_set(file: InputFile, root: re.Match[bytes], limits: Limits) -> Iterator[Record]:
    opening, closing = root[0], b"</%b>" % root["name"]
    number = 0
    for name, element in _children(file, root["name"], limits):
        parts = [] if name == b"header" else [element]  # a GUDID release opens with its own description
        if name in _DELETIONS:
            parts = [b"<DeleteCitation>%b</DeleteCitation>" % pmid for pmid in _DELETED_PMID.findall(element)]
        for part in parts:
            number += 1
            yield Record(
                _SETS[root["name"]],
                f"{file.origin}#record {number}",
                b"".join((opening, part, closing)),
                place=file.name if name in _DELETIONS else None,
            )
    if not number:
        raise BadInputError(f"no record: the <{root['name'].decode()}> is empty")


def _children(file: InputFile, root: bytes, limits: Limits) -> Iterator[tuple[bytes, bytes]]:
    """Replies that were appended to one file are read one after another."""
    buffer, position, inside = b"", 0, False
    while True:
        tag = _NEXT_TAG.match(buffer, position)
        if tag and tag["name"] == root:
            position, inside = tag.end(), not tag["closes"] and not tag[0].endswith(b"/>")
        elif tag and (end := _element_end(buffer, tag)):
            position = end
            check_size(end - tag.start("tag"), limits.record_mb, "record_mb")
            yield tag["name"], buffer[tag.start("tag") : end]
        elif more := file.stream.read(max(MEGABYTE, len(buffer) - position)):
            check_size(len(buffer) - position, limits.record_mb, "record_mb")
            buffer, position = buffer[position:] + more, 0
        elif inside or not _NOTHING.fullmatch(buffer, position):
            raise BadInputError(
                f"not well-formed XML: <{root.decode()}> breaks off at byte {file.size - len(buffer) + position:,}, "
                "and only the records before that were read; the file may be cut short"
            )
        else:
            return


def _element_end(buffer: bytes, tag: re.Match[bytes]) -> int | None:
    if tag[0].endswith(b"/>"):
        return tag.end()
    end = re.compile(rb"</%b\s*>" % re.escape(tag["name"])).search(buffer, tag.end())
    return end.end() if end else None
