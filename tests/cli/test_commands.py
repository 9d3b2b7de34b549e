import io
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from tests.conftest import ROOT

QUERY = "SELECT study_id, value, arms FROM effects WHERE outcome_type = 'primary' ORDER BY 1 LIMIT 1"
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


def test_sql_formats(demo):
    row = {"study_id": "NCT99999901", "value": 0.7, "arms": ["Placebo", "Examplamide 10 mg"]}
    assert demo.sql(QUERY) == [row]
    assert pq.read_table(io.BytesIO(demo("sql", QUERY, "--format", "parquet").data)).to_pylist() == [row]
    assert (
        demo("sql", QUERY, "--format", "csv").out
        == 'study_id,value,arms\nNCT99999901,0.7,"[""Placebo"",""Examplamide 10 mg""]"\n'
    )
    assert demo("sql", QUERY).out.splitlines()[2].split()[:2] == ["NCT99999901", "0.7"]


def test_json_keeps_numbers_and_repeated_names(demo):
    assert demo.sql("SELECT 1.5 AS a, sum(enrollment) AS a, DATE '2020-01-02' AS d FROM studies") == [
        {"a": 1.5, "a_2": 2240, "d": "2020-01-02"}
    ]


def test_text_cannot_become_a_spreadsheet_formula(demo):
    assert (
        demo("sql", "SELECT '=1+1' a, '-2+x' b, '-0.5' c, -3 d", "--format", "csv").out.splitlines()[1]
        == "'=1+1,'-2+x,-0.5,-3"
    )


def test_a_wrong_view_is_answered_with_the_right_one(demo):
    result = demo("sql", "SELECT * FROM efects")
    assert (result.code, '"effects"' in result.err) == (1, True)
    assert {"effects", "documents"} <= set(demo.column("SHOW TABLES"))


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


def test_help_imports_nothing_heavy():
    check = "import sys, cli.main; assert not {'pyarrow', 'duckdb', 'numpy', 'msgspec'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], cwd=ROOT).returncode == 0
