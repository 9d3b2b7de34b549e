"""The Prometheus metrics. Every label comes from a fixed set."""

import os

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Gauge, Histogram, Summary, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

SHARED_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"  # the library reads it on import
_MILLISECONDS = (1, 2.5, 5, 10, 25, 50, 100, 250, 450, 700, 900, 2500, 5000)  # 450 and 700 are goals; 900 pages

REQUESTS = Counter("http_requests", "Requests answered", ["route", "code"])
DURATION = Histogram(
    "http_request_duration_seconds",
    "Time from a request's arrival to the end of its reply",
    ["route"],
    buckets=[bound / 1000 for bound in _MILLISECONDS],
)
WAIT = Summary("http_request_wait_seconds", "Time in the queue, of the requests that found every thread busy")
RETRIEVE_LATENCY = Histogram(
    "retrieve_latency_ms", "Time of a search that succeeded, with its wait for a thread", buckets=_MILLISECONDS
)
COMPONENT_SCORE = Summary("fusion_component_score", "Each retriever's score for a search's best hit", ["component"])
ACCEPT_RATE = Summary("el_accept_rate", "Mentions found in texts sent (count), and those that were linked (sum)")
GROUNDING_FAILURES = Counter(
    "extraction_span_grounding_failures", "Extractions refused because a quote was not the text at its offsets"
)
PUBLISHED_AT = Gauge(
    "snapshot_published_timestamp_seconds", "When the snapshot in use was published", multiprocess_mode="mostrecent"
)
SNAPSHOT_OPENINGS = Counter("snapshot_openings", "Attempts to take a new snapshot into use", ["result"])


def exposition() -> bytes:
    """Of all the workers together."""
    if SHARED_FOLDER_VARIABLE not in os.environ:
        return generate_latest(REGISTRY)
    MultiProcessCollector(registry := CollectorRegistry())  # type: ignore[no-untyped-call]
    return generate_latest(registry)
