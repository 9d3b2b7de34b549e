"""The product against real records, and against a separate, simple reading of the registry's JSON."""

import json
import re
import tarfile
from collections import Counter

import pytest

from extraction.xml_parser import parse_xml
from tests.conftest import ROOT


@pytest.fixture(scope="module")
def results(shared):
    with tarfile.open(shared / "sources" / "ctgov" / "studies.tar.xz") as archive:
        records = (json.load(archive.extractfile(entry)) for entry in archive if entry.isfile())
        return {
            r["protocolSection"]["identificationModule"]["nctId"]: r["resultsSection"]
            for r in records
            if "resultsSection" in r
        }


def number(text):
    try:
        return None if text.startswith("0,") else float(text.replace(",", "").lstrip("<>= "))
    except (AttributeError, ValueError):
        return None


def plain(text):
    return " ".join(text.split())


def found(corpus, view, columns, results, where="true"):
    rows = corpus.sql(f"SELECT study_id, {columns} FROM {view} WHERE doc_id LIKE 'ctgov:%' AND {where}")
    return Counter(tuple(row.values()) for row in rows if row["study_id"] in results)


def outcomes(results):
    for nct, section in results.items():
        for measure in section["outcomeMeasuresModule"]["outcomeMeasures"]:
            yield nct, measure, {group["id"]: plain(group["title"]) for group in measure.get("groups", [])}


def effects(corpus, nct, where="outcome_type = 'primary'"):
    return corpus.sql(f"SELECT * FROM effects WHERE doc_id = 'ctgov:{nct}' AND {where} ORDER BY start_char")


def test_every_well_formed_record_is_stored_with_exact_quotes(corpus):
    assert corpus.first_run.json()["inputs"]["rejected"] == {"not well-formed XML": 14, "no record": 1}
    assert corpus("status", "--json").json()["documents"] == {
        "ctgov": 1590,
        "dailymed": 24,
        "faers": 1,
        "openfda": 273,
        "pmc": 458,
        "pubmed": 2098,
    }
    verified = corpus("verify", "--json").json()
    assert (verified["problems"], verified["checked"]["adverse_events"] > 153_119) == ([], True)


def test_all_analyses_agree(corpus, results):
    expected = Counter(
        (
            nct,
            plain(measure["title"]),
            *(
                number(analysis.get(key))
                for key in ("paramValue", "ciLowerLimit", "ciUpperLimit", "pValue", "ciPctValue")
            ),
            " / ".join(groups[group] for group in analysis["groupIds"]),
        )
        for nct, measure, groups in outcomes(results)
        for analysis in measure.get("analyses", [])
    )
    columns = "outcome, value, ci_low, ci_high, p_value, round(100 * ci_level, 6), array_to_string(arms, ' / ')"
    assert expected.total() == 4771
    assert found(corpus, "effects", columns, results) == expected


def test_all_arm_results_agree(corpus, results):
    expected = Counter()
    for nct, measure, groups in outcomes(results):
        for part in measure.get("classes", []):
            sizes = {
                size["groupId"]: number(size["value"])
                for denominator in measure.get("denoms", []) + part.get("denoms", [])
                for size in denominator["counts"]
                if denominator["units"] == "Participants"
            }
            for cell in (cell for category in part.get("categories", []) for cell in category.get("measurements", [])):
                values = [number(cell.get(key)) for key in ("value", "spread", "lowerLimit", "upperLimit")]
                expected[
                    nct,
                    plain(measure["title"]),
                    groups[cell["groupId"]],
                    cell["value"],
                    *values,
                    sizes.get(cell["groupId"]),
                ] += 1
    assert expected.total() == 75_244
    assert (
        found(corpus, "arm_results", "outcome, arm, value_text, value, spread, low, high, analyzed", results)
        == expected
    )


def test_all_adverse_event_cells_agree(corpus, results):
    expected = Counter()
    for nct, section in results.items():
        module = section.get("adverseEventsModule", {})
        groups = {group["id"]: plain(group["title"]) for group in module.get("eventGroups", [])}
        for table in ("seriousEvents", "otherEvents"):
            for event in module.get(table, []):
                for cell in event.get("stats", []):
                    counts = [cell.get(key) for key in ("numAffected", "numAtRisk", "numEvents")]
                    expected[nct, plain(event["term"]), groups[cell["groupId"]], table == "seriousEvents", *counts] += 1
    assert expected.total() == 153_119
    assert (
        found(corpus, "adverse_events", "term, arm, serious, affected, at_risk, events", results, "NOT is_aggregate")
        == expected
    )


def test_every_facts_number_is_in_its_quote_and_its_id_is_its_own(corpus):
    for view, written in (
        ("effects", "value_text"),
        ("arm_results", "cell_text"),
        ("adverse_events", "coalesce(cell_text, CASE WHEN doc_id LIKE 'ctgov%' THEN affected || '/' || at_risk END)"),
    ):
        query = f"SELECT count(*) FILTER (NOT contains(quote, {written})) a, count(*) - count(DISTINCT fact_id) b FROM {view}"
        assert corpus.sql(query) == [{"a": 0, "b": 0}]


