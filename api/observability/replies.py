"""Metrics of what a reply holds. Apart from the operations, so that warming a snapshot counts for nothing."""

from api.observability import metrics
from api.operations.texts import Links
from retrieval.search import SearchReply


def measure(reply: object) -> None:
    match reply:
        case SearchReply(hits=[best, *_]):
            for component, score in best.components.items():
                metrics.COMPONENT_SCORE.labels(component).observe(score)
        case Links(mentions):
            for mention in mentions:
                metrics.ACCEPT_RATE.observe(mention.concept_id is not None)
