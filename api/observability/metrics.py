"""The Prometheus metrics. Every label comes from a fixed set."""

from prometheus_client import Counter, Gauge, Histogram, Summary

_MILLISECONDS = (1, 2.5, 5, 10, 25, 50, 100, 250, 450, 700, 900, 2500, 5000)  # 450 and 700 are goals; 900 pages

REQUESTS = Counter("http_requests", "Requests answered", ["route", "code"])
DURATION = Histogram(
    "http_request_duration_seconds",
    "Time from a request's arrival to the end of its reply",
    ["route"],
    buckets=[bound / 1000 for bound in _MILLISECONDS],
)
WAITING = Gauge("http_requests_waiting", "Requests waiting for a thread", multiprocess_mode="livesum")
RETRIEVE_LATENCY = Histogram(
    "retrieve_latency_ms", "Time of a search that succeeded, with its wait for a thread", buckets=_MILLISECONDS
)
COMPONENT_SCORE = Summary("fusion_component_score", "Each retriever's score for a search's best hit", ["component"])
ACCEPT_RATE = Summary("el_accept_rate", "Mentions found in texts sent (count), and those that were linked (sum)")
GROUNDING_FAILURES = Counter(
    "extraction_span_grounding_failures", "Extractions refused because a quote was not the text at its offsets"
)
PUBLISHED_AT = Gauge(
    "snapshot_published_timestamp_seconds", "When the snapshot in use was published", multiprocess_mode="livemin"
)
SNAPSHOT_OPENINGS = Counter("snapshot_openings", "Attempts to take a new snapshot into use", ["result"])
