"""PMC's open-access bucket: an article's versions are listed, and the newest one's metadata names its files."""

import re

import httpx
import msgspec

from extraction.xml_parser import parse_xml
from jobs.fetch.entries import Entry
from jobs.fetch.errors import RefusedError, SourceError, TransientError
from jobs.fetch.http.client import Call
from jobs.fetch.http.replies import Reply
from jobs.fetch.services.calls import Body, Wanted, call_for, json_body
from jobs.fetch.services.payloads import licence_refusal, lookup
from jobs.fetch.services.rest import RestService
from schemas.errors import BadInputError
from schemas.identity import digest

_OBJECT = re.compile(r"s3://[^/]+/(?P<key>[\w./-]+)(?:\?md5=(?P<md5>\w+))?")


class _Metadata(msgspec.Struct):
    xml_url: str | None = None
    license_code: str | None = None
    is_pmc_openaccess: bool | None = None
    is_retracted: bool | None = None


class PmcBucket(RestService):
    def fetch(self, entries: list[Entry]) -> list[Entry]:
        return [self._article(entry) for entry in entries]

    def sample(self) -> tuple[int | None, list[Entry]]:
        return len(self._versions_of(self.adapter.check.id or "")), []

    def _versions_of(self, pmcid: str) -> list[int]:
        listing = {"list-type": "2", "prefix": f"{pmcid}.", "delimiter": "/"}
        return self.client.send(Call(httpx.URL(f"{self.source.base_url}/", params=listing)), _versions)

    def _article(self, entry: Entry) -> Entry:
        operation = self.adapter.single
        assert operation
        if not (versions := self._versions_of(entry.id)):
            return entry.settled("left_out", "not among PMC's open texts")

        def read(reply: Reply) -> Body | None:
            return None if reply.status == 304 else json_body(self.source, operation, reply)

        call = call_for(self.source, operation, Wanted(ids=[f"{entry.id}.{max(versions)}"]))
        is_same_version = entry.held and (entry.held.version or "").startswith(f"{max(versions)}:")
        if not (body := self.client.send(self.conditional(call, entry) if is_same_version else call, read)):
            return entry.settled("unchanged")
        try:
            metadata = msgspec.convert(body.value, _Metadata)
        except msgspec.ValidationError as error:
            raise SourceError(f"its metadata on {entry.id} cannot be read: {error}") from None
        note = [lookup(self.source.name, entry.id, body.records[0], self.adapter.paper, body.value)]
        licence = metadata.license_code or ("open access" if metadata.is_pmc_openaccess else None)
        if refusal := licence_refusal(self.source, licence) or (None if metadata.xml_url else "PMC has no XML of it"):
            entry.payload = note if metadata.is_retracted else []
            return entry.settled("left_out", refusal)
        assert metadata.xml_url
        # The address holds the file's checksum. Without one, any change in the metadata may be a change in the file.
        entry.version = f"{max(versions)}:{digest(metadata.xml_url if 'md5=' in metadata.xml_url else body.value)}"
        entry = entry.settled("unchanged") if entry.is_current else self._text(entry, metadata.xml_url)
        entry.payload = [*entry.payload, *note]
        return self.stamped(entry, body.reply)

    def _text(self, entry: Entry, link: str) -> Entry:
        stored = _OBJECT.fullmatch(link)

        def read(reply: Reply) -> Entry:
            if stored and stored["md5"] and reply.md5() != stored["md5"]:
                raise TransientError("the file does not match its checksum")
            return self.xml_entry(entry, reply)

        try:
            url = httpx.URL(f"{self.source.base_url}/{stored['key']}" if stored else link)
            return self.client.send(Call(url, limit="record_mb"), read)
        except httpx.InvalidURL:
            raise SourceError(f"its link to the XML of {entry.id} is no address") from None
        except RefusedError as error:
            if not error.is_absent:
                raise
            return entry.settled("left_out", "PMC has no XML of it")


def _versions(reply: Reply) -> list[int]:
    try:
        root = parse_xml(reply.body.read())
    except BadInputError as error:
        raise TransientError(f"the reply is cut short, or is not XML: {error}") from None
    if not str(root.tag).endswith("ListBucketResult"):
        raise TransientError("the reply is not a bucket's listing")
    prefixes = (prefix.text or "" for prefix in root.iterfind("{*}CommonPrefixes/{*}Prefix"))
    return [int(found[1]) for prefix in prefixes if (found := re.fullmatch(r"PMC[0-9]+\.([0-9]+)/", prefix))]
