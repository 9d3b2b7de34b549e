import io
import re
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from python_calamine import CalamineWorkbook

from cli.sql.table import write_table
from tests.conftest import ROOT

QUERY = "SELECT study_id, value, arms FROM effects WHERE outcome_type = 'primary' ORDER BY 1 LIMIT 1"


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


def test_only_the_public_views_are_listed(demo):
    documented = re.findall(r"^## `(\w+)`", (ROOT / "docs" / "reference" / "views.md").read_text(), re.MULTILINE)
    assert demo.column("show tables;") == documented
    assert "stored_effects" in demo.column("SELECT table_name FROM information_schema.tables")


@pytest.mark.parametrize("form", ["json", "csv", "parquet"])
def test_a_file_has_the_format_of_its_ending(demo, tmp_path, form):
    file = tmp_path / "new" / f"rows.{form.upper()}"
    assert demo("sql", QUERY, "--out", file).data == b""
    assert file.read_bytes() == demo("sql", "--format", form, QUERY).data


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers(med):
    texts = ["9/400", "0.90", "=1+1", "eGFR ≥ 30", "<r>x</r>", "_x000A_", "https://example.org"]
    query = f"SELECT unnest({texts}) AS said, 0.79 AS hr, true AS yes, NULL AS none, 'nan'::DOUBLE AS odd, 12345678901234567 AS id"
    file = med.folder / "rows.xlsx"
    assert med("sql", query, "--out", file).code == 0
    header, *rows = CalamineWorkbook.from_path(file).get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert header == ["said", "hr", "yes", "none", "odd", "id"]
    assert rows == [[text, 0.79, True, "", "nan", "12345678901234567"] for text in texts]


@pytest.mark.parametrize(
    ("query", "cause"), [("SELECT repeat('x', 40000) AS quote", "quote in row 1 has 40,000"), ("FROM efects", "efects")]
)
def test_a_failed_export_leaves_the_earlier_file(med, query, cause):
    file = med.write("rows.xlsx", "earlier")
    result = med("sql", query, "--out", file)
    assert (result.code, cause in result.err) == (1, True)
    assert [each.read_text() for each in file.parent.iterdir()] == ["earlier"]


def test_a_link_is_not_replaced(med):
    (link := med.folder / "link.csv").symlink_to(log := med.write("log", "earlier"))
    assert (med("sql", "SELECT 1", "--out", link).code, link.is_symlink(), log.read_text()) == (2, True, "earlier")


def test_a_query_is_read_from_a_file_as_an_editor_saves_it(med, monkeypatch):
    query = "\ufeff-- a comment\r\nSELECT '≥' AS sign;\r\n"
    assert med("sql", "--file", med.write("q.sql", query), "--format", "csv").out == "sign\n≥\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(query.encode())))
    assert med("sql", "--file", "-", "--format", "csv").out == "sign\n≥\n"
    assert "save it as UTF-8" in med("sql", "--file", med.write("q.sql", query.encode("utf-16-le"))).err


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [(["q.sql"], "--file q.sql"), (["--file", "absent.sql"], "absent.sql"), (["FROM arms", "--out", "a.xls"], ".xlsx")],
)
def test_a_mistaken_file_is_explained(med, arguments, advice):
    result = med("sql", *arguments)
    assert (result.code, advice in result.err) == (2, True)


def test_rows_too_wide_for_the_terminal_are_stacked(monkeypatch):
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    def shown(columns):
        monkeypatch.setenv("COLUMNS", str(columns))
        write_table(
            pa.table({"outcome": ["Change in weight at week 52, in kg"], "md": [-4.3]}).to_reader(), out := Terminal()
        )
        return out.getvalue().decode().splitlines()

    assert shown(80)[2] == "Change in weight at week 52, in kg  -4.3"
    assert shown(32)[1:] == ["outcome  Change in weight at", "         week 52, in kg", "md       -4.3"]
