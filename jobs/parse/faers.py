"""A FAERS report as readable text."""

from urllib.parse import quote

from extraction.building.builder import DocumentBuilder
from extraction.faers.record import Report, read_report
from jobs.parse.ctgov_results import labelled
from schemas.documents import Document
from schemas.ledger import RawRecord


def parse_faers(raw: RawRecord) -> DocumentBuilder:
    report = read_report(raw.content)
    builder = DocumentBuilder(_document(report), "/safetyreportid")
    overview = {
        "Spontaneous report": report.report_id,
        "Received": report.received,
        "Country": report.country,
        "Reporter": report.reporter,
        "Serious": {True: "yes", False: "no", None: None}[report.serious],
        "Seriousness": "; ".join(report.seriousness),
        "Sex": report.sex,
        "Age": report.age and f"{report.age} {report.age_unit or ''}",
    }
    with builder.section("Report", "", heading=False):
        builder.add("paragraph", labelled(overview), "")
    with builder.section("Reported drugs", "/patient/drug", heading=bool(report.drugs)):
        for locator, drug in report.drugs.items():
            fields = {"Drug": drug.drug, "Role": drug.role, "Active substance": drug.active_substance}
            fields |= {"Indication": drug.indication, "Dose": drug.dose_text, "Route": drug.route}
            builder.add("list_item", labelled(fields), locator, 1)
    with builder.section("Reported reactions", "/patient/reaction", heading=bool(report.reactions)):
        for locator, reaction in report.reactions.items():
            builder.add("list_item", labelled({"Reaction": reaction.term, "Outcome": reaction.outcome}), locator, 1)
    return builder


def _document(report: Report) -> Document:
    year = (report.received or "")[:4]
    return Document(
        source="faers",
        source_id=report.report_id,
        title=f"FAERS report {report.report_id}",
        year=int(year) if year.isdecimal() else None,
        url=f"https://api.fda.gov/drug/event.json?search=safetyreportid:%22{quote(report.report_id, safe='')}%22",
        licence="CC0 1.0",
        publisher="U.S. Food and Drug Administration",
        document_types=["Spontaneous adverse event report"],
        revision=f"{report.version:0>6}:{report.updated or ''}",
    )
