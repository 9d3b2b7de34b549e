"""PubMed's E-utilities. A search gives 9,999 ids at most and no versions, and the records come as one XML set."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta

import msgspec

from extraction.xml_parser import parse_xml
from jobs.fetch.entries import Dates, Entry, Page, Position, content_digest
from jobs.fetch.errors import TransientError
from jobs.fetch.http.replies import Reply, excerpt
from jobs.fetch.services.calls import Wanted, call_for, json_body
from jobs.fetch.services.payloads import found_in
from jobs.fetch.services.rest import RestService
from jobs.fetch.templates import EARLIEST
from jobs.ingest.inputs import Record, Rejected
from ontology.identifiers import normalise
from schemas.errors import BadInputError

_MOST_IDS = 9_999
_PMIDS = (1, 99_999_999)
_DAY = timedelta(days=1)
_PMID = re.compile(rb"<PMID\b[^>]*>\s*([0-9]+)")
_OWN_IDS = "PubmedData/ArticleIdList/ArticleId"  # each of its references has such a list too


class PubMed(RestService):
    def count(self, query: str, dates: Dates) -> int:
        return self._search(query, dates, 0)[0]

    def pages(self, query: str, dates: Dates, whole: bool, start: Position, most: int | None) -> Iterator[Page]:
        total, ids = self._search(query, dates, min(most or _MOST_IDS, _MOST_IDS))
        received = 0
        for part in [ids] if len(ids) >= min(total, most or total) else self._in_parts(query, dates):
            received += len(part)
            yield Page([Entry(pmid) for pmid in part], Position(None, received, total))
        yield Page([], Position(None, received, total), is_last=True)

    def fetch(self, entries: list[Entry]) -> list[Entry]:
        changed = self._changed([entry for entry in entries if entry.held])
        wanted = [entry.id for entry in entries if not entry.held or entry.id in changed]
        records = self._records(wanted) if wanted else {}
        # A record that is missing from a reply is often there in the next.
        if missing := [pmid for pmid in wanted if pmid not in records]:
            records |= self._records(missing)
        for entry in entries:
            if record := records.get(entry.id):
                entry.payload, entry.digest = [record], content_digest(record.content)
                entry.version, entry.leads = _revision_and_leads(record)
            entry.settled("stored" if record else "absent" if entry.id in missing else "unchanged")
        return entries

    def _in_parts(self, query: str, dates: Dates) -> Iterator[list[str]]:
        """Halves the span of dates until each part fits. One day can be too much, and is halved by PMID."""
        kind = "mdat" if any(dates) else "edat"
        spans = [(dates.since or EARLIEST, dates.until or datetime.now(UTC).date() + 366 * _DAY, *_PMIDS)]
        while spans:
            since, until, low, high = spans.pop()
            term = query if (low, high) == _PMIDS else f"({query or 'all[sb]'}) AND {low}:{high}[uid]"
            total = self._search(term, Dates(since, until), 0, kind)[0]
            if 0 < total <= _MOST_IDS:
                yield self._search(term, Dates(since, until), _MOST_IDS, kind)[1]
            elif total and since < until:
                middle = since + (until - since).days // 2 * _DAY
                spans += [(since, middle, low, high), (middle + _DAY, until, low, high)]
            elif total and low < high:
                spans += [(since, until, low, (low + high) // 2), (since, until, (low + high) // 2 + 1, high)]

    def _changed(self, entries: list[Entry]) -> set[str]:
        """Those that PubMed has revised since the stored version, asked for by the first day on which it could have."""
        by_day = defaultdict(list)
        for entry in entries:
            assert entry.held and entry.current_on
            day = entry.current_on - self.source.overlap_days * _DAY
            revised = date.fromisoformat(entry.held.version) + _DAY if entry.held.version else day
            by_day[max(day, revised)].append(f"{entry.id}[uid]")
        return {pmid for day, ids in by_day.items() for pmid in self._search(" OR ".join(ids), Dates(day), len(ids))[1]}

    def _search(self, query: str, dates: Dates, most: int, kind: str = "mdat") -> tuple[int, list[str]]:
        operation = self.adapter.listing
        assert operation

        def read(reply: Reply) -> tuple[int, list[str]]:
            result = msgspec.json.decode(next(iter(json_body(self.source, operation, reply).records), b"{}"))
            total, ids = str(result.get("count")), [str(pmid) for pmid in result.get("idlist", ())]
            if not total.isdecimal() or len(ids) < min(int(total), most):
                raise TransientError("its list of PMIDs is shorter than its count")
            return int(total), ids

        extra = {"retmax": str(most)} | ({"datetype": kind} if any(dates) else {})
        return self.client.send(call_for(self.source, operation, Wanted(query or "all[sb]", dates), extra), read)

    def _records(self, pmids: list[str]) -> dict[str, Record]:
        assert self.adapter.batch

        def read(reply: Reply) -> dict[str, Record]:
            address, records = self.origin_of(reply.url.copy_with(query=None)), {}
            for found in found_in(self.source, address, "efetch", reply.body, reply.size):
                if isinstance(found, Record) and (pmid := _PMID.search(found.content)):
                    records[pmid[1].decode()] = found._replace(origin=f"{address}#{pmid[1].decode()}")
                elif isinstance(found, Rejected) and not found.reason.startswith("no record"):
                    said = self.client.credentials.scrubbed(found.content.decode(errors="replace"))
                    raise TransientError(excerpt(said if "<ERROR>" in said else found.reason))
            return records

        return self.client.send(call_for(self.source, self.adapter.batch, Wanted(ids=pmids)), read)


def _revision_and_leads(record: Record) -> tuple[str | None, list[str]]:
    try:
        article = parse_xml(record.content)[0]
        ids = {element.get("IdType"): element.text or "" for element in article.iterfind(_OWN_IDS)}
        parts = [int(part.text or "") for part in article.iterfind("MedlineCitation/DateRevised/*")]
        revised = date(*parts[:3]).isoformat() if len(parts) >= 3 else None
    except (BadInputError, ValueError):  # the parse stage says what is wrong with it
        return None, []
    leads = normalise("pmcid", ids.get("pmc", "")), normalise("doi", ids.get("doi", ""))
    return revised, [lead for lead in leads if lead]
