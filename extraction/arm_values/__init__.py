"""Each arm's results and adverse events, from the tables and prose of papers and labels."""

from collections.abc import Iterator

from extraction.arm_values.events.prose import prose_events
from extraction.arm_values.events.tables import table_events
from extraction.arm_values.results.prose import prose_results
from extraction.arm_values.results.study_arms import StudyArms
from extraction.arm_values.results.tables import table_results
from extraction.arm_values.table_kinds import layouts_of
from extraction.arm_values.terms import link_term
from extraction.reading import Reading
from ontology.catalog import Catalog
from schemas.facts import AdverseEvent, ArmResult

__all__ = ["adverse_events", "arm_results", "link_term"]


def adverse_events(reading: Reading, catalog: Catalog) -> Iterator[AdverseEvent]:
    if reading.document.source != "ctgov":
        for layout in layouts_of(reading, "events"):
            yield from table_events(reading, layout, catalog)
        yield from prose_events(reading, catalog)


def arm_results(reading: Reading) -> Iterator[ArmResult]:
    if reading.document.source != "ctgov":
        arms = StudyArms(reading)
        for layout in layouts_of(reading, "results") if arms.is_trial else ():
            yield from table_results(reading, layout, arms)
        yield from prose_results(reading)