def test_locators_lead_back_into_the_raw_records(corpus):
    raw = "SELECT format, decode(content) AS content, list(struct_pack(locator, text)) AS blocks FROM raw_records JOIN blocks USING (version_id)"
    rows = corpus.sql(f"{raw} WHERE block_type = 'paragraph' AND version_id < '08' GROUP BY ALL")
    assert {"ctgov", "jats", "pubmed", "openfda"} <= {row["format"] for row in rows}
    for row in rows:
        is_json = row["format"] in ("ctgov", "openfda", "faers")
        record = json.loads(row["content"]) if is_json else parse_xml(row["content"].encode())
        for block in row["blocks"]:
            if is_json:
                target = record
                for step in block["locator"].split("/")[1:]:
                    target = target[int(step) if isinstance(target, list) else step]
                assert target
            else:
                (element,) = record.xpath(block["locator"])
                longest = max(block["text"].split(), key=lambda word: word.isascii() and word.isalpha() and len(word))
                assert not longest.isalpha() or longest in "".join(element.itertext())


def test_emperor_preserved_in_sql_and_in_the_briefing(corpus, tmp_path):
    (row,) = effects(corpus, "NCT03057951")
    assert [row[name] for name in ("measure", "value", "ci_low", "ci_high", "ci_level", "p_operator", "p_value")] == [
        "HR",
        0.79,
        0.69,
        0.9,
        0.9503,
        "=",
        0.0003,
    ]
    assert (row["intervention"], row["comparator"], row["event_basis"]) == ("10 mg Empagliflozin", "Placebo", "first")
    corpus("brief", "empagliflozin", "--out", tmp_path)
    for page in ("dossier.html", "dossier.md"):
        assert "HR 0.79 (95.03% CI 0.69 to 0.90), p = 0.0003" in (tmp_path / page).read_text()
    dossier = json.loads((tmp_path / "dossier.json").read_text())
    assert {each["source_id"]: each["relation"] for each in dossier["coverage"]["sources"]}[
        "NCT06424288"
    ] == "background"


def test_deliver_tells_its_subgroup_and_its_win_ratio_apart(corpus):
    whole, subgroup = effects(corpus, "NCT03619213")
    assert (whole["value"], whole["subgroup"], whole["comparator"]) == (0.82, None, "Placebo")
    assert (subgroup["value"], subgroup["population"]) == (0.83, "LVEF <60% Subpopulation; Full analysis set")
    assert [row["measure"] for row in effects(corpus, "NCT03619213", "value = 1.11")] == ["WIN_RATIO"]


def test_vertis_cv_is_a_non_inferiority_test(corpus):
    row = effects(corpus, "NCT01986881")[0]
    assert (row["value"], row["p_operator"], row["hypothesis"], "1.3" in row["margin_text"]) == (
        0.97,
        "<",
        "non_inferiority",
        True,
    )


def test_paragon_tells_its_three_analyses_apart(corpus):
    rows = effects(corpus, "NCT01920711")
    assert [(row["value"], row["analysis_label"], row["event_basis"]) for row in rows] == [
        (0.8698, "Primary Composite Events", "recurrent"),
        (0.8511, "Total Hospitalizations for heart failure", "recurrent"),
        (0.9531, "Cardiovascular Death", None),
    ]
    assert corpus.column(
        "SELECT DISTINCT flags FROM adverse_events WHERE study_id = 'NCT01920711' AND arm = 'All Patients'"
    ) == [["total_group"]]


def test_a_trial_with_no_analysis_shows_its_arms(corpus, tmp_path):
    corpus("brief", "NCT03030235", "--out", tmp_path)
    (trial,) = json.loads((tmp_path / "dossier.json").read_text())["trials"]
    (primary,) = trial["primary_outcomes"]
    assert (primary["effects"], [row["arm"] for row in primary["arm_results"]]) == ([], ["Dapagliflozin", "Placebo"])
    assert corpus.column("SELECT role FROM study_interventions WHERE study_id = 'NCT03030235' ORDER BY arm_id") == [
        "tested",
        "comparator",
    ]


def test_history_records_hold_no_html(corpus):
    assert "<" in [row["p_operator"] for row in effects(corpus, "NCT01874431", "true")]
    assert (
        corpus.sql(
            "SELECT doc_id FROM documents WHERE source = 'ctgov' AND regexp_matches(text, '&lt;|&#x2F;|</?(li|ul|p)>')"
        )
        == []
    )


@pytest.mark.parametrize(
    ("drug_class", "condition", "trials"),
    [
        ("SGLT2 inhibitors", "heart failure", {"NCT03057951", "NCT03619213"}),
        ("GLP-1 receptor agonists", "type 2 diabetes", {"NCT01720446", "NCT02692716"}),
        ("mineralocorticoid receptor antagonists", "heart failure", {"NCT00094302"}),
    ],
)
def test_the_documented_query_finds_a_class_in_a_condition(corpus, drug_class, condition, trials):
    query = re.search(r"```sql\n(.*?)```", (ROOT / "docs" / "sql.md").read_text(), re.DOTALL)[1]
    for example, name in zip(re.findall(r"ancestor_id = '(.*?)'", query), (drug_class, condition), strict=True):
        query = query.replace(example, corpus("catalog", "search", name, "--json").json()[0]["concept_id"])
    found = set(corpus.column(query))
    assert trials <= found
    assert found.isdisjoint({"NCT01920711", "NCT06424288"})


def test_a_report_is_told_from_a_citation(corpus):
    rows = corpus.sql("SELECT study_id, relation FROM study_documents WHERE doc_id = 'pmc:PMC4558893' ORDER BY 1")
    assert [tuple(row.values()) for row in rows] == [("NCT00359762", "reports"), ("NCT01144338", "cites")]
