"""Evidence: an estimate with what it is of, or a recommendation whose evidence its issuer graded."""

from fhir_export.codes import CODINGS, coded
from fhir_export.elements import Json, element, markdown, notes, one_line, present, quotation, reference
from fhir_export.source import Source
from fhir_export.statistic import statistic
from fhir_export.variables import Variable, effect_variables
from fhir_export.wording import NO_OUTCOME, is_registered, margin_test, recommendation_words, short_label
from retrieval.rows import Row

_RETRACTED = "The source was retracted. Do not rely on this."
_EXTRACTED = "Read by software from the source's text or tables. Check the quote before repeating it."
_REVIEWED = {
    "accepted": "Read by software, and checked against the source by a reviewer.",
    "corrected": "Read by software, and corrected from the source by a reviewer.",
}


def effect_evidence(source: Source, entry: Row) -> Json:
    effect = source.facts("effects")[entry["fact_id"]]
    definitions = [_definition(variable, effect) for variable in effect_variables(effect)]
    if effect["subgroup"]:
        subgroup = {"description": markdown(effect["subgroup"]), "variableRole": coded("role", "subgroup")}
        definitions.insert(1, subgroup)
    if not effect["outcome"]:
        unknown = f"{NO_OUTCOME}. The quote may name it."
        definitions.append({"description": unknown, "variableRole": coded("role", "outcome")})
    study = source.study or {}
    # Where the registry's type leaves non-inferiority and equivalence open, so do we.
    goal = None if " or " in (margin_test(effect) or "") else effect["hypothesis"]
    return source.artifact(
        entry,
        useContext=_contexts(source, entry),
        note=notes(source.document["retracted"] and _RETRACTED, _reading(effect, is_registered(effect))),
        variableDefinition=definitions,
        studyDesign=present(*(coded("design", of) for of in (study.get("study_type"), study.get("allocation"), goal))),
        statistic=[statistic(source, effect)],
    )


def recommendation_evidence(source: Source, entry: Row) -> Json:
    """A grade is of the evidence behind the statement, so it is never moved onto an estimate."""
    row = source.facts("recommendations")[entry["fact_id"]]
    definitions = [
        row["population"] and {"description": markdown(row["population"]), "variableRole": coded("role", "population")},
        {"description": "The action that the assertion names.", "variableRole": coded("role", "arm")},
    ]
    scheme = row["scheme"] or "scheme not identified"
    certainty = element(
        description=markdown(f"Of the evidence behind the recommendation: {row['grade'] or row['certainty']}"),
        type=coded("certainty", "overall"),
        # FHIR's ratings are GRADE's. Other schemes' letters are not mapped onto them.
        rating=coded("GRADE", row["certainty"] if row["scheme"] == "GRADE" else None, f"{row['certainty']} ({scheme})"),
        rater=one_line(row["body"]),
    )
    return source.artifact(
        entry,
        extension=quotation(row, source.text_address),
        useContext=_contexts(source, entry),
        assertion=markdown(recommendation_words(row)),
        note=notes(source.document["retracted"] and _RETRACTED, _reading(row, False)),
        variableDefinition=present(*definitions),
        certainty=[certainty],
    )


def _reading(row: Row, is_data: bool) -> str | None:
    return _REVIEWED.get(row["review"], None if is_data else _EXTRACTED)


def _definition(variable: Variable, effect: Row) -> Json:
    # Under a composite's title may stand an analysis of death alone, and a table's row may be of a subgroup.
    may_narrow = variable.kind == "outcome" or (variable.kind == "population" and not is_registered(effect))
    label = may_narrow and short_label(effect)
    return element(
        description=markdown(variable.words),
        note=notes(f"This result's own label may narrow it: {label}" if label else None),
        variableRole=coded("role", variable.role),
        observed=reference(variable.address, variable.words),
    )


def _contexts(source: Source, entry: Row) -> list[Json]:
    values = {
        "outcome_type": present(coded("outcome_type", entry["outcome_type"])),
        "drug": source.concepts(entry["drugs"]),
        "condition": source.concepts(entry["conditions"]),
    }
    return [
        {"code": CODINGS["context", kind], "valueCodeableConcept": value} for kind in values for value in values[kind]
    ]
