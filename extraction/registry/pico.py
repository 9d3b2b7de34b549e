"""PICO from a trial's registered fields, each found in the block that was written for it."""

from collections.abc import Iterator, Sequence

from extraction.canonical import canonical
from extraction.reading import Reading
from extraction.registry.record import StudyRecord
from schemas.documents import Block
from schemas.facts import StudyIntervention
from schemas.pico import Pico, PicoElement

_ELEMENTS: dict[str | None, PicoElement] = {"tested": "intervention", "comparator": "comparator"}


def registry_pico(
    study: StudyRecord, root: str, interventions: Sequence[StudyIntervention], reading: Reading
) -> Iterator[Pico]:
    """Background therapy is in no row."""
    protocol, at = study.protocol_section, f"{root}/protocolSection"
    blocks: dict[str, Block] = {}
    for block in reading.blocks:
        blocks.setdefault(block.locator, block)

    def rows(element: PicoElement, locator: str, before: str, value: str | None) -> Iterator[Pico]:
        """`before` is what the parser wrote ahead of the value."""
        block, words = blocks.get(locator), canonical(value or "")
        if block and words and block.text.startswith(before + words):
            start = block.start_char + len(before)
            yield Pico(**reading.cite(block, start, start + len(words), "pico", element, words), element=element)

    before = "Conditions: "
    for condition in protocol.conditions_module.conditions:
        yield from rows("population", f"{at}/conditionsModule", before, condition)
        before += f"{canonical(condition)}; "
    roles = {(given.name, given.role) for given in interventions}
    for index, given in enumerate(protocol.arms_interventions_module.interventions):
        for role, element in _ELEMENTS.items():
            if (given.name, role) in roles:
                locator = f"{at}/armsInterventionsModule/interventions/{index}"
                yield from rows(element, locator, "Intervention: ", given.name)
    planned = protocol.outcomes_module
    kinds = {
        "primary": planned.primary_outcomes,
        "secondary": planned.secondary_outcomes,
        "other": planned.other_outcomes,
    }
    for kind, outcomes in kinds.items():
        for index, outcome in enumerate(outcomes):
            yield from rows("outcome", f"{at}/outcomesModule/{kind}Outcomes/{index}", "", outcome.measure)
    posted = study.results_section.outcome_measures_module.outcome_measures if study.results_section else ()
    for index, measure in enumerate(posted):
        locator = f"{root}/resultsSection/outcomeMeasuresModule/outcomeMeasures/{index}"
        if heading := blocks.get(locator):
            yield from rows("outcome", locator, "".join(heading.text.partition(": ")[:2]), measure.title)
