"""An ordinary client, on the real records and a real socket."""

from fhirpy import SyncFHIRClient

from tests.api.serving import listening


def test_fhirpy_pages_through_all_evidence_and_finds_a_known_result(corpus):
    sound = corpus.column("SELECT fact_id FROM effects WHERE value IS NOT NULL AND len(flags) = 0")
    graded = corpus.column("SELECT fact_id FROM recommendations WHERE certainty IS NOT NULL AND len(flags) = 0")
    with listening(corpus) as address:
        client = SyncFHIRClient(f"{address}/fhir")
        evidence = client.resources("Evidence")
        assert sorted(each["id"] for each in evidence.limit(500)) == sorted(sound + graded)
        assert evidence.count() == len(sound + graded)

        def primary(search):
            found = search.search(outcome_type="primary", statistic_type="C93150").fetch_all()
            return {each["relatedArtifact"][0]["resourceReference"]["display"]: each for each in found}

        (by_study,) = primary(evidence.search(study="NCT03057951")).values()
        assert by_study["statistic"][0]["quantity"]["value"] == 0.79
        for drug in ("empagliflozin", "Jardiance", "BI 10773", "SGLT2 inhibitors"):
            assert primary(evidence.search(drug=drug, condition="heart failure"))["NCT03057951"]["id"] == by_study["id"]
        arms = [each["observed"].to_resource()["title"] for each in by_study["variableDefinition"][1:3]]
        assert arms == ["10 mg Empagliflozin", "Placebo"]
        trials = {each["id"] for each in client.resources("ResearchStudy").search(drug="empagliflozin")}
        assert "NCT03057951" in trials and "NCT06424288" not in trials  # where it is background
