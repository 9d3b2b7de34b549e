"""What guidelines recommend, in their own words and grades."""

import re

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
# What leads up to a condition that the advice is not for, and to a treatment that it is not about.
_WITHOUT = re.compile(
    r"\b(?:without|no (?:known |prior )?history|family history|free of)\b(?:[^.;]|\.\S|(?<=\.[eg])\.){0,120}$"
)
_BESIDE = re.compile(
    r"(?:for whom|combination with:?|add(?:ing|ed|-on)\b[^.;]{0,160} to|(?:controlled|treated) (?:on|with|by)|"
    r"despite|taking|receiving|tolerate|intolerant (?:of|to)|instead of|rather than) (?:an? |the )?$"
)
_TWICE_NEGATED = re.compile(r"\b(?:against|not)\b[^.;]{0,160}\b(?:avoid|stop|discontinu|withh[oe]ld|withdraw)")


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
    rows = [
        row
        for row in rows
        if topic.treatments or _is_in_title(scope, row) or not _is_always_after(scope, row, _WITHOUT)
    ]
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


def _is_always_after(scope: Scope, row: Row, cue: re.Pattern[str]) -> bool:
    """Wherever the statement or its lead-in names the topic's subject, such words lead up to it."""
    text, subjects = scope.cite.text(row["doc_id"]), scope.topic.treatments or scope.topic.required
    mentions = [mention for each in subjects for mention in scope.naming.mentions(each).get(row["doc_id"], ())]
    before = [
        text[span["start_char"] : mention["start_char"]]
        for span in _spans(scope, row, False)
        for mention in mentions
        if span["start_char"] <= mention["start_char"] < span["end_char"]
    ]
    return bool(before) and all(map(cue.search, before))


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

    rows = [row | {"is_beside": bool(scope.topic.treatments) and _is_always_after(scope, row, _BESIDE)} for row in rows]
    rows = [row | {"is_direct": not row["is_beside"] and _is_direct(scope, row)} for row in rows]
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
    blocks: list[Block] = [say(f"No recommendation on {topic} was found in the corpus.")]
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
        # Advice against avoiding a drug is not against the drug.
        is_against = row["direction"] == "against" and not _TWICE_NEGATED.search(row["quote"])
        marks = ["Advice on another treatment"] if row["is_beside"] else ["Against"] * is_against
        rows.append(
            [
                [strong(body), aside(SourceLink(phrases.opening(row["source_name"], 80), row["doc_id"]))],
                [*lead_in, line(Cite(phrases.opening(row["quote"], _LONGEST), row))],
                [row["grade"] or "Ungraded", *map(caution, marks), aside(row["scheme"] or "")],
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
