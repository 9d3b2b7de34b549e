"""Recommendations from guidelines: each statement with its issuer, grade, direction and population."""

import re
from collections import defaultdict
from collections.abc import Iterator

from extraction.reading import Reading
from extraction.recommendations.grades import Grade
from extraction.recommendations.issuers import Issuer, Issuers
from extraction.recommendations.statements import Statement, prose_statements, table_statements
from extraction.recommendations.wording import direction, is_directive, population
from schemas.documents import PATH_SEPARATOR
from schemas.recommendations import USPSTF_TYPE, Recommendation

# Sections that explain grades, or tell of other guidelines and of how this one was made.
_OTHER_SECTION = re.compile(
    r"(?i)(?:^| > )(?:definitions?(?: >|$)|references|methodology|areas of agreement|recommendations of others"
    r"|[^>]{0,60}(?:(?:rating|grading) (?:schemes?|system)|grades mean|grade definitions|for research|research recomm))"
)
_DEFINITIONS = re.compile(r"(?i)definitions?")
_SUMMARY_FIELD = "Recommendations > Major Recommendations"
_ON_RECOMMENDATIONS = re.compile(r"(?i)recommendation|guidance statement")
_NUMBERED = re.compile(r"(?i)(?:recommendation|guid\w+ statement|good practice statement)(?: [\d.]{1,8}\w?)?[:.] ")
_REVIEWED_IN = re.compile(r"\[(?:new )?20\d\d(?:, amended 20\d\d)?\]$")  # as NICE dates each recommendation
_WE_RECOMMEND = re.compile(r"(?:^|, )[Ww]e (?:recommend|suggest)\b")
_DEFINES_A_GRADE = re.compile(
    r"(?i)\b(?:recommends|against|providing|of|provide) (?:the|this) service\b"
    r"|\b(?:are|is) (?:defined|provided) at the end|grades its recommendations"
    r"|\bindicates? that the evid|^(?:grade |level |class )?(?:[A-E]|I{1,3}[ab]?|strong|weak|conditional)"
    r"(?: recommendations?)?(?::| means| [–—=-] )"
)


def recommendations(reading: Reading) -> Iterator[Recommendation]:
    document = reading.document
    if not document.is_guideline:
        return
    issuers = Issuers(reading)
    if USPSTF_TYPE in document.document_types:
        yield from _uspstf(reading, issuers)
        return
    by_issuer: dict[Issuer | None, list[Statement]] = defaultdict(list)
    for statement in _statements(reading):
        if not _DEFINES_A_GRADE.search(document.text[statement.start : statement.end]):
            labels = [*statement.labels, *reversed(statement.block.path.split(PATH_SEPARATOR))]
            by_issuer[issuers.labelled(labels)].append(statement)
    has_section = any(_ON_RECOMMENDATIONS.search(block.path) for block in reading.blocks)
    for issuer, statements in by_issuer.items():
        # Where a body grades its recommendations, the prose between them is commentary.
        grades_them = any(statement.grade for statement in statements)
        for statement in statements:
            words, block = document.text[statement.start : statement.end], statement.block
            in_section = not has_section or block.table_id or _ON_RECOMMENDATIONS.search(block.path)
            is_plain = in_section and not grades_them and (issuer or len(by_issuer) < 3) and is_directive(words)
            is_marked = _NUMBERED.match(words) or _WE_RECOMMEND.search(words) or _REVIEWED_IN.search(words)
            if statement.grade or is_plain or is_marked:
                yield _row(reading, statement, issuers, issuer)


def _statements(reading: Reading) -> Iterator[Statement]:
    blocks = [block for block in reading.blocks if not _OTHER_SECTION.search(block.path)]
    if "Guideline summary" in reading.document.document_types:
        # A summary's field ends with the definitions of its grades, whose subheadings may be of any rank.
        field = [block for block in reading.blocks if block.path.startswith(_SUMMARY_FIELD)]
        ends = [block.start_char for block in field if _DEFINITIONS.fullmatch(block.text.rstrip(":"))]
        blocks = [
            block
            for block in blocks
            if block.path.startswith(_SUMMARY_FIELD) and block.start_char < max(ends, default=block.end_char)
        ]
    yield from prose_statements(blocks, reading.document.text)
    kept = {block.table_id for block in blocks}
    for table in reading.tables:
        if table.block.table_id in kept:
            yield from table_statements(table, reading.document.text)


def _uspstf(reading: Reading, issuers: Issuers) -> Iterator[Recommendation]:
    """The record gives its grade as data, and its population after the title's `--`."""
    blocks = {block.locator: block for block in reading.blocks}
    if not (words := blocks.get("/text")):
        return
    statement = Statement(words, words.start_char, words.end_char)
    if line := blocks.get("/grade"):
        start, end = line.start_char + len("Grade: "), line.end_char - len(".")
        grade = Grade(start, end, "USPSTF", reading.document.text[start:end], None)
        statement = statement._replace(end=line.end_char, grade=grade)
    if (title := blocks.get("/title")) and (people := title.text.partition("--")[2].strip()):
        statement = statement._replace(population=(title.end_char - len(people), title.end_char))
    yield _row(reading, statement, issuers, None)


def _row(reading: Reading, statement: Statement, issuers: Issuers, issuer: Issuer | None) -> Recommendation:
    text, grade, lead_in = reading.document.text, statement.grade, statement.lead_in
    words = text[statement.start : statement.end]
    row = Recommendation(
        **reading.cite(statement.block, statement.start, statement.end, "recommendation", words),
        body=issuers.body(issuer, words),
        year=issuer.year if issuer else reading.document.year,
    )
    if grade:
        row.grade, row.grade_start, row.grade_end = text[grade.start : grade.end], grade.start, grade.end
        row.strength, row.certainty, row.scheme = grade.strength, grade.certainty, grade.scheme
        if not row.scheme and row.grade.lower() in ("a", "b", "c", "d", "i", "strong", "weak", "conditional"):
            row.scheme = issuers.scheme(issuer, is_letter=len(row.grade) == 1)
    if lead_in:
        row.lead_in, row.lead_in_start, row.lead_in_end = lead_in.text, lead_in.start_char, lead_in.end_char
    # An item of a list takes its direction from the words that open the list: "We recommend against:".
    told = f"{lead_in.text.rstrip(':')}: {words}" if lead_in else words
    row.direction = direction(told, row.grade or "", row.scheme, row.strength)
    if people := statement.population or _population(statement, words):
        row.population_start, row.population_end = people
        row.population = text[people[0] : people[1]]
    return row


def _population(statement: Statement, words: str) -> tuple[int, int] | None:
    lead_in = statement.lead_in
    grade_start = statement.grade.start - statement.start if statement.grade else len(words)
    places = [(words[: grade_start if grade_start > 0 else None].rstrip("([ "), statement.start)]
    for place, offset in [*places, *([(lead_in.text, lead_in.start_char)] if lead_in else [])]:
        if span := population(place):
            return offset + span[0], offset + span[1]
    return None
