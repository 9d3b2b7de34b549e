"""Facts from a ClinicalTrials.gov record, read as data."""

from collections.abc import Iterator

from msgspec import Struct

from extraction.reading import Reading
from extraction.registry.adverse_events import adverse_events
from extraction.registry.arm_results import arm_results
from extraction.registry.design import arms, study_row
from extraction.registry.effects import effects
from extraction.registry.interventions import study_interventions
from extraction.registry.names import StudyNames
from extraction.registry.outcomes import outcome_columns
from extraction.registry.pico import registry_pico
from extraction.registry.quotes import Quotes
from extraction.registry.record import read_study
from ontology.catalog import Catalog


def registry_facts(content: bytes, reading: Reading, catalog: Catalog) -> Iterator[Struct]:
    """`reading` is of the document that the parser made from `content`."""
    study, root = read_study(content)
    protocol = study.protocol_section
    names = StudyNames(protocol, catalog)
    interventions = study_interventions(protocol, names)
    yield from (study_row(study), *arms(protocol), *interventions, *names.conditions())
    yield from registry_pico(study, root, interventions, reading)
    if results := study.results_section:
        quotes = Quotes(protocol.identification_module.nct_id, f"{root}/resultsSection", reading.blocks)
        for number, outcome in enumerate(results.outcome_measures_module.outcome_measures):
            columns = outcome_columns(quotes.study_id, number, outcome)
            yield from effects(outcome, number, columns, protocol.arms_interventions_module.arm_groups, quotes)
            yield from arm_results(outcome, number, columns, quotes)
        yield from adverse_events(results.adverse_events_module, quotes, catalog)
