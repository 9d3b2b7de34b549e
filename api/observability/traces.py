"""OpenTelemetry. Without a collector in the settings, spans come from its no-op tracer."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from opentelemetry import trace

from schemas.service import Traces

_tracer = trace.get_tracer("medkg")


@contextmanager
def span(name: str, **options: Any) -> Iterator[trace.Span]:
    """By default a span would record an exception's message, which often quotes the input."""
    with _tracer.start_as_current_span(name, record_exception=False, set_status_on_exception=False, **options) as made:
        yield made


@contextmanager
def tracing(settings: Traces) -> Iterator[None]:
    if not settings.endpoint:
        yield
        return
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor
    from opentelemetry.sdk.trace.sampling import ParentBasedTraceIdRatio

    provider = TracerProvider(ParentBasedTraceIdRatio(settings.sample), Resource.create({"service.name": "medkg"}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(settings.endpoint)))
    trace.set_tracer_provider(provider)
    try:
        yield
    finally:
        provider.shutdown()  # sends what is left
