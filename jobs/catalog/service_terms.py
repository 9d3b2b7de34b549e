"""Terms from what RxNav, ChEMBL and ICD-11 reply. A code is taken only where it is the one exact match."""

from collections.abc import Callable, Iterable, Sequence

import msgspec

from jobs.parse.fields import pick, pick_texts
from ontology.catalog import Catalog
from ontology.licences import redacted
from ontology.statements import Ingredient, LabelledProduct, Statement, TrialDrug, stated_terms
from schemas.concepts import FINDINGS, Concept, Term

Replies = Callable[[str, Sequence[str]], dict[str, bytes]]  # from a source and ids, to its reply for each

# Its trade names include those of combinations, which are not names of any one ingredient.
_CHEMBL_NAMES = "molecules[].molecule_synonyms[?syn_type == 'RESEARCH_CODE' || syn_type == 'INN'][].molecule_synonym"
_CHEMBL_MECHANISMS = "mechanisms[?action_type && direct_interaction == `1`].mechanism_of_action"
# A reply also has the classes of combinations that hold the drug.
_CLASSES = "rxclassDrugInfoList.rxclassDrugInfo[?minConcept.rxcui == '{rxcui}'].rxclassMinConceptItem.className"


def rxnav_terms(concepts: list[Concept], catalog: Catalog, ask: Replies) -> list[Term]:
    drugs = {unii: each for each in concepts if each.family == "drug" and (unii := _only(_codes(each, "UNII")))}
    replies = ask("rxnav", list(drugs))
    rxcuis = {unii: _only(_texts("idGroup.rxnormId", replies.get(unii))) for unii in drugs}
    coded = {rxcui: drugs[unii] for unii, rxcui in rxcuis.items() if rxcui and rxcui.isdecimal()}
    replies = ask("rxclass", list(coded))
    classes = [
        _classed(drug, _texts(_CLASSES.format(rxcui=rxcui), replies.get(rxcui)), "EPC") for rxcui, drug in coded.items()
    ]
    return [*(_mapped(drug, f"RXCUI:{rxcui}") for rxcui, drug in coded.items()), *stated_terms(classes, catalog)]


def chembl_terms(concepts: list[Concept], catalog: Catalog, ask: Replies) -> list[Term]:
    drugs = _by_open_label(each for each in concepts if each.family == "drug" and "/" not in each.label)
    replies = ask("chembl", list(drugs))
    ids = {name: _only(_texts("molecules[].molecule_chembl_id", replies.get(name))) for name in drugs}
    coded = {code: name for name, code in ids.items() if code}
    statements: list[Statement] = [
        TrialDrug(name, (other,)) for name in coded.values() for other in _texts(_CHEMBL_NAMES, replies[name])
    ]
    replies = ask("chembl_mechanism", list(coded))
    statements += [
        _classed(drugs[name], _texts(_CHEMBL_MECHANISMS, replies.get(code)), "MoA") for code, name in coded.items()
    ]
    return [
        *(_mapped(drugs[name], f"CHEMBL:{code}") for code, name in coded.items()),
        *stated_terms(statements, catalog),
    ]


def icd11_terms(concepts: list[Concept], catalog: Catalog, ask: Replies) -> list[Term]:
    conditions = _by_open_label(each for each in concepts if each.family in FINDINGS and not _codes(each, "ICD11"))
    replies, terms = ask("icd11", list(conditions)), []
    for label, condition in conditions.items():
        names = {name.text.casefold() for name in condition.synonyms if name.kind in ("label", "exact")}
        found = pick("destinationEntities[?theCode].[title, theCode]", msgspec.json.decode(replies.get(label, b"{}")))
        # A code with & or / is several codes put together.
        codes = [
            code
            for title, code in (found if isinstance(found, list) else ())
            if str(title).casefold() in names and str(code).replace(".", "").isalnum()
        ]
        if code := _only(codes):
            terms.append(_mapped(condition, f"ICD11:{code}"))
    return terms


SERVICES = {"rxnav": rxnav_terms, "chembl": chembl_terms, "icd11": icd11_terms}


def _by_open_label(concepts: Iterable[Concept]) -> dict[str, Concept]:
    """Licensed names are not ours to send."""
    return {shown.label: each for each in concepts if (shown := redacted(each, ())).synonyms}


def _mapped(concept: Concept, code: str) -> Term:
    return Term(concept.concept_id, concept.family, "", same_as=(code,))


def _classed(drug: Concept, classes: list[str], kind: str) -> LabelledProduct:
    ingredient = Ingredient(drug.label, _only(_codes(drug, "UNII")))
    return LabelledProduct((ingredient,), classes=tuple(f"{name} [{kind}]" for name in sorted(set(classes))))


def _codes(concept: Concept, prefix: str) -> list[str]:
    return [code.removeprefix(f"{prefix}:") for code in concept.exact_codes if code.startswith(f"{prefix}:")]


def _texts(expression: str, reply: bytes | None) -> list[str]:
    return pick_texts(expression, msgspec.json.decode(reply)) if reply else []


def _only(values: list[str]) -> str | None:
    return values[0] if len(set(values)) == 1 else None
