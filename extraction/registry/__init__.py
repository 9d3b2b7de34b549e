"""Facts from a ClinicalTrials.gov record, read as data."""

from collections.abc import Sequence

from msgspec import Struct

from extraction.registry.adverse_events import adverse_events
from extraction.registry.arm_results import arm_results
from extraction.registry.design import arms, study_row
from extraction.registry.effects import effects
from extraction.registry.interventions import study_interventions
from extraction.registry.names import StudyNames
from extraction.registry.quotes import Quotes
from extraction.registry.record import read_study
from ontology.catalog import Catalog
from schemas.documents import Block
from schemas.facts import AdverseEvent, Arm, ArmResult, Effect, Study, StudyCondition, StudyIntervention


def registry_facts(content: bytes, blocks: Sequence[Block], catalog: Catalog) -> dict[type[Struct], Sequence[Struct]]:
    """`blocks` are those that the parser made from `content`."""
    study, root = read_study(content)
    protocol = study.protocol_section
    names = StudyNames(protocol, catalog)
    rows: dict[type[Struct], Sequence[Struct]] = {
        Study: [study_row(study)],
        Arm: arms(protocol),
        StudyIntervention: study_interventions(protocol, names),
        StudyCondition: names.conditions(),
    }
    if results := study.results_section:
        quotes = Quotes(protocol.identification_module.nct_id, f"{root}/resultsSection", blocks)
        outcomes = list(enumerate(results.outcome_measures_module.outcome_measures))
        arm_groups = protocol.arms_interventions_module.arm_groups
        rows[Effect] = [row for number, outcome in outcomes for row in effects(outcome, number, arm_groups, quotes)]
        rows[ArmResult] = [row for number, outcome in outcomes for row in arm_results(outcome, number, quotes)]
        rows[AdverseEvent] = list(adverse_events(results.adverse_events_module, quotes))
    return rows
