"""The topics and requests that are kept current, and the nightly run that does it."""

from collections.abc import Callable
from datetime import UTC, datetime

import msgspec
from msgspec import structs

from jobs.fetch.enrichment import EVERY_PAPER, enrich_stored
from jobs.fetch.entries import Ask, Extent
from jobs.fetch.requests import fetch_request
from jobs.fetch.services.pubmed_files import DELETED, PubMedDeletions
from jobs.fetch.session import Fetching
from jobs.fetch.sources import open_source
from jobs.fetch.topics import Topic, TopicPlan, counted_plan, fetch_topic, plan_topic
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from lakehouse.tables import to_arrow
from schemas.errors import UsageError
from schemas.fetching import SavedRequest
from schemas.home import Home

TOPIC = "topic"
_HAS_PUBMED = "SELECT 1 FROM stored_fetch_runs WHERE source IN ('pubmed', 'pubmed_files') AND stored > 0 LIMIT 1"


def saved_requests(home: Home) -> list[SavedRequest]:
    rows = Views(Lakehouse(home.lakehouse_uri)).stream("SELECT * FROM saved_requests ORDER BY name")
    return [SavedRequest(**row) for row in rows]


def saved_request(home: Home, name: str) -> SavedRequest | None:
    return next((each for each in saved_requests(home) if each.name.lower() == " ".join(name.lower().split())), None)


def saved_topic(home: Home, words: str) -> Topic | None:
    known = saved_request(home, words)
    return msgspec.json.decode(known.arguments, type=Topic) if known and known.source == TOPIC else None


def save_request(home: Home, name: str, source: str, arguments: object) -> None:
    written = msgspec.json.encode(arguments).decode()
    if not (known := saved_request(home, name)) or known.arguments != written:
        _append(home, SavedRequest(name=name, source=source, arguments=written, saved_at=datetime.now(UTC)))


def forget_request(home: Home, name: str) -> None:
    if not (known := saved_request(home, name)):
        raise UsageError(f"nothing is saved as {name!r}; `med sources saved` shows what is")
    _append(home, structs.replace(known, forgotten=True, saved_at=datetime.now(UTC)))


def keep_topic(fetching: Fetching, topic: Topic, extent: Extent, agrees: Callable[[TopicPlan], bool]) -> None:
    """Fetches and saves it. It is counted first, each time until every source has answered."""
    known = saved_topic(fetching.home, topic.words)
    topic = structs.replace(topic, words=known.words if known else " ".join(topic.words.split()), counted=True)
    plan = plan_topic(fetching, topic) if topic == known else counted_plan(fetching, topic)
    if topic != known and not agrees(plan):
        raise UsageError(
            f"“{topic.words}” has up to {plan.size:,} records; narrow it, or give `med ingest topic` --max N or --yes"
        )
    is_counted = not fetching.uncounted.keys() & plan.counts.keys()
    save_request(fetching.home, topic.words, TOPIC, structs.replace(topic, counted=is_counted))
    fetch_topic(fetching, plan, extent)


def fetch_updates(fetching: Fetching) -> None:
    for saved in saved_requests(fetching.home):
        try:
            if saved.source == TOPIC:
                topic = msgspec.json.decode(saved.arguments, type=Topic)
                keep_topic(fetching, topic, "changes", lambda plan: not plan.is_large)
            elif saved.source == EVERY_PAPER:
                enrich_stored(fetching, msgspec.json.decode(saved.arguments)["pdfs"])
            else:
                ask = msgspec.json.decode(saved.arguments, type=Ask)
                fetch_request(fetching, structs.replace(ask, extent="changes"))
        except UsageError as error:  # its adapter may have been changed or removed since
            fetching.refuse(saved.source, saved.name, str(error))
    if fetching.views().value(_HAS_PUBMED):
        service = PubMedDeletions(open_source(fetching.home, "pubmed_files"), fetching.views)
        fetching.ask(Ask(source="pubmed_files", name="PubMed's deletions", ids=(DELETED,), followed=True), service)


def _append(home: Home, request: SavedRequest) -> None:
    Lakehouse(home.lakehouse_uri).append(SavedRequest, to_arrow(SavedRequest, [request]))
