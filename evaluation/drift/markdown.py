"""A report as a page of Markdown, which also reads well in a log."""

import re
from collections.abc import Iterator, Sequence

from evaluation.drift import Report
from evaluation.drift.alerts import by_key
from evaluation.markdown_tables import markdown_table
from schemas.quality import Measurement

_MARKUP = re.compile(r"[\\|<>\[\]*_]")


def markdown_of(report: Report) -> str:
    return "\n".join(_lines(report))


def _lines(report: Report) -> Iterator[str]:
    yield f"# Quality on {report.reported_at:%Y-%m-%d}\n"
    if report.earlier:
        since = report.earlier[0][0].reported_at
        yield f"Compared with the report of {since:%Y-%m-%d %H:%M} UTC. Brackets hold the change since then."
    else:
        yield "This is the first report. The next is compared with it."
    yield "\n## Alerts\n"
    yield from [f"- {_text(alert)}." for alert in report.alerts] or ["None."]
    yield from (f"\nNot measured: {_text(reason)}." for reason in report.not_measured)
    yield "\n## Over time\n"
    yield from _trend(report, [each for each in report.measurements if (each.subject, each.cohort) == ("all", "all")])
    for title, section, cohort in (
        ("By source", "source", "all"),
        ("New documents, by source", "source", "new"),
        ("By condition", "condition", "all"),
        ("Searches", "search", "all"),
    ):
        if own := [
            each
            for each in report.measurements
            if (each.section, each.cohort) == (section, cohort) and each.subject != "all"
        ]:
            yield f"\n## {title}\n"
            yield from _breakdown(report, own)
    if ratios := [each for each in report.measurements if each.section == "hazard ratios"]:
        yield "\n## Hazard ratios\n"
        rows = [[_subject(report, each), each.name, each.cohort, _number(each), f"{each.cases:,}"] for each in ratios]
        yield from markdown_table(["Of", "Figure", "Documents", "Value", "Cases"], rows)
    gold = [each for each in report.measurements if each.section == "gold"]
    for subject in dict.fromkeys(each.subject for each in gold):
        yield f"\n## {subject}\n"
        yield from _trend(report, [each for each in gold if each.subject == subject])


def _trend(report: Report, measurements: Sequence[Measurement]) -> Iterator[str]:
    earlier = [by_key(each) for each in report.earlier]
    rows = [
        [each.name, _number(each), *(_number(past[key]) if key in past else "" for past in earlier)]
        for key, each in by_key(measurements).items()
    ]
    return markdown_table(["Figure", "Now", *(f"{past[0].reported_at:%Y-%m-%d}" for past in report.earlier)], rows)


def _breakdown(report: Report, measurements: Sequence[Measurement]) -> Iterator[str]:
    last = by_key(report.earlier[0] if report.earlier else ())
    names = sorted({each.name for each in measurements})
    rows: dict[str, list[str]] = {}
    for key, each in by_key(measurements).items():
        change = _number(each, each.value - last[key].value, "+") if key in last else ""
        cell = _number(each) + (f" ({change})" if change.strip("+-0.") else "")
        rows.setdefault(each.subject, [_subject(report, each), *[""] * len(names)])[names.index(each.name) + 1] = cell
    return markdown_table(
        ["", *(name[0].upper() + name[1:] if name[1].islower() else name for name in names)], list(rows.values())
    )


def _subject(report: Report, measurement: Measurement) -> str:
    return _text(report.labels.get(measurement.subject, measurement.subject))


def _number(measurement: Measurement, value: float | None = None, sign: str = "") -> str:
    is_count = measurement.name == "documents" or measurement.section == "backlog"
    return f"{measurement.value if value is None else value:{sign},.{0 if is_count else 3}f}"


def _text(words: str) -> str:
    """A concept's label may come from a record."""
    return _MARKUP.sub(r"\\\g<0>", "".join(sign if sign.isprintable() else " " for sign in words))
