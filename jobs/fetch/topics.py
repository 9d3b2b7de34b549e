"""From a topic to its trials, their papers, the open full texts, and the labels of its drugs."""

from collections.abc import Iterator
from contextlib import closing
from datetime import date
from itertools import chain

from msgspec import Struct, structs

from jobs.catalog import open_catalog
from jobs.fetch.enrichment import enrich
from jobs.fetch.entries import Ask, Dates, Extent
from jobs.fetch.errors import AllowanceError, SourceError, TransientError
from jobs.fetch.leads import leads_of
from jobs.fetch.services import open_service
from jobs.fetch.session import Fetching
from jobs.fetch.sources import open_source
from jobs.fetch.topic_queries import Facet, facets_of, queries_for
from schemas.errors import BadInputError

_LARGE = 5000  # records
_TRIALS_IN_A_QUERY = 200


class Topic(Struct, frozen=True, omit_defaults=True):
    words: str
    since: date | None = None
    most: int | None = None  # records for each step
    pdfs: bool = False
    counted: bool = False  # by every source, and its size agreed to


class TopicPlan(Struct):
    topic: Topic
    facets: list[Facet]
    asks: list[Ask]
    counts: dict[str, int | None] = {}  # None where a source did not say

    @property
    def size(self) -> int:
        return sum(min(count, self.topic.most or count) for count in self.counts.values() if count)

    @property
    def is_large(self) -> bool:
        return self.size > _LARGE


def plan_topic(fetching: Fetching, topic: Topic) -> TopicPlan:
    facets = facets_of(topic.words, open_catalog(fetching.home))
    asks = [
        Ask(source=source.name, name=topic.words, queries=queries_for(facets, source.adapter.topic), since=topic.since)
        for source in fetching.sources
        if source.adapter.topic
    ]
    if drugs := tuple(sorted({drug for facet in facets for drug in facet.drugs})):
        asks.append(Ask(source="dailymed", name=topic.words, step="labels of its drugs", queries=drugs))
    return TopicPlan(topic, facets, [structs.replace(ask, most=topic.most) for ask in asks])


def counted_plan(fetching: Fetching, topic: Topic) -> TopicPlan:
    plan = plan_topic(fetching, topic)
    plan.counts = {ask.source: count_records(fetching, ask) for ask in plan.asks}
    return plan


def count_records(fetching: Fetching, ask: Ask) -> int | None:
    """At most this many match: a record that several of the queries find is counted for each."""
    source = open_source(fetching.home, ask.source)
    if error := fetching.down.get(source.base_url):
        fetching.uncounted[source.name] = error
    if error or source.lacking:
        return None
    service = open_service(source)
    with closing(service.client):
        try:
            counts = [service.count(query, Dates(ask.since, ask.until)) for query in ask.queries]
        except (SourceError, BadInputError) as error:
            fetching.uncounted[source.name] = str(error)
            if isinstance(error, TransientError | AllowanceError):
                fetching.down[source.base_url] = str(error)
            return None
    return None if None in counts else len(ask.ids) + sum(filter(None, counts))


def fetch_topic(fetching: Fetching, plan: TopicPlan, extent: Extent) -> None:
    """Each step starts from what is stored, so one whose source is down leaves the later ones their work."""
    for ask in chain(plan.asks, _followed(fetching, plan)):
        fetching.ask(structs.replace(ask, extent=extent))
    _, leads = leads_of(fetching.views(), plan.topic.words, ["pubmed"])
    enrich(fetching, plan.topic.words, [lead for lead in leads if lead.startswith("10.")], plan.topic.pdfs)


def _followed(fetching: Fetching, plan: TopicPlan) -> Iterator[Ask]:
    name = plan.topic.words
    step = Ask(source="pubmed", name=name, most=plan.topic.most, followed=True)
    trials, _ = leads_of(fetching.views(), name, ["ctgov"])
    _, pmids = leads_of(fetching.views(), name, [ask.source for ask in plan.asks if ask.source != "pubmed"])
    # A registry lists some of a trial's papers, and PubMed indexes others under its number.
    queries = tuple(
        " OR ".join(f"{trial}[si]" for trial in trials[start : start + _TRIALS_IN_A_QUERY])
        for start in range(0, len(trials), _TRIALS_IN_A_QUERY)
    )
    if queries or pmids:
        yield structs.replace(step, step="papers of its trials", queries=queries, ids=pmids)
    _, leads = leads_of(fetching.views(), name, ["pubmed"])
    if pmcids := tuple(lead for lead in leads if lead.startswith("PMC")):
        yield structs.replace(step, source="pmc", step="full texts of its papers", ids=pmcids)
