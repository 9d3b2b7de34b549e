import pytest

from tests.fhir_export.conformance import assert_closed, assert_valid, read_export


@pytest.fixture(scope="module")
def exported(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fhir")
    assert corpus("fhir", "export", "--out", folder).code == 0
    return read_export(folder)


def test_every_resource_is_valid_and_every_reference_and_quote_holds(exported, shared):
    assert_closed(exported)
    for resource in exported.values():
        assert_valid(resource, shared / "fhir")


def test_analyses_under_one_title_are_told_apart(exported):
    (death,) = [each for each in exported.values() if "(NCT01920711)" in each.get("title", "") and " 0.9531," in each.get("description", "")]  # fmt: skip
    assert "death" in death["title"].rpartition("[")[2].lower()
    assert "death" in death["variableDefinition"][-1]["note"][0]["text"].lower()


def test_every_sound_estimate_is_exported_with_its_own_numbers(corpus, exported):
    rows = corpus.sql("SELECT * FROM effects WHERE value IS NOT NULL AND len(flags) = 0")
    assert {row["doc_id"].partition(":")[0] for row in rows} >= {"ctgov", "pmc", "pubmed", "dailymed", "openfda"}
    assert len(rows) == sum("statistic" in resource for resource in exported.values())
    for row in rows:
        evidence = exported[f"Evidence/{row['fact_id']}"]
        (statistic,) = evidence["statistic"]
        given = {"value": statistic["quantity"]["value"]}
        for estimate in statistic.get("attributeEstimate", ()):
            given |= {f"ci_{end}": bound["value"] for end, bound in estimate.get("range", {}).items()}
            given |= {"ci_level": estimate["level"]} if "level" in estimate else {}
            if p := estimate.get("quantity"):
                given["p_value"] = p["value"]
                assert p.get("comparator", "=") == row["p_operator"]
        columns = ["value", "ci_low", "ci_high", "p_value", *["ci_level"] * ("ci_low" in given or "ci_high" in given)]
        assert {name: float(n) for name, n in given.items()} == {name: row[name] for name in columns if row[name] is not None}  # fmt: skip
        comparators = [each["observed"]["display"] for each in evidence["variableDefinition"] if each["variableRole"]["coding"][0]["code"] == "referenceExposure"]  # fmt: skip
        assert comparators == ([" ".join(row["comparator"].split())] if row["comparator"] else [])
        assert "certainty" not in evidence
