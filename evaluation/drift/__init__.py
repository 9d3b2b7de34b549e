"""The report on quality: what a home's own rows say of it, beside what earlier reports found. See docs/operation.md."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from evaluation.drift.alerts import alerts
from evaluation.drift.measurements import backlog, gold_figures, of_the_rows
from evaluation.drift.sentinels import sentinel_searches
from evaluation.tasks import evaluate
from jobs.catalog import open_catalog
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from lakehouse.tables import from_arrow, to_arrow
from lakehouse.turns import writing
from ontology.licences import redacted
from schemas.errors import MedkgError, UsageError
from schemas.home import Home
from schemas.quality import Measurement

_REPORTS_SHOWN = 4
_EARLIER = f"""
    SELECT * FROM stored_quality_figures WHERE reported_at <= ?
    QUALIFY dense_rank() OVER (ORDER BY reported_at DESC) <= {_REPORTS_SHOWN}
"""


class Report(Struct):
    reported_at: datetime
    alerts: list[str]
    measurements: list[Measurement]
    earlier: list[list[Measurement]]  # the latest first, which is the one that this is compared with
    labels: dict[str, str]  # of the subjects that are concepts
    not_measured: list[str]


def report_on(home: Home, gold: Sequence[Path], against: datetime | None = None) -> Report:
    if not (lake := Lakehouse(home.lakehouse_uri)).exists:
        raise MedkgError(
            f"{home.location} holds nothing to report on; name the home with --home, or run `med run PATH`"
        )
    now, views, catalog = datetime.now(UTC), Views(lake, frugal=True), open_catalog(home)
    stored = from_arrow(Measurement, views.batches(_EARLIER, [against or now]).read_all())
    if against and not stored:
        raise UsageError(f"no report was kept by {against:%Y-%m-%d %H:%M} UTC; `med sql` has them in quality_figures")
    times = sorted({each.reported_at for each in stored}, reverse=True)
    earlier = [[each for each in stored if each.reported_at == time] for time in times]
    last = earlier[0] if earlier else []

    def label(subject: str) -> str:
        concepts = [catalog.get(part) for part in subject.split(" ")]
        return " ".join(redacted(each, home.settings.licences.held).label for each in concepts if each)

    scored = gold_figures(evaluate(gold, (), home), now)
    measured = [*scored, *of_the_rows(views, last, now), *backlog(home, views, now)]
    try:
        measured += sentinel_searches(home, views, last, label, now)
        not_measured = []
    except MedkgError as error:
        not_measured = [f"search: {error}"]
    subjects = {each.subject for each in measured if each.section in ("condition", "hazard ratios", "search")}
    labels = {subject: label(subject) for subject in sorted(subjects) if label(subject)}
    return Report(now, list(alerts(measured, last, labels)), measured, earlier, labels, not_measured)


def keep(home: Home, report: Report) -> None:
    with writing(home.location):
        Lakehouse(home.lakehouse_uri).append(Measurement, to_arrow(Measurement, report.measurements))
