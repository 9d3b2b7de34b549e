"""A registry record as a ResearchStudy."""

import re

from extraction.registry.wording import words
from fhir_export.codes import coded
from fhir_export.elements import Json, element, markdown, notes, one_line, present, reference
from fhir_export.source import Source, identifiers
from retrieval.rows import Row

_DATE = re.compile(r"[12][0-9]{3}(?:-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12][0-9]|3[01]))?)?")


def research_study(source: Source, entry: Row) -> Json:
    (study,) = source.rows("studies")
    links = {link.partition("/")[0]: reference(link) for link in entry["links"]}
    size = {"ACTUAL": "actualNumber", "ESTIMATED": "targetNumber"}.get(study["enrollment_type"])
    is_counted = size and study["enrollment"] is not None and 0 <= study["enrollment"] < 2**31
    return element(
        identifier=identifiers(entry),
        title=entry["title"],
        label=present(study["acronym"] and {"type": coded("title", "acronym"), "value": study["acronym"]}),
        relatedArtifact=[{"type": "derived-from", "resourceReference": links["Citation"]}],
        status=entry["status"],
        phase=coded("phase", study["phase"]) or element(text=words(study["phase"])),
        studyDesign=present(coded("design", study["study_type"]), coded("design", study["allocation"])),
        focus=[{"concept": concept} for concept in _named(source, "study_interventions", role="tested")],
        condition=_named(source, "study_conditions"),
        period=_period(study),
        note=notes(_left_out(source)),
        associatedParty=present(study["sponsor"] and {"name": study["sponsor"], "role": coded("party", "sponsor")}),
        progressStatus=present(element(state=coded("progress", study["status"], words(study["status"])))),
        whyStopped=element(text=one_line(study["why_stopped"])),
        recruitment=element(
            **({str(size): study["enrollment"]} if is_counted else {}), eligibility=links.get("EvidenceVariable")
        ),
        comparisonGroup=[
            element(
                name=one_line(arm["label"]) or arm["arm_id"],
                type=coded("arm", arm["arm_type"]),
                description=markdown(arm["description"]),
            )
            for arm in source.rows("arms")
        ],
    )


def _named(source: Source, table: str, **where: str) -> list[Json]:
    """Each concept under its own name, as one field can hold several; a field that holds none, in its own words."""
    rows = source.snapshot.rows(table, doc_id=source.doc_id, **where)
    plain = dict.fromkeys(one_line(row["name"]) for row in rows if not row["concept_id"])
    concepts = source.concepts(dict.fromkeys(row["concept_id"] for row in rows))
    return concepts + [{"text": name} for name in plain if name]


def _period(study: Row) -> Json:
    start, end = (
        date if _DATE.fullmatch(date or "") else "" for date in (study["start_date"], study["completion_date"])
    )
    return {} if start and end and start[: len(end)] > end[: len(start)] else element(start=start, end=end)


def _left_out(source: Source) -> str | None:
    """So that nobody takes a study's Evidence for all of its results."""
    effects = source.rows("effects")
    doubtful = sum(bool(effect["flags"]) for effect in effects)
    bare = sum(effect["value"] is None and not effect["flags"] for effect in effects)
    if doubtful or bare:
        return (
            f"Of the record's {len(effects)} analyses, {bare} give no estimate and {doubtful} have numbers in doubt. "
            "These have no Evidence; they are in the record's text."
        )
    if not effects and source.study and source.study["has_results"]:
        return (
            "The record has results and no statistical analysis, so it gives no Evidence. The results are in its text."
        )
    return None
