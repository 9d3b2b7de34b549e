"""A night's records, and all that a home shows, for comparing one that was disturbed with one that was not."""

from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from lakehouse.tables import STAGE_TABLES
from tests.records import adverse_events, citation, citations, hazard_ratio, outcome, study

STAGES = ("parse", "chunk", "link", "extract", "embed", "publish", "maintain")
_TIMELESS = {
    **{table.name: f"FROM {table.name}" for table in STAGE_TABLES.values() if table.name != "raw"},
    "raw_records": "SELECT version_id, origin, content FROM raw_records",
    # Maintenance removes a superseded version's other entries once there are enough of them.
    "ledger": """SELECT * EXCLUDE (finished_at) FROM ledger
        WHERE stage NOT IN ('chunk', 'link', 'embed') OR version_id IN (SELECT version_id FROM current_versions)""",
    "dead_letters": "SELECT * EXCLUDE (finished_at) FROM dead_letters",
    "concepts": "SELECT concept_id FROM concepts",
    "study_documents": "FROM study_documents",
}


def deletion(pmid):
    return f'<DeleteCitation><PMID Version="1">{pmid}</PMID></DeleteCitation>'


def night(med, number):
    """Two new trials and two papers, a new version of an earlier one of each, and a deletion."""
    events = adverse_events(["Drug", "Placebo"], serious=[("Nausea", (number, 99), (1, 99))])
    results = {"outcomes": [outcome(values=["1", "2"], analysis=hazard_ratio(f"0.7{number + 1}"))], "events": events}
    keys = [2 * number + 1, 2 * number + 2, *[2 * number] * bool(number)]
    trials = [study(f"NCT9{key:07}", f"Aspirin {number}", f"{2030 + number}-01-01", **results) for key in keys]
    abstract = f"Aspirin 10 mg daily reduced stroke in {number + 20} adults (HR 0.8, 95% CI 0.7 to 0.9)."
    papers = [citation(key, abstract, revised=2030 + number) for key in keys] + [deletion(2 * number - 1)] * bool(
        number
    )
    med.write(f"{number}/papers.xml", citations(*papers))
    return med.write(f"{number}/trials.json", {"studies": trials}).parent


def shown(home):
    """Each view as the count and a digest of its rows."""
    views = Views(Lakehouse(f"{home}/lakehouse"))
    digest = "SELECT count(*), sum(hash(t::VARCHAR)) FROM ({}) AS t"
    return {view: views.query(digest.format(rows)).fetchall()[0] for view, rows in _TIMELESS.items()}
