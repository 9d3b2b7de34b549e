"""What guidelines recommend, in their own words and grades."""

from msgspec import Struct

from briefing import phrases
from briefing.citations import Statement
from briefing.grouping import firsts, grouped
from briefing.layout import (
    Block,
    Cell,
    Cite,
    Fold,
    Link,
    Section,
    SourceLink,
    Table,
    aside,
    caution,
    folded,
    joined,
    line,
    note,
    say,
    strong,
)
from briefing.scope import Scope
from retrieval.rows import Row

_SHOWN = 30
_ELSEWHERE = 8
_OPEN = 6
_LONGEST = 520


class Stance(Struct):
    guidelines: int
    recommendations: list[Statement]
    not_shown: int
    other_conditions: list[Statement]  # on the topic's treatment, in guidelines that are not about its condition
    withheld: int  # by the licence tier


def gather(scope: Scope) -> Stance:
    naming, topic = scope.naming, scope.topic
    subjects = topic.treatments or topic.required
    named = set.intersection(*(naming.documents(each, "text") for each in subjects))
    rows = [
        row
        for row in scope.snapshot.scan("recommendations", doc_id=named)
        if not row["flags"] and not scope.cite.document(row["doc_id"])["retracted"]
    ]
    # A treatment must be named in the statement itself; the condition may be the guideline's own.
    rows = [row for row in rows if naming.names_all(subjects, row["doc_id"], _spans(scope, row, not topic.treatments))]
    rows = firsts(rows, lambda row: " ".join(row["quote"].split()))
    readable = scope.cite.readable(rows)
    by_condition = grouped(
        readable, lambda row: naming.names_all(topic.required, row["doc_id"], _spans(scope, row, True))
    )
    on_topic, elsewhere = (_ranked(scope, by_condition.get(key, [])) for key in (True, False))
    return Stance(
        len({row["doc_id"] for row in on_topic}),
        [scope.cite.fact(row) for row in on_topic[:_SHOWN]],
        len(on_topic[_SHOWN:]),
        [scope.cite.fact(row) for row in elsewhere[:_ELSEWHERE]],
        len(rows) - len(readable),
    )


def _spans(scope: Scope, row: Row, with_title: bool) -> list[Row]:
    spans = [row, {"start_char": row["lead_in_start"] or 0, "end_char": row["lead_in_end"] or 0}]
    return [*spans, _title(scope, row)] if with_title else spans


def _title(scope: Scope, row: Row) -> Row:
    return {"start_char": 0, "end_char": len(scope.cite.document(row["doc_id"])["title"] or "")}


def _ranked(scope: Scope, rows: list[Row]) -> list[Row]:
    """The bodies take turns, newest first, each with its graded and directive statements before the others.

    Guidelines whose title names the topic go before those that only touch on it.
    """

    def nearness(row: Row) -> tuple[bool, bool]:
        return not row["is_direct"], not _is_in_title(scope, row)

    def rank(row: Row) -> tuple[bool, ...]:
        return *nearness(row), not row["grade"], row["direction"] is None

    rows = [row | {"is_direct": _is_direct(scope, row)} for row in rows]
    bodies = grouped(sorted(rows, key=lambda row: -(row["year"] or 0)), lambda row: row["body"]).values()
    turns = [(turn, row) for own in bodies for turn, row in enumerate(sorted(own, key=rank))]
    return [row for _, row in sorted(turns, key=lambda each: (nearness(each[1]), each[0]))]


def _is_in_title(scope: Scope, row: Row) -> bool:
    return scope.naming.names_all(scope.topic.required, row["doc_id"], [_title(scope, row)])


def _is_direct(scope: Scope, row: Row) -> bool:
    """Its first sentence names the treatment; a later one may only refer to advice elsewhere.

    Where the topic is a condition, the guideline is on that, and does not just name it as a reason to avoid a drug.
    """
    if not scope.topic.treatments:
        return _is_in_title(scope, row)
    end = row["start_char"] + len(row["quote"].partition(". ")[0][:300])
    return scope.naming.names_all(scope.topic.treatments, row["doc_id"], [row | {"end_char": end}])


def lay_out(stance: Stance, topic: str) -> Section:
    blocks: list[Block] = [say(f"No guideline in the corpus makes a recommendation on {topic}.")]
    if stance.recommendations:
        blocks = [
            note("Grades are each body's own and are not comparable. Check that a guideline is still current."),
            *folded(_table(stance.recommendations), _OPEN, "recommendations"),
        ]
    elif stance.withheld:
        blocks = []
    if stance.not_shown:
        blocks.append(note(f"Not shown: {phrases.counted(stance.not_shown, 'more recommendation')}."))
    if stance.withheld:
        blocks.append(note(f"Withheld under their licences: {phrases.counted(stance.withheld, 'recommendation')}."))
    if stance.other_conditions:
        blocks.append(
            Fold("What guidelines say of the treatment in other conditions", [_table(stance.other_conditions)])
        )
    return Section("guidelines", "Guidelines", blocks)


def _table(recommendations: list[Statement]) -> Table:
    rows: list[list[Cell]] = []
    for row in recommendations:
        body = " ".join(map(str, filter(None, [phrases.opening(row["body"] or "Body not stated", 70), row["year"]])))
        lead_in = (
            [aside(phrases.opening(row["lead_in"], 240))]
            if row["lead_in"] and row["lead_in"] not in row["quote"]
            else []
        )
        against = [caution("Against")] if row["direction"] == "against" else []
        rows.append(
            [
                [strong(body), aside(SourceLink(phrases.opening(row["source_name"], 80), row["doc_id"]))],
                [*lead_in, line(Cite(phrases.opening(row["quote"], _LONGEST), row))],
                [row["grade"] or "Ungraded", *against, aside(row["scheme"] or "")],
            ]
        )
    return Table("Recommendations", ["Body", "Recommendation", "Grade"], rows)


def in_brief(row: Statement, stance: Stance) -> Block:
    said = phrases.parts(phrases.opening(row["body"] or row["source_name"], 70), row["year"], row["grade"])
    others = len(stance.recommendations) + stance.not_shown - 1
    more = [Link(phrases.counted(others, "more recommendation"), "guidelines")] if others else []
    return say(
        strong("From a guideline: "),
        Cite(phrases.opening(row["quote"], 520), row),
        aside(*joined([said, *more], " · ")),
    )
