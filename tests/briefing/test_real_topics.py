from tests.briefing.reading import Written


def test_a_class_in_a_condition(corpus, tmp_path):
    dossier = Written(corpus, tmp_path, "SGLT2 inhibitors in heart failure")
    deliver, emperor, *_ = (
        " ".join(row.text_content().split()) for row in dossier.page.xpath("//*[@id='top']//tbody/tr")
    )
    assert all(words in deliver for words in ("DELIVER", "Ejection Fraction > 40%", "HR 0.82 (95% CI 0.73 to 0.92)"))
    assert "HR 0.83 (95% CI 0.73 to 0.95), p = 0.0085 Subgroup: LVEF <60% Subpopulation" in deliver
    assert all(words in emperor for words in ("EMPEROR-Preserved", "LVEF > 40%", "HR 0.79 (95.03% CI 0.69 to 0.90)"))
    assert "no label for SGLT2 inhibitors, no guideline on this topic" in dossier.words("top")
    assert (dossier.relations()["NCT06424288"], dossier.relations()["NCT01986881"]) == ("background", "other")
    assert 10 <= len(dossier.json["questions"]) <= 20


def test_a_drug_with_only_a_label(corpus, tmp_path):
    dossier = Written(corpus, tmp_path, "pembrolizumab")
    top = dossier.words("top")
    assert "1069 patients with locally advanced unresectable or metastatic BTC" in top
    assert "HR 0.69 (95% CI 0.56 to 0.85), p = 0.0006 Among: TPS ≥50%" in top
    assert "KEYNOTE-091" not in top  # its table and its prose give only subgroups
    assert "HR 0.73 (95% CI 0.55 to 0.95) May be a subgroup" in dossier.words("endpoints")
    assert 10 <= len(dossier.json["questions"]) <= 20


def test_a_labels_prose_gives_each_trial_its_own_result(corpus, tmp_path):
    headlines = {each["name"]: each for each in Written(corpus, tmp_path, "statins").json["headlines"]}
    assert (headlines["JUPITER"]["enrolled"]["enrollment"], headlines["TNT"]["enrolled"]["enrollment"]) == (
        17802,
        10001,
    )
    assert "HR 0.78, 95% CI (0.69, 0.89)" in headlines["TNT"]["findings"][0]["effect"]["quote"]


def test_a_paper_beside_its_registry_record(corpus, tmp_path):
    checks = Written(corpus, tmp_path, "exenatide").json["cross_checks"]["checks"]
    assert [
        (check["registry"]["value"], check["other"]["value"]) for check in checks if check["verdict"] != "agrees"
    ] == [(-5.4, -5.2)]
    assert len(checks) > 5


def test_the_widest_topic_stays_small(corpus, tmp_path):
    Written(corpus, tmp_path, "heart failure")
    assert max(file.stat().st_size for file in tmp_path.iterdir()) < 5_000_000
