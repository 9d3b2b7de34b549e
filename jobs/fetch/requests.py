"""A user's request to one source: refused if the source cannot honour all of it, and otherwise made."""

from msgspec import structs

from jobs.fetch.entries import Ask
from jobs.fetch.leads import leads_of
from jobs.fetch.services import open_service
from jobs.fetch.services.rest import RestService
from jobs.fetch.services.web import pdf_service
from jobs.fetch.session import Fetching
from jobs.fetch.sources import open_source
from schemas.errors import UsageError
from schemas.home import Home

_IDS_IN_A_NAME = 3
_LONGEST_KEY = 200


def checked_request(home: Home, ask: Ask) -> tuple[Ask, RestService]:
    """The request comes back with a name, and its ids in their normal form."""
    service = open_service(open_source(home, ask.source))
    name = service.source.name
    if service.adapter.holds == "terms":
        raise UsageError(f"{name} feeds the catalog; use `med catalog update --fetch {service.source.section}`")
    if service.source.lacking:
        raise UsageError(f"{name} cannot be asked: {service.source.lacking}")
    given = {"id": ask.ids, "query": any(ask.queries), "since": ask.since, "until": ask.until, "all": ask.queries}
    for option in (option for option, value in given.items() if value and option not in service.source.takes):
        raise UsageError(f"{name} takes no --{option}, only --{', --'.join(service.source.takes)}")
    ids = tuple(dict.fromkeys(map(service.normal_id, ask.ids)))
    named = [*ids[:_IDS_IN_A_NAME], *([f"and {len(ids) - _IDS_IN_A_NAME} more"] if ids[_IDS_IN_A_NAME:] else [])]
    dates = [f"{word} {day}" for word, day in (("since", ask.since), ("until", ask.until)) if day]
    words = " ".join([*(query or "all" for query in ask.queries), *named, *dates])
    return structs.replace(ask, source=name, name=f"{name} {words}", ids=ids), service


def fetch_request(fetching: Fetching, ask: Ask, service: RestService | None = None) -> None:
    """An index of papers has no texts, so the papers that a search of it finds come from PubMed."""
    fetching.ask(ask, service)
    if ask.queries and open_source(fetching.home, ask.source).adapter.holds == "papers":
        _, pmids = leads_of(fetching.views(), ask.name, [ask.source])
        if pmids:
            fetching.ask(Ask(source="pubmed", name=ask.name, step="the papers found", ids=pmids, followed=True))


def fetch_pdf(fetching: Fetching, uri: str, key: str) -> None:
    if not key.strip() or len(key) > _LONGEST_KEY or not key.isprintable():
        raise UsageError(f"--doc-key must be one line of at most {_LONGEST_KEY} characters")
    source, key = open_source(fetching.home, "pdf"), key.strip()
    fetching.ask(Ask(source="pdf", name=f"pdf {key}", ids=(key,)), pdf_service(source, key, uri))
