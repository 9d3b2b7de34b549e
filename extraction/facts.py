"""All the facts of one document."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from extraction.arm_values import adverse_events, arm_results
from extraction.devices import devices
from extraction.doses import doses
from extraction.effects import effects
from extraction.eligibility import eligibility
from extraction.faers import faers
from extraction.gates import gated
from extraction.pico import pico
from extraction.reading import Reading
from extraction.recommendations import recommendations
from extraction.registry.facts import registry_facts
from ontology.catalog import Catalog
from schemas.eligibility import Criterion
from schemas.facts import Fact
from schemas.pdfs import UNREAD_SIGN

_NOT_THE_PLAN = re.compile(
    r"(?i)(?:^|> )[\d. ]*(?:introduction|background|(?:study |dose )?rationale)\b"
    r"|(?:summary|overview|history) of changes|amendment history|revision history"
)
_UNREAD_NUMBER = re.compile(rf"{UNREAD_SIGN} ?\.?\d")


def document_facts(reading: Reading, catalog: Catalog, raw_record: Callable[[], bytes]) -> Iterator[Struct]:
    """Structure first: a record that is data is read as data. `raw_record` is called only for those."""
    facts = _facts(reading, catalog, raw_record)
    return _legible(list(facts), reading) if reading.document.source == "pdf" else facts


def _legible(facts: list[Struct], reading: Reading) -> Iterator[Struct]:
    """A sign that could not be read may be a minus or a <, so the number beside it is not stated."""
    for fact in facts:
        span = (max(0, fact.start_char - 2), fact.end_char + 2) if isinstance(fact, Fact) else (0, 0)
        if isinstance(fact, Criterion) or not _UNREAD_NUMBER.search(reading.document.text, *span):
            yield fact


def _facts(reading: Reading, catalog: Catalog, raw_record: Callable[[], bytes]) -> Iterator[Struct]:
    match reading.document.source:
        case "gudid":
            yield from devices(raw_record(), reading)
            return
        case "faers":
            yield from faers(raw_record(), reading)
            return
        case "ctgov":
            yield from registry_facts(raw_record(), reading, catalog)
        case "pdf" if reading.document.is_protocol:
            # A protocol's results are those of earlier studies, and its amendments quote rules that no longer hold.
            reading.blocks = [block for block in reading.blocks if not _NOT_THE_PLAN.search(block.path)]
        case _:
            yield from effects(reading)
            yield from arm_results(reading)
            yield from adverse_events(reading, catalog)
            yield from pico(reading)
            yield from recommendations(reading)
    criteria, thresholds = eligibility(reading)
    yield from criteria
    yield from map(gated, thresholds)
    yield from map(gated, doses(reading))
