"""Asking the indexes of papers for identifiers, citations, retractions and open copies."""

import re
from collections.abc import Sequence

from jobs.fetch.entries import Ask
from jobs.fetch.services.payloads import licence_refusal
from jobs.fetch.services.web import WebDocuments
from jobs.fetch.session import Fetching
from jobs.fetch.sources import open_source

EVERY_PAPER = "enrich"
# A copy that is merely free to read, or under its publisher's own terms, is not ours to keep.
_OPEN_LICENCE = re.compile(r"(?i)cc[-\s]?(?:by|0)|public[-\s]?domain$|pd$")
_COPIES = """
    SELECT doi, open_url, open_licence FROM paper_lookups
    WHERE open_url IS NOT NULL AND doi IN (SELECT unnest($dois))
        AND doi NOT IN (SELECT doi FROM live_documents WHERE source = 'pmc' AND doi IS NOT NULL)
        AND doi NOT IN (SELECT doi FROM paper_lookups WHERE source = 'pmc' AND doi IS NOT NULL)
    ORDER BY doi, source DESC
"""


def enrich_stored(fetching: Fetching, pdfs: bool) -> None:
    rows = fetching.views().query("SELECT DISTINCT doi FROM live_documents WHERE doi IS NOT NULL ORDER BY 1").fetchall()
    enrich(fetching, EVERY_PAPER, [doi for (doi,) in rows], pdfs)


def enrich(fetching: Fetching, name: str, dois: Sequence[str], pdfs: bool) -> None:
    for source in fetching.sources if dois else ():
        if source.adapter.holds == "papers" and (source.adapter.single or source.adapter.batch):
            fetching.ask(Ask(source=source.name, name=name, step="notes on its papers", ids=tuple(dois), followed=True))
    if pdfs and dois:
        _fetch_open_copies(fetching, name, dois)


def _fetch_open_copies(fetching: Fetching, name: str, dois: Sequence[str]) -> None:
    """For papers whose full text PMC has not given."""
    source, links, refusals = open_source(fetching.home, "pdf"), {}, dict[str, str | None]()
    for doi, url, licence in fetching.views().query(_COPIES, {"dois": list(dois)}).fetchall():
        if doi not in links or refusals[doi]:
            links[doi], refusals[doi] = (
                url,
                licence_refusal(source, licence if _OPEN_LICENCE.match(licence or "") else None),
            )
    service = WebDocuments(source, links, named=False)
    service.refusals = {doi: refusal for doi, refusal in refusals.items() if refusal}
    fetching.ask(
        Ask(source="pdf", name=name, step="open copies of its papers", ids=tuple(links), followed=True), service
    )
