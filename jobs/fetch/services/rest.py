"""A source that its adapter file describes in full."""

import io
import re
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Any

import httpx
import msgspec

from extraction.xml_parser import parse_xml
from jobs.fetch.entries import Dates, Entry, Page, Position, content_digest
from jobs.fetch.errors import RefusedError, SourceError, TransientError
from jobs.fetch.http.addresses import shown
from jobs.fetch.http.client import Call, Client
from jobs.fetch.http.replies import Reply
from jobs.fetch.services.calls import Body, Wanted, call_for, json_body
from jobs.fetch.services.paging import Pager, one_ahead
from jobs.fetch.services.payloads import found_in, licence_refusal, lookup, mapped_record
from jobs.fetch.sources import Source
from jobs.ingest.inputs import Rejected
from jobs.parse.fields import pick_text, pick_texts
from ontology.identifiers import normalise
from schemas.adapters import Operation
from schemas.errors import BadInputError, UsageError
from schemas.identity import digest


class RestService:
    def __init__(self, source: Source) -> None:
        self.source, self.adapter = source, source.adapter
        self.client = Client(source)
        self.by_query = self.adapter.listing or self.adapter.search
        self.batch_size = self.adapter.batch.ids if self.adapter.batch else 1
        # A record must be stored again when its mapping has changed.
        self.mapping = digest(fields)[:8] if (fields := self.adapter.document or self.adapter.paper) else ""

    def normal_id(self, text: str) -> str:
        scheme, pattern = self.adapter.id_scheme, self.adapter.id_pattern
        text = text.strip().removeprefix("\ufeff")  # as from `$(cat ids.txt)`, of a file saved on Windows
        found = normalise(scheme, text) if scheme else text
        if not found or not found.strip(".") or (pattern and not re.fullmatch(pattern, found)):
            raise UsageError(f"{text!r} is no id of {self.source.name}; one is {self.adapter.check.id or pattern}")
        return found

    def count(self, query: str, dates: Dates) -> int | None:
        assert self.by_query
        _, position = Pager(self.client, self.source, self.by_query, Wanted(query, dates), 1).page(Position())
        return position.received if position.total is None and position.cursor is None else position.total

    def sample(self) -> tuple[int | None, list[Entry]]:
        """What one request gives: how many records match the adapter's `check`, or the first of them."""
        search, check = self.adapter.search, self.adapter.check
        if check.id and not check.query:
            return None, self.fetch([Entry(check.id, version="")])
        if not search:
            return self.count(check.query or "", Dates()), []
        body, position = Pager(self.client, self.source, search, Wanted(check.query or ""), 1).page(Position())
        return position.total, self._entries(body, whole=True)

    def pages(self, query: str, dates: Dates, whole: bool, start: Position, most: int | None) -> Iterator[Page]:
        """With `whole` the entries bring their records; otherwise they are only listed."""
        operation = self.adapter.search if whole else self.adapter.listing
        assert operation
        pages = Pager(self.client, self.source, operation, Wanted(query, dates), most).pages(start)
        for body, position in pages if most else one_ahead(pages):
            yield Page(self._entries(body, whole), position, position.cursor is None)

    def fetch(self, entries: list[Entry]) -> list[Entry]:
        """Settles up to `batch_size` entries, and downloads only those that are new or may have changed."""
        if versions := self.adapter.versions:
            # A batch brings its records' versions itself, so it asks first only for those that it may spare.
            unsure = [each for each in entries if each.version is None and (each.held or not self.adapter.batch)]
            listed = self._by_id(versions, unsure, whole=False)
            entries = [_with_history(listed.get(each.id, each), each) for each in entries]
        wanted = [each for each in entries if not each.outcome and not each.is_current]
        alone = self.adapter.single and (len(wanted) == 1 or not self.adapter.batch)
        got = {} if alone or not self.adapter.batch else self._by_id(self.adapter.batch, wanted, whole=True)
        settled = []
        for entry in entries:
            if entry.outcome or entry.is_current:
                settled.append(entry if entry.outcome else entry.settled("unchanged"))
            elif entry.id in got:
                settled.append(_with_history(got[entry.id], entry))
            else:
                settled += self._single(entry) if self.adapter.single else [entry.settled("absent")]
        return settled

    def conditional(self, call: Call, entry: Entry) -> Call:
        held = entry.held
        headers = {"If-None-Match": held.etag, "If-Modified-Since": held.modified} if held else {}
        return call._replace(headers={name: value for name, value in headers.items() if value})

    def origin_of(self, url: httpx.URL) -> str:
        return self.client.credentials.scrubbed(shown(url))

    def stamped(self, entry: Entry, reply: Reply) -> Entry:
        entry.etag, entry.modified = reply.headers.get("ETag"), reply.headers.get("Last-Modified")
        return entry

    def xml_entry(self, entry: Entry, reply: Reply) -> Entry:
        content = reply.body.read()
        try:
            root = parse_xml(content)
        except BadInputError as error:
            # A whole reply that is malformed is a record for the dead letters; one of unknown length may be cut short.
            if not reply.is_delimited or not content.rstrip().endswith(b">"):
                raise TransientError(f"the reply is cut short, or is not XML: {error}") from None
        else:
            if str(root.tag).lower().endswith(("html", "error")):
                raise TransientError("it replied with an error page")
        return self._filled(entry, self.origin_of(reply.url), content, None)

    def _single(self, entry: Entry) -> list[Entry]:
        operation = self.adapter.single
        assert operation

        def read(reply: Reply) -> list[Entry]:
            if reply.status == 304:
                return [entry.settled("unchanged")]
            if operation.reply == "xml":
                return [self.stamped(self.xml_entry(entry, reply), reply)]
            body = json_body(self.source, operation, reply)
            if self.adapter.holds == "records" and self.adapter.id:
                found = self._entries(body, whole=True)[:1]
            else:
                found = [
                    self._filled(entry, self.origin_of(reply.url), each, msgspec.json.decode(each))
                    for each in body.records[:1]
                ]
            if found and found[0].id.casefold() == entry.id.casefold():
                return [self.stamped(_with_history(found[0], entry), reply)]
            return [*found, entry.settled("moved", f"now {found[0].id}") if found else entry.settled("absent")]

        call = call_for(self.source, operation, Wanted(ids=[entry.id]))._replace(limit="record_mb")
        try:
            return self.client.send(self.conditional(call, entry), read)
        except RefusedError as error:
            if not error.is_absent:
                raise
            return [entry.settled("absent")]

    def _by_id(self, operation: Operation, entries: Sequence[Entry], whole: bool) -> dict[str, Entry]:
        asked, found = {each.id.casefold(): each.id for each in entries}, dict[str, Entry]()
        for start in range(0, len(entries), operation.ids):
            wanted = Wanted(ids=[each.id for each in entries[start : start + operation.ids]])
            for body, _ in Pager(self.client, self.source, operation, wanted, None).pages(Position()):
                found |= {asked.get(each.id.casefold(), each.id): each for each in self._entries(body, whole)}
        return found

    def _entries(self, body: Body | None, whole: bool) -> list[Entry]:
        address = self.origin_of(body.reply.url.copy_with(query=None)) if body else ""
        return [self._entry(address, content, whole) for content in (body.records if body else ())]

    def _entry(self, address: str, content: bytes, whole: bool) -> Entry:
        adapter, record = self.adapter, msgspec.json.decode(content)
        try:
            if not (record_id := pick_text(adapter.id, record)):
                raise BadInputError(f"no id: `{adapter.id}` finds nothing in this record")
            entry = Entry((adapter.id_scheme and normalise(adapter.id_scheme, record_id)) or record_id)
            entry.version = (version := pick_text(adapter.version, record)) and version + self.mapping
            entry.leads = pick_texts(adapter.leads, record)
            if adapter.licence and (refusal := licence_refusal(self.source, pick_text(adapter.licence, record))):
                return entry.settled("left_out", refusal)
            return self._filled(entry, f"{address}#{entry.id}", content, record) if whole else entry
        except BadInputError as error:
            if not whole:
                raise SourceError(f"its list cannot be read: {error}") from None
            name = sha256(content).hexdigest()[:16]
            return Entry(
                name, outcome="stored", digest=name, payload=[Rejected(f"{address}#{name}", str(error), content)]
            )

    def _filled(self, entry: Entry, origin: str, content: bytes, record: Any) -> Entry:
        source = self.source
        if self.adapter.document:
            entry.payload = [mapped_record(source, origin, entry.id, content)]
        elif self.adapter.holds == "records":
            entry.payload = list(found_in(source, origin, "reply", io.BytesIO(content), len(content)))
        else:
            entry.payload = [lookup(source.name, entry.id, content, self.adapter.paper, record)]
        entry.digest = content_digest(content) + self.mapping
        return entry.settled("stored")


def _with_history(found: Entry, asked: Entry) -> Entry:
    found.id, found.held, found.version = asked.id, asked.held, found.version or asked.version
    return found
