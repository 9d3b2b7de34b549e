"""The concepts that a study's condition and intervention fields name."""

import re
from collections.abc import Collection, Mapping
from functools import cached_property

from extraction.registry.groups import active_parts, is_control
from extraction.registry.record import Intervention, Protocol
from ontology.catalog import Catalog
from ontology.linking.abbreviations import expansions
from ontology.linking.fields import link_name
from ontology.statements import TrialDrug, stated_names
from schemas.concepts import FINDINGS, Family
from schemas.facts import StudyCondition

# Drugs given side by side, unlike the fixed combination in "sacubitril/valsartan".
_ADDED = re.compile(r" \+ | plus | added to | on top of ", re.IGNORECASE)
_DRUGS: tuple[Family, ...] = ("drug", "drug_class")
_ACTS: tuple[Family, ...] = ("device", "procedure")
# By the registry's type, so that "Glucose monitoring" is no trial of glucose. Other types may be anything.
_FAMILIES: dict[str | None, tuple[Family, ...]] = {
    **dict.fromkeys(("DRUG", "BIOLOGICAL", "DIETARY_SUPPLEMENT"), _DRUGS),
    **dict.fromkeys(("DEVICE", "PROCEDURE", "RADIATION", "DIAGNOSTIC_TEST", "BEHAVIORAL"), _ACTS),
}


class StudyNames:
    def __init__(self, protocol: Protocol, catalog: Catalog) -> None:
        self._protocol, self._catalog = protocol, catalog

    def conditions(self) -> list[StudyCondition]:
        """One row for each concept in each condition, or one with none."""
        study_id = self._protocol.identification_module.nct_id
        return [
            StudyCondition(study_id=study_id, name=name, concept_id=concept_id)
            for name in self._protocol.conditions_module.conditions
            for concept_id in [*self._concepts(name, FINDINGS)] or (None,)
        ]

    def given_by(self, intervention: Intervention) -> list[str]:
        """A placebo is no concept, though its name holds the drug that it mimics."""
        if is_control(intervention.name):
            return []
        families = _FAMILIES.get(intervention.type, _DRUGS + _ACTS)
        parts = _ADDED.split(active_parts(intervention.name))
        found = list(dict.fromkeys(concept for part in parts for concept in self._concepts(part, families)))
        if not found and intervention.type in ("DRUG", "BIOLOGICAL"):
            # A code name that the catalog lacks, where the other names agree on one drug.
            others = {
                concept for name in intervention.other_names for concept in self._concepts(active_parts(name), {"drug"})
            }
            return list(others) if len(others) == 1 else []
        # In "SGLT2 inhibitor (dapagliflozin)" the class only describes the drug.
        return [
            one for one in found if not any(one in self._catalog.ancestors(other) for other in found if other != one)
        ]

    def _concepts(self, name: str, families: Collection[Family]) -> list[str]:
        mentions = link_name(name, self._catalog, families, self._stated, self._abbreviations)
        return list(dict.fromkeys(mention.concept_id for mention in mentions if mention.concept_id))

    @cached_property
    def _stated(self) -> Mapping[str, str]:
        given = self._protocol.arms_interventions_module.interventions
        drugs = [TrialDrug(each.name, tuple(each.other_names)) for each in given if each.type in ("DRUG", "BIOLOGICAL")]
        return stated_names(drugs, self._catalog)

    @cached_property
    def _abbreviations(self) -> Mapping[str, str]:
        names, description = self._protocol.identification_module, self._protocol.description_module
        return expansions("\n".join(filter(None, [names.brief_title, names.official_title, description.brief_summary])))
