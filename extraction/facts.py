"""All the facts of one document."""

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
from extraction.registry import registry_facts
from ontology.catalog import Catalog


def document_facts(reading: Reading, catalog: Catalog, raw_record: Callable[[], bytes]) -> Iterator[Struct]:
    """Structure first: a record that is data is read as data. `raw_record` is called only for those."""
    match reading.document.source:
        case "gudid":
            yield from devices(raw_record(), reading)
            return
        case "faers":
            yield from faers(raw_record(), reading)
            return
        case "ctgov":
            yield from registry_facts(raw_record(), reading, catalog)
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
