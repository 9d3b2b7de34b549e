import pkgutil
import re
import subprocess
import sys
from importlib.metadata import version

import pytest

from cli.main import main
from tests.conftest import ROOT

FIXED_COLUMNS = {
    "documents": "doc_id source source_id work_id title year doi url licence retracted text",
    "blocks": "doc_id path start_char end_char text block_type page",
    "chunks": "doc_id path start_char end_char text chunk_id tokens",
    "table_cells": "doc_id table_id row_index column_index text start_char end_char",
    "studies": "study_id doc_id title acronym status phase allocation enrollment start_date completion_date sponsor has_results",
    "arms": "study_id arm_id label arm_type",
    "doses": "drug amount amount_max unit route frequency_per_day duration_days population",
    "criteria": "kind category assertion",
    "thresholds": "criterion_id subject low high low_inclusive high_inclusive unit",
    "pico": "element",
    "recommendations": "strength certainty population",
    "mentions": "family concept_id codes confidence assertion",
    "concepts": "concept_id family label synonyms codes",
    "concept_ancestors": "concept_id ancestor_id",
    "study_interventions": "study_id name concept_id arm_id role",
    "study_conditions": "study_id name concept_id",
    "study_documents": "study_id doc_id relation",
    "ledger": "source_id stage status",
    "dead_letters": "origin stage reason",
    "activities": "activity_id",
    "effects": """outcome_id outcome outcome_type time_frame event_basis population arms intervention comparator analysis_id
        analysis_label method hypothesis margin_text measure measure_text value ci_low ci_high ci_level ci_sides p_operator
        p_value p_comment fact_id doc_id study_id start_char end_char quote flags activity_id""",
    "arm_results": """outcome_id outcome time_frame class category arm statistic value value_text dispersion_type spread low
        high unit analyzed fact_id doc_id study_id start_char end_char quote flags activity_id""",
    "adverse_events": """term organ_system arm affected at_risk events percent grade serious time_frame threshold is_aggregate
        fact_id doc_id study_id start_char end_char quote flags activity_id""",
}


@pytest.mark.parametrize("view", FIXED_COLUMNS)
def test_the_public_columns_exist_even_in_an_empty_home(med, view):
    assert set(FIXED_COLUMNS[view].split()) <= set(med.column(f"DESCRIBE {view}"))
    assert not med.home.exists()


def test_every_fact_names_its_activity(demo):
    assert demo.column("SELECT DISTINCT stage FROM effects LEFT JOIN activities USING (activity_id)") == ["extract"]


def test_status(demo):
    status = demo("status", "--json").json()
    assert (status["documents"]["ctgov"], status["dead_letters"], status["snapshot_is_current"]) == (3, 0, True)
    assert set(status["pending"].values()) == {0}
    assert str(demo.home) in demo("status").out


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["stage", "parse", "--shard", "2/2"],
        ["stage", "publish", "--shard", "0/2"],
        ["run", "--skip", "x"],
        ["sql", ""],
    ],
)
def test_usage_errors_exit_2(med, arguments):
    assert med(*arguments).code == 2


def test_status_says_when_the_vectors_are_another_encoders(demo, monkeypatch):
    assert "another encoder" not in demo("status").out
    monkeypatch.setenv("MEDKG__ENCODER__MODEL", "example/encoder")
    assert "by another encoder; `med run`" in demo("status").out


def test_help_lists_every_command_within_80_columns(med, capsys):
    assert main([]) == 2
    lines = capsys.readouterr().err.splitlines()
    modules = {module.name.replace("_", "-") for module in pkgutil.iter_modules([ROOT / "cli"])}
    listed = {line.split()[0] for line in lines if re.match(r"  [a-z]", line)}
    assert modules - listed == {"arguments", "fetching", "main", "pdf-gate", "preparation", "printing"}
    assert max(map(len, lines[: lines.index("options:")])) <= 80
    assert med("--version").out == f"medkg {version('medkg')}\n"


def test_help_imports_nothing_heavy():
    check = (
        "import sys, cli.main; cli.main.parser(); assert not {'pyarrow', 'duckdb', 'numpy', 'lxml'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", check], cwd=ROOT).returncode == 0
