"""Guideline pages and PDFs, by their addresses."""

import re
import time
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote, urlsplit

import httpx

from jobs.fetch.entries import Entry, content_digest
from jobs.fetch.errors import SourceError, TransientError
from jobs.fetch.http.addresses import shown
from jobs.fetch.http.client import Call
from jobs.fetch.http.replies import Reply
from jobs.fetch.services.payloads import found_in
from jobs.fetch.services.rest import RestService
from jobs.fetch.sources import Source
from jobs.ingest.inputs import Record, check_size, revision_at
from jobs.ingest.pdfs import MARK_WITHIN, is_pdf
from schemas.bucket import SCHEME, Bucket
from schemas.errors import BadInputError, MedkgError, UsageError
from schemas.identity import digest

HIDDEN = "#private-"
# Keys may be allowed only under a prefix, so the folder is as much of the address as a `Bucket` takes.
_OBJECT = re.compile(r"(?P<folder>s3://[a-z0-9][a-z0-9.-]{1,61}[a-z0-9](?:/[\w-][\w.-]*)*)/(?P<name>.*[^/])", re.ASCII)


class WebDocuments(RestService):
    """An id is an address, or else a key that `links` gives an address for."""

    def __init__(self, source: Source, links: Mapping[str, str] = {}, named: bool = True) -> None:
        """`named` says that the user gave the addresses, which may then be private ones."""
        super().__init__(source)
        self._links, self._named = dict(links), named
        self.refusals: dict[str, str] = {}

    def normal_id(self, text: str) -> str:
        if text in self._links:
            return text
        url = web_address(text).copy_with(fragment=None)
        # What is hidden may be all that tells two pages apart.
        address = shown(url) if shown(url) == str(url) else f"{shown(url)}{HIDDEN}{digest(url)[:8]}"
        self._links[address] = text.strip()
        return address

    def fetch(self, entries: list[Entry]) -> list[Entry]:
        return [
            entry.settled("left_out", self.refusals[entry.id]) if entry.id in self.refusals else self._document(entry)
            for entry in entries
        ]

    def _document(self, entry: Entry) -> Entry:
        try:
            url = web_address(self._links.get(entry.id, entry.id))
        except UsageError as error:
            raise SourceError(str(error)) from None
        entry.version = shown(url)

        def read(reply: Reply) -> Entry:
            if reply.status == 304:
                return entry.settled("unchanged")
            content = reply.body.read()
            if is_pdf(content):
                if b"%%EOF" not in content.rstrip(b"\0 \r\n")[-MARK_WITHIN:]:
                    raise TransientError("the PDF is cut short")
                entry.payload = [_pdf_record(shown(url), content, entry.id)]
            elif self.source.name == "pdf":
                raise SourceError("the reply is not a PDF; it may be a page that leads to one")
            elif not reply.is_delimited and b"</html" not in content.lower():
                raise TransientError("the page is cut short")
            else:
                reply.body.seek(0)
                entry.payload = [
                    each._replace(format="fetched_page", place=entry.id)
                    if isinstance(each, Record) and each.format == "guideline_page"
                    else each
                    for each in found_in(self.source, entry.id, "page.html", reply.body, reply.size)
                ]
            entry.digest = content_digest(content)
            return self.stamped(entry, reply).settled("stored")

        call = Call(url, limit="record_mb", named=self._named)
        return self.client.send(self.conditional(call, entry) if entry.is_current else call, read)


class SavedPdf(WebDocuments):
    """A PDF that is a file already, here or on S3. Its reader judges whether it is whole."""

    def _document(self, entry: Entry) -> Entry:
        origin, limit = self._links[entry.id], self.source.limits.record_mb
        if origin.startswith(SCHEME):
            content = _read_object(origin, limit)
        else:
            check_size(Path(origin).stat().st_size, limit, "record_mb")
            content = Path(origin).read_bytes()
        if not is_pdf(content):
            raise SourceError(f"{origin} is not a PDF; `med run` takes the other formats")
        entry.payload, entry.digest = [_pdf_record(origin, content, entry.id)], content_digest(content)
        return entry.settled("stored")


def pdf_service(source: Source, key: str, uri: str) -> WebDocuments:
    if uri.startswith(SCHEME):
        if not _OBJECT.fullmatch(uri):
            raise UsageError(f"{uri!r} is no address of a file on S3, which is s3://BUCKET/KEY")
        return SavedPdf(source, {key: uri})
    if "://" in uri and not uri.startswith("file://"):
        return WebDocuments(source, {key: str(web_address(uri))})
    file = Path(unquote(urlsplit(uri).path) if "://" in uri else uri).expanduser()
    if not file.is_file():
        raise UsageError(f"there is no file {file}")
    return SavedPdf(source, {key: str(file.resolve())})


def _read_object(address: str, limit_mb: int) -> bytes:
    parts = _OBJECT.fullmatch(address)
    assert parts  # `pdf_service` has checked it
    bucket = Bucket(parts["folder"])
    try:
        with bucket.explained():
            reply = bucket.client.get_object(Bucket=bucket.name, Key=bucket.key(parts["name"]))
            with reply["Body"] as body:
                check_size(reply["ContentLength"], limit_mb, "record_mb")
                return bytes(body.read())
    except (BadInputError, UsageError):
        raise
    except MedkgError as error:
        raise SourceError(f"{address} cannot be read: {error}") from error


def web_address(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise UsageError(f"{shown(url) or text!r} is no web address; one starts with https://")
    return url


def _pdf_record(origin: str, content: bytes, key: str) -> Record:
    return Record("pdf", origin, content, revision_at(time.time()), key)
