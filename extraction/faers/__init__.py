"""A FAERS report's rows, read as data. Nothing ties one of its drugs to one of its reactions."""

from collections.abc import Iterator

from extraction.faers.record import read_report
from extraction.reading import Provenance, Reading
from schemas.faers import FaersDrug, FaersReaction, FaersReport


def faers(content: bytes, reading: Reading) -> Iterator[FaersReport | FaersDrug | FaersReaction]:
    """`reading` is of the document that the parser made from `content`."""
    if reading.document.source != "faers":
        return
    report = read_report(content)
    blocks = {block.locator: block for block in reading.blocks if block.block_type in ("paragraph", "list_item")}

    def cite(locator: str, *says: object) -> Provenance:
        block = blocks[locator]
        return reading.cite(block, block.start_char, block.end_char, "faers", *says)

    yield FaersReport(
        **cite(""),
        report_id=report.report_id,
        received=report.received,
        country=report.country,
        reporter=report.reporter,
        serious=report.serious,
        seriousness=report.seriousness,
        sex=report.sex,
        age=float(report.age) if report.age else None,
        age_unit=report.age_unit,
    )
    for locator, drug in report.drugs.items():
        yield FaersDrug(**cite(locator, *drug), report_id=report.report_id, **drug._asdict())
    for locator, reaction in report.reactions.items():
        yield FaersReaction(**cite(locator, *reaction), report_id=report.report_id, **reaction._asdict())
