"""Knowing a file's format by its content. Only plain text and Markdown, which have no mark, go by name."""

import codecs
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from jobs.ingest.inputs import Found, InputFile, NotARecordError, Record, check_size, text_revision
from jobs.ingest.json_records import split_json
from jobs.ingest.pdfs import pdf_in_file
from jobs.ingest.xml_records import has_record_root, split_xml
from schemas.errors import BadInputError
from schemas.ledger import Format
from schemas.settings import Limits

_HEAD = 1 << 16
_TEXT_FORMATS: dict[str, Format] = {".txt": "text", ".md": "markdown", ".markdown": "markdown"}
# README.md, index.tsv, LICENSE, oa_comm_xml.filelist.csv, pubmed26n0001.xml.gz.md5
_COMPANION = re.compile(r"(?i)(readme|index|licen[cs]e|manifest)(\.\w+)?|readme[-_.].*|.*\.(filelist\.\w+|md5|sha\d+)")
_IMAGE = (b"\xff\xd8\xff", b"\x89PNG", b"GIF8", b"II*\x00", b"MM\x00*")
_WIDE = re.compile(rb"\xff\xfe|(?:\x00\x00)?\xfe\xff|\x00?(?:[\t-~]\x00){4}")  # programs may leave out the mark
_JSON_START = re.compile(rb'\{\s*["}]|\[\s*[{\]]|[{\[]\s*$')
_HTML_START = re.compile(rb"(?is)(?:\s++|<\?xml[^>]*+>|<!--.*?-->)*+<(?:!doctype\s++html|html|head|body)[\s>]")
_PAGE_ASSETS = (".css", ".js", ".js.download", ".svg", ".ico", ".webp", ".woff", ".woff2")
_RECORD_KEY = re.compile(rb'"(protocolSection|set_id|safetyreportid|gudid|company_name|gradeVer)"\s*:|^\{.*"_?id"\s*:')


def split_file(file: InputFile, limits: Limits) -> Iterator[Found]:
    head = file.stream.read(_HEAD)
    file.stream.seek(len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0)
    head = head.removeprefix(codecs.BOM_UTF8).lstrip()
    is_xml, is_json = head.startswith(b"<"), _JSON_START.match(head)
    holds_records = has_record_root(head) if is_xml else is_json and _RECORD_KEY.search(head)
    text_format = _TEXT_FORMATS.get(PurePosixPath(file.name).suffix.lower())

    if head.startswith(b"%PDF-"):
        yield pdf_in_file(file, limits)
        return
    if _is_page(file, head):
        check_size(file.size, limits.record_mb, "record_mb")
        yield Record("guideline_page", file.origin, file.stream.read(), text_revision(file))
        return
    if not holds_records and file.name.lower().endswith(_PAGE_ASSETS):
        raise NotARecordError("style, script or picture of a saved page: give the page itself")
    if not holds_records and not file.named and _COMPANION.fullmatch(file.name):
        raise NotARecordError("index or README")
    _refuse_non_text(head)
    if text_format and not holds_records:
        check_size(file.size, limits.record_mb, "record_mb")
        yield Record(text_format, file.origin, file.stream.read(), text_revision(file), place=file.origin)
    elif is_xml:
        yield from split_xml(file, head, limits)
    elif is_json or file.name.lower().endswith((".json", ".jsonl", ".ndjson")):
        yield from split_json(file, limits)
    elif head.startswith((b"openapi:", b"swagger:")):
        raise NotARecordError("API description: it describes a service and holds no record")
    else:
        check_size(file.size, limits.record_mb, "record_mb")
        raise BadInputError("unknown format: not XML, JSON, an archive, or a file named .txt or .md")


def _is_page(file: InputFile, head: bytes) -> bool:
    """A page is often saved as index.html, and so is a server's list of files. A fragment is known by its name."""
    is_fragment = head.startswith(b"<") and file.name.lower().endswith((".html", ".htm")) and not has_record_root(head)
    return bool(_HTML_START.match(head) or is_fragment) and b"<title>Index of /" not in head and not _WIDE.match(head)


def _refuse_non_text(head: bytes) -> None:
    if not head:
        raise BadInputError("empty: the file holds nothing")
    if _WIDE.match(head):
        raise BadInputError("not UTF-8: the file is UTF-16 or UTF-32; save it as UTF-8")
    if head.startswith(b"{\\rtf"):
        raise BadInputError("unknown format: rich text (RTF); save it as plain text")
    if head.startswith(_IMAGE):
        raise NotARecordError("image: medkg reads no images")
