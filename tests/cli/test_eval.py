import json

GOLD = "1|t|Aspirin in asthma.\n1|a|Zorblaxia was rare.\n1\t0\t7\tAspirin\tChemical\tD001241\n1\t11\t17\tasthma\tDisease\tD001249\n1\t19\t28\tZorblaxia\tDisease\tD999999\n"


def test_eval_finds_dev_sets_and_writes_its_report(med):
    med.write("set/dev.pubtator", GOLD)
    med.write("set/train.pubtator", "not read")
    result = med("eval", med.folder / "input", "--out", med.folder / "report")
    assert result.code == 0, result.err
    (scored,) = json.loads((med.folder / "report" / "report.json").read_text())["results"]
    figures = {figure["name"]: figure["value"] for figure in scored["figures"]}
    assert (figures["disease: gold mentions found and linked"], figures["chemical: of those found, right concept"]) == (
        0.5,
        1,
    )
    assert (med.folder / "report" / "report.md").read_text() == result.out


def test_eval_names_what_it_cannot_score(med):
    notes = med.write("notes.txt", "Hello")
    assert [med("eval", notes, *options).code for options in ([], ["--task", "nothing"], ["--task", "linking"])] == [
        2,
        2,
        1,
    ]
