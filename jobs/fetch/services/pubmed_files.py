"""PubMed's baseline and update files, and its list of deleted PMIDs."""

import gzip
import re
import zlib
from collections.abc import Callable, Iterator

import httpx

from jobs.fetch.entries import Dates, Entry, Page, Position
from jobs.fetch.errors import TransientError
from jobs.fetch.http.addresses import shown
from jobs.fetch.http.client import Call
from jobs.fetch.http.replies import Reply
from jobs.fetch.services.payloads import found_in
from jobs.fetch.services.rest import RestService
from jobs.fetch.sources import Source
from jobs.fetch.withdrawals import withdrawals
from lakehouse.sql import Views
from schemas.errors import UsageError
from schemas.identity import digest

FOLDERS = ("baseline", "updatefiles")
DELETED = "deleted.pmids.gz"
_LISTED = re.compile(rb'href="(pubmed[0-9]+n[0-9]+\.xml\.gz)"')
_CHECKSUM = re.compile(rb"\b[0-9a-f]{32}\b")


class PubMedFiles(RestService):
    def count(self, query: str, dates: Dates) -> int:
        return len(self._names(query))

    def pages(self, query: str, dates: Dates, whole: bool, start: Position, most: int | None) -> Iterator[Page]:
        # A file never changes, so its name is its version.
        entries = [Entry(name, name) for name in self._names(query)]
        yield Page(entries, Position(None, len(entries), len(entries)), is_last=True)

    def fetch(self, entries: list[Entry]) -> list[Entry]:
        return [entry.settled("unchanged") if entry.held else self._file(entry) for entry in entries]

    def _names(self, folder: str) -> list[str]:
        if folder not in FOLDERS:
            raise UsageError(f"{self.source.name} takes --query {' or --query '.join(FOLDERS)}")

        def read(reply: Reply) -> list[str]:
            page = reply.body.read()
            if b"</html>" not in page.lower() or b"Index of" not in page:
                raise TransientError("the reply is cut short, or is not a list of files")
            return sorted({f"{folder}/{name.decode()}" for name in _LISTED.findall(page)})

        return self.client.send(self._call(f"{folder}/"), read)

    def _file(self, entry: Entry) -> Entry:
        def checksum(reply: Reply) -> str:
            if not (found := _CHECKSUM.search(reply.body.read())):
                raise TransientError("the reply holds no checksum")
            return found[0].decode()

        def read(reply: Reply) -> Entry:
            if reply.md5() != entry.digest:
                raise TransientError("the file does not match its checksum")
            entry.payload = found_in(self.source, shown(reply.url), entry.id.partition("/")[2], reply.body, reply.size)
            return entry.settled("stored")

        entry.version, entry.digest = entry.id, self.client.send(self._call(f"{entry.id}.md5"), checksum)
        return self.client.send(self._call(entry.id), read)

    def _call(self, path: str) -> Call:
        return Call(httpx.URL(f"{self.source.base_url}/{path}"))


class PubMedDeletions(PubMedFiles):
    """A deleted citation is simply missing from searches, so only this list says that it has gone."""

    def __init__(self, source: Source, views: Callable[[], Views]) -> None:
        super().__init__(source)
        self._views = views

    def normal_id(self, text: str) -> str:
        return text

    def fetch(self, entries: list[Entry]) -> list[Entry]:
        (entry,) = entries

        def read(reply: Reply) -> Entry:
            if reply.status == 304:
                return entry.settled("unchanged")
            try:
                pmids = gzip.decompress(reply.body.read()).decode().split()
            except (OSError, EOFError, zlib.error, UnicodeDecodeError) as error:
                raise TransientError(f"the file is cut short: {error}") from None
            gone = [record for _, record in withdrawals(self._views(), "pubmed", shown(reply.url), pmids)]
            entry.payload, entry.deletions, entry.digest = gone, len(gone), digest(len(pmids), *gone)
            return self.stamped(entry, reply).settled("stored")

        return [self.client.send(self.conditional(self._call(DELETED), entry), read)]
