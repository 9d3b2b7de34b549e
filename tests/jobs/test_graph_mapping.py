"""What the graph makes of rows, without a server."""

import pytest
from msgspec.structs import replace

from extraction.soundness import violation
from jobs.graph.exposure import Treatments
from jobs.graph.mapping import subgraphs
from jobs.graph.plan import changed_documents
from jobs.graph.rows import DocumentRows
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from schemas.doses import Dose
from schemas.facts import AdverseEvent, Arm, Effect, StudyIntervention
from schemas.graph import GraphSettings
from schemas.links import MentionRow
from tests import graph_records
from tests.records import facts, study

SPAN = {"fact_id": "f", "study_id": None, "start_char": 0, "end_char": 4, "quote": "text", "locator": ""}
NAMES = ("keytruda", "letrozole", "ibrance", "polaris", "atomoxetine")
ADD_ON = [("High", "EXPERIMENTAL", "Aspirin", "Metformin"), ("Placebo", "PLACEBO_COMPARATOR", "Placebo", "Metformin")]
MISLISTED = [("Aspirin", "EXPERIMENTAL", "Aspirin", "Placebo"), ("Placebo", "PLACEBO_COMPARATOR", "Aspirin", "Placebo")]
RIVALS = [("A", "EXPERIMENTAL", "Aspirin"), ("Control", "ACTIVE_COMPARATOR", "Warfarin")]
MIXED = [("Part B", "EXPERIMENTAL", "Aspirin", "Placebo"), ("Saline", "NO_INTERVENTION", "Warfarin")]


@pytest.mark.parametrize(
    ("arms", "group", "expected"),
    [
        (ADD_ON, "High", "treated Aspirin:tested Metformin:background"),
        (ADD_ON, "Aspirin 100mg (Main Study)", "treated Aspirin:tested Metformin:background"),
        (ADD_ON, "Aspirin up to 300 mg", "treated Aspirin:tested Metformin:background"),
        (ADD_ON, "Placebo", "control Metformin:background"),
        (ADD_ON, "Metformin + Aspirin Placebo", "treated Metformin:background"),
        (ADD_ON, "Placebo Matching Aspirin", "control"),
        (ADD_ON, "Aspirin Placebo", "control"),
        (ADD_ON, "Placebo-Controlled Period: Aspirin", "treated Aspirin:tested Metformin:background"),
        *(
            (ADD_ON, name, "unknown")
            for name in ("Placebo/Aspirin", "Placebo - Aspirin", "Placebo to Aspirin", "Cohort 2")
        ),
        *(
            (ADD_ON, name, "unknown")
            for name in ("Aspirin, Then Placebo", "Off Aspirin", "Aspirin Run-in", "No Aspirin")
        ),
        (ADD_ON, "Prior Placebo Group", "unknown"),
        (MISLISTED, "Placebo", "control"),
        (RIVALS, "Control", "control Warfarin:comparator"),
        *((RIVALS, name, "unknown") for name in ("Aspirin or Warfarin", "Aspirin/Warfarin", "Warfarin (Core) OLE")),
        (MIXED, "Part B", "unknown"),
        (MIXED, "Saline", "unknown"),
    ],
)
def test_a_trials_group_gets_only_what_its_name_settles(arms, group, expected):
    record = study(arms=arms)
    given = facts(record, StudyIntervention)
    names = {each.concept_id: each.name for each in given}
    found = Treatments((), facts(record, Arm), given).of_trial_group(group, is_only_group=False)
    assert " ".join([found.kind, *sorted(f"{names[concept]}:{role}" for concept, role in found.given)]) == expected


@pytest.mark.parametrize(
    "columns",
    [
        {"KEYTRUDA 200 mg": "treated keytruda", "KEYTRUDA: 400 mg": "treated keytruda", "Placebo": "control"},
        {"KEYTRUDA 200 mg": "treated keytruda", "KEYTRUDA 400 mg": "treated keytruda"},
        {"IBRANCE plus Letrozole": "treated ibrance (letrozole)", "Placebo + Letrozole": "treated (letrozole)"},
        {
            "POLARIS-1: KEYTRUDA": "treated keytruda",
            "Study 2: Placebo": "control",
            "POLARIS-1: Group B": "unknown",
        },
        {
            "KEYTRUDA + Letrozole": "treated keytruda (letrozole)",
            "Placebo + Letrozole": "treated (letrozole)",
            "IBRANCE": "treated ibrance",
        },
        {"Placebo-Controlled: Atomoxetine": "treated atomoxetine", "Placebo-Controlled: Placebo": "control"},
        {"All patients (KEYTRUDA and placebo)": "unknown", "Combined KEYTRUDA and IBRANCE groups": "unknown"},
        {"First year after IBRANCE discontinuation": "unknown", "KEYTRUDA or IBRANCE": "unknown"},
    ],
)
def test_a_tables_column_gets_the_drugs_that_it_names(columns):
    further = {"family": "drug", "codes": (), "confidence": 1, "assertion": "present", "matched_name": None}
    mentions = [
        MentionRow(**SPAN | {"quote": name}, concept_id=name, reasons=(), candidates=(), **further) for name in NAMES
    ]
    found = Treatments(mentions, (), ()).of_table_groups(columns)
    assert {
        name: " ".join([each.kind, *(f"({drug})" if role else drug for drug, role in each.given)])
        for name, each in found.items()
    } == columns


@pytest.mark.parametrize(
    ("fact", "reason"),
    [
        (AdverseEvent(**SPAN, term="a", affected=3, at_risk=2), "affected <= at_risk"),
        (Effect(**SPAN, measure="HR", value=-1), "value > 0"),
        (Dose(**SPAN, amount=1, unit="mcg", amount_text="1", amount_text_start=0, amount_text_end=1), "not UCUM"),
    ],
)
def test_only_a_flag_lets_a_row_break_the_rules(fact, reason):
    assert reason in violation(fact, "text")
    assert violation(replace(fact, flags=["doubtful"]), "text") is None
    assert "not the text" in violation(replace(fact, flags=["doubtful"]), "other")
    assert violation(Effect(**SPAN, measure="MD", value=-1), "text") is None


def test_a_row_that_breaks_the_rules_is_kept_out_and_grades_are_read(med, monkeypatch):
    med.add("trial.json", graph_records.add_on())
    grades = iter(["Grade 3 to 4 (>2.5 x ULN)", "Grade3 or 4", "All Grades", "Grade ≤2", None, "Grade >2"])
    stored = DocumentRows.all

    def altered(rows, kind):
        found = stored(rows, kind)
        return [replace(row, flags=[], grade=next(grades)) for row in found] if kind is AdverseEvent else found

    monkeypatch.setattr(DocumentRows, "all", altered)
    lake = Lakehouse(str(med.home / "lakehouse"))
    (graph,) = subgraphs(lake, list(changed_documents(Views(lake), ())))
    events = [(row["affected"], row.get("lowest_grade")) for _, kind, _, row in graph.edges if kind == "HAS_AE"]
    assert events == [(1, 3), (9, 3), (4, None), (3, 1), (5, 3)]
    assert [row["view"] for node, row in graph.owned.items() if node.label == "DeadLetter"] == ["adverse_events"]


def test_a_password_is_neither_shown_nor_taken_in_the_uri(med, monkeypatch):
    assert "hunter2" not in repr(GraphSettings("bolt://127.0.0.1:7687", password="hunter2"))
    monkeypatch.setenv("MEDKG__GRAPH__URI", "bolt://neo4j:hunter2@127.0.0.1:7687")
    refused = med("stage", "graph")
    assert (refused.code, "hunter2" in refused.err) == (2, False)
