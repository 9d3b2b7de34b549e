import pytest

from retrieval.access import Access
from retrieval.answers import AnswerRequest, answer
from retrieval.answers.question import parts_of
from retrieval.local import LocalSnapshot
from schemas.settings import Settings
from tests.conftest import Med
from tests.records import adverse_events, article, citation, citations, hazard_ratio, outcome, study

TABLE = (
    "<table><caption>Table 1: Adverse reactions</caption><thead><tr><th>Reaction</th><th>Drug %</th><th>Placebo %</th></tr></thead>"
    "<tbody><tr><td>Nausea</td><td>12</td><td>4</td></tr><tr><td>Alopecia</td><td>7</td><td>1</td></tr></tbody></table>"
)
RETRACTED = '<CommentsCorrectionsList><CommentsCorrections RefType="RetractionIn"><PMID>9</PMID></CommentsCorrections></CommentsCorrectionsList>'


def label(set_id, brand, *substances, application=None, **sections):
    names = {"brand_name": [brand], "generic_name": [" AND ".join(substances)], "substance_name": list(substances)}
    names["application_number"] = [application] if application else []
    return {"set_id": set_id, "effective_time": "20240101", "openfda": names} | {
        name: [text] for name, text in sections.items()
    }


WARFARIN = {
    "application": "NDA1",
    "dosage_forms_and_strengths": "3 DOSAGE FORMS AND STRENGTHS Tablets: 5 mg, round and white.",
    "dosage_and_administration": "2 DOSAGE AND ADMINISTRATION 2.1 Recommended Dosage The recommended dosage is 5 mg once daily. The maximum dose is 10 mg daily. "
    "2.2 Renal Impairment For creatinine clearance 30 to 59 mL/min, give 4 mg once daily. For creatinine clearance less than 30 mL/min, give 2 mg once daily.",
    "contraindications": "4 CONTRAINDICATIONS COUMADIN is contraindicated in patients with: • Active bleeding • Malignant hypertension • Eclampsia • Spinal puncture",
    "adverse_reactions": "6 ADVERSE REACTIONS Table 1: Adverse reactions Reaction Drug % Placebo % Nausea 12 4 Alopecia 7 1",
    "adverse_reactions_table": TABLE,
    "drug_interactions": "7 DRUG INTERACTIONS Fluconazole raises the INR, so avoid concomitant use. The half-life of sumatriptan is 2 hours.",
    "pharmacokinetics": "12.3 Pharmacokinetics Absorption Warfarin is absorbed quickly. Elimination The terminal half-life is 40 hours.",
}
LABELS = [
    label("warfarin", "Coumadin", "WARFARIN SODIUM", **WARFARIN),
    label("repackaged", "Coumadin", "WARFARIN SODIUM", **WARFARIN),
    label("cream", "Zonalon", "DOXEPIN HYDROCHLORIDE", dosage_and_administration="Apply the cream four times each day."),
    label("capsules", "Sinequan", "DOXEPIN HYDROCHLORIDE", dosage_and_administration="Take one 75 mg capsule once daily."),
    label("combined", "Bactrim", "SULFAMETHOXAZOLE", "TRIMETHOPRIM", dosage_and_administration="The usual dosage is 2 tablets every 12 hours."),
    label("succinate", "Metoprolol succinate", "METOPROLOL SUCCINATE", dosage_and_administration="The usual dosage is 25 mg once daily."),
    label("cometriq", "Cometriq", "CABOZANTINIB", dosage_and_administration="The recommended dosage is 140 mg once daily."),
    label("quinidine", "Quinidine", "QUINIDINE", pharmacokinetics="The elimination half-life is 6 to 8 hours in adults."),
    {"set_id": "nameless", "spl_product_data_elements": ["Lasix furosemide FUROSEMIDE FUROSEMIDE LACTOSE TALC"], "dosage_and_administration": ["The usual dose is 20 mg once daily."]},
]  # fmt: skip
ARMS = [("Dapagliflozin", "EXPERIMENTAL", "Dapagliflozin"), ("Placebo", "PLACEBO_COMPARATOR", "Placebo")]
GROUPS = ("Dapagliflozin", "Placebo")
TRIALS = [
    study(
        "NCT99999001",
        "Dapagliflozin in Heart Failure (HARBOR)",
        arms=ARMS,
        outcomes=[
            outcome(GROUPS, title="Composite of cardiovascular death or stroke", analysis=hazard_ratio(nonInferiorityType="NON_INFERIORITY", pValue="<0.001")),
            outcome(GROUPS, title="Cardiovascular death", type="SECONDARY", analysis=hazard_ratio("0.88", "0.74", "1.05")),
            outcome(GROUPS, title="Amputation", type="SECONDARY", analysis=hazard_ratio("2.5", "0.7", "0.9")),
        ],
        events=adverse_events(GROUPS, serious=[("Pneumonia", (3, 100), (5, 99))], other=[("Pneumonia", (20, 100), (10, 99))]),
        eligibilityModule={"eligibilityCriteria": "Inclusion Criteria:\n\n* LVEF over 40%\n\nExclusion Criteria:\n\n* Type 1 diabetes\n* eGFR below 25"},
        sponsorCollaboratorsModule={"leadSponsor": {"name": "Fictional Sponsor"}},
    ),
    study("NCT99999002", "A second trial", arms=ARMS, outcomes=[outcome(GROUPS, title="Cardiovascular death", analysis=hazard_ratio("1.2", "1.1", "1.4"))]),
    study(
        "NCT99999003",
        "Dapagliflozin for everyone",
        arms=[("New", "EXPERIMENTAL", "Finerenone", "Dapagliflozin"), ("Placebo", "PLACEBO_COMPARATOR", "Placebo", "Dapagliflozin")],
        outcomes=[outcome(("New", "Placebo"), title="Cardiovascular death", analysis=hazard_ratio("0.5", "0.4", "0.6"))],
    ),
]  # fmt: skip


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    med = Med(tmp_path_factory.mktemp("answers"))
    med.write("labels.json", {"results": LABELS})
    for number, trial in enumerate(TRIALS):
        med.write(f"trial{number}.json", trial)
    papers = (
        citation(1, "Falls are common. We aimed to learn whether tai chi reduces falls. Tai chi reduced falls by a third in older adults."),
        citation(2, "Gout is common. Cold baths reduced gout flares in all of the patients.", extra=RETRACTED),
    )  # fmt: skip
    med.write("papers.xml", citations(*papers))
    med.write("closed.xml", article("<sec><title>Results</title><p>Daily swimming reduced migraine attacks by half in the cohort.</p></sec>"))  # fmt: skip
    result = med("run", "--skip", "embed", med.folder / "input")
    assert result.code == 0, result.err
    return med


@pytest.fixture(scope="module")
def ask(home):
    snapshot = LocalSnapshot(home.home / "snapshot")

    def asked(question, texts=("open", "restricted")):
        reply = answer(snapshot, Settings(), AnswerRequest(question), Access(texts=frozenset(texts)))
        for found in reply.answers:
            for span in (found, *found.context):
                assert snapshot.text(found.doc_id)[span.start_char : span.end_char] == span.quote
        assert bool(reply.answers) == bool(reply.step) == (not reply.reason)
        return reply

    return asked


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("What is the half-life of warfarin?", "The terminal half-life is 40 hours."),
        ("how long does COUMADIN stay in the body", "The terminal half-life is 40 hours."),
        ("warfarine half life", "The terminal half-life is 40 hours."),
        ("warferin t1/2", "The terminal half-life is 40 hours."),
        ("What's the most Coumadin you can give?", "The maximum dose is 10 mg daily."),
        ("warfarin dose if CrCl is 20", "give 2 mg once daily."),
        ("warfarin dose if CrCl is 45", "give 4 mg once daily."),
        ("Can warfarin be taken with Diflucan?", "avoid concomitant use."),
        ("How often is doxepin cream applied?", "four times each day."),
        ("dose of doxepin capsules", "75 mg capsule once daily."),
        ("sulfamethoxazole/trimethoprim dose", "2 tablets every 12 hours."),
        ("usual dose of furosemide", "20 mg once daily."),
        ("usual dose of Lasix", "20 mg once daily."),
    ],
)
def test_a_label_answers_with_one_sentence(ask, question, words):
    quote = ask(question).answers[0].quote
    assert quote.endswith(words)
    assert ". " not in quote


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("What is the half-life of sumatriptan?", "no label for sumatriptan"),  # another label mentions it
        ("trimethoprim dose", "Bactrim"),
        ("metoprolol tartrate dose", "no label for metoprolol tartrate"),
        ("Lopressor dose", "no label for Lopressor"),
        ("Cabometyx dose", "no label for Cabometyx"),
        ("dose of doxepin eye drops", "no label for doxepin eye"),
        ("half-life of quinine", "no label for quinine"),
        ("warfarin/aspirin dose", "no label"),
        ("How protein bound is warfarin?", "Nothing on protein binding"),
        ("Does warfarin have a boxed warning?", "Nothing on boxed warning"),
        ("Can warfarin be taken with tramadol?", "tramadol"),
        ("Can I take tramadol with warfarin?", "tramadol"),
        ("half-life of quinnine", "no label for quinine"),
        ("How often does warfarin cause hiccups?", "hiccups"),
        ("hazard ratio in NCT00000000", "NCT00000000 is not in this corpus"),
        ("effect of dapagliflozin on cardiovascular death in DAPA-HF", "No registry record here is called DAPA-HF"),
        ("How common was sepsis in HARBOR?", "reporting threshold"),
        ("Do cold baths reduce gout flares?", "retracted"),
    ],
)
def test_silence_says_why(ask, question, reason):
    reply = ask(question)
    assert reply.answers == []
    assert reason in reply.reason


def test_a_row_comes_with_its_header_and_a_work_once(ask):
    reply = ask("How common is hair loss with Coumadin?")
    row = reply.answers[0]
    assert (row.kind, row.quote) == ("table_row", "Alopecia | 7 | 1")
    assert {part.role: part.quote for part in row.context}["header"] == "Reaction | Drug % | Placebo %"
    assert len(reply.interpretation.doc_ids) == 1


def test_a_list_is_given_whole_with_its_lead_in(ask):
    answers = ask("Who shouldn't get warfarin?").answers
    assert [found.quote for found in answers] == [
        "Active bleeding",
        "Malignant hypertension",
        "Eclampsia",
        "Spinal puncture",
    ]
    assert {part.quote for found in answers for part in found.context} == {
        "COUMADIN is contraindicated in patients with:"
    }


def test_two_questions_get_a_bundle_and_the_unanswered_one_is_named(ask):
    first, second, *_ = ask("maximum dose and half-life of warfarin").answers
    assert ("10 mg" in first.quote, "40 hours" in second.quote) == (True, True)
    reply = ask("half-life and protein binding of warfarin")
    assert "40 hours" in reply.answers[0].quote
    assert "protein binding" in reply.warnings[0]


def test_two_groups_of_patients_are_two_questions():
    text = "is warfarin safe in pregnancy and breastfeeding"
    kept = [
        "".join(letter for at, letter in enumerate(text) if not any(a <= at < b for a, b in part))
        for part in parts_of(text, [(3, 11)])
    ]
    assert kept == ["is warfarin safe in pregnancy", "is warfarin safe in breastfeeding"]
    assert parts_of("warfarin in children with renal impairment", [(0, 8)]) == [[]]


def test_a_dose_comes_from_the_dosage_section_or_from_nowhere(med):
    sections = {
        "dosage_and_administration": "Inhale 1.5 to 3% in oxygen.",
        "drug_interactions": "The recommended dose of adrenaline is 5 mcg once daily.",
    }
    med.add("a.json", {"results": [label("gas", "Forane", "ISOFLURANE", **sections)]})
    assert "adrenaline" not in med("ask", "dose of Forane").out


def test_each_of_two_drugs_answers_for_itself(ask):
    answers = ask("half-life of warfarin and quinidine").answers
    assert sorted(found.quote.partition("half-life is ")[2] for found in answers[:2]) == [
        "40 hours.",
        "6 to 8 hours in adults.",
    ]


def test_an_effect_keeps_its_arms_and_hypothesis(ask):
    (found,) = ask("What was the primary result of HARBOR?").answers
    assert (found.effect.type, found.effect.value, found.effect.ci_high, found.effect.p_operator) == (
        "HR",
        0.8,
        0.9,
        "<",
    )
    assert (found.nct_id, found.intervention, found.comparator) == ("NCT99999001", "Dapagliflozin", "Placebo")
    assert found.hypothesis == "non_inferiority"
    assert "margin" in found.notes[0]


def test_conflicting_results_stand_together_before_a_composite_and_background_therapy_is_left_out(ask):
    answers = ask("Does dapagliflozin reduce cardiovascular death?").answers
    assert [found.effect.value for found in answers] == [1.2, 0.88, 0.8]


def test_a_flagged_effect_is_not_an_answer(ask):
    reply = ask("hazard ratio for amputation in NCT99999001")
    assert reply.answers == []
    assert "doubtful" in reply.warnings[0]


def test_events_are_given_by_arm_and_never_added(ask):
    answers = ask("How many had pneumonia in the harbor trial?").answers
    counts = {(row["serious"], row["arm"]): row["affected"] for found in answers for row in found.facts}
    assert counts == {
        (True, "Dapagliflozin"): 3,
        (True, "Placebo"): 5,
        (False, "Dapagliflozin"): 20,
        (False, "Placebo"): 10,
    }


def test_results_of_a_drug_are_its_trials_primary_ones(ask):
    assert [found.effect.value for found in ask("results of dapagliflozin").answers] == [0.8, 1.2]


def test_criteria_and_the_record(ask):
    assert [found.quote for found in ask("exclusion criteria of HARBOR").answers] == [
        "Type 1 diabetes",
        "eGFR below 25",
    ]
    assert ask("Who sponsored HARBOR?").answers[0].quote == "Sponsor: Fictional Sponsor."


def test_search_gives_the_finding_and_not_the_aim(ask):
    reply = ask("Does tai chi reduce falls?")
    assert (reply.step, [found.quote for found in reply.answers]) == (
        "search",
        ["Tai chi reduced falls by a third in older adults."],
    )


@pytest.mark.parametrize(
    "question", ["Does swimming reduce migraine attacks?", "swimming and migraine attacks in PMC999999001"]
)
def test_text_that_the_caller_may_not_read_does_not_answer(ask, question):
    assert "by half" in ask(question).answers[0].quote
    assert ask(question, texts=("open",)).answers == []


@pytest.mark.parametrize(
    "question",
    ['"', "warfarin AND (", "?!*", "İİİ warfarin ____ dose", "\x00\ud800x", "dose and " * 200, "warfarin " * 200],
)
def test_any_text_is_a_question(ask, question):
    assert all(found.source_id in ("warfarin", "repackaged") for found in ask(question).answers)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([" "], "question is empty"), (["x" * 2001], "2,001 characters"), (["dose", "-k", "51"], "from 1 to 50")],
)
def test_bad_requests_are_named(home, arguments, message):
    result = home("ask", *arguments)
    assert result.code == 2
    assert message in result.err


def test_the_terminal_shows_the_answer_its_frame_and_any_correction(home):
    out = home("ask", "How common is nausea with warferin?").out
    assert out.startswith("Taking “warferin” for warfarin.")
    assert "   Reaction | Drug % | Placebo %\n1. Nausea | 12 | 4\n" in out
    assert "1. HR 0.8 (CI 0.7 to 0.9), p < 0.001, testing non-inferiority" in home("ask", "result of HARBOR").out
    assert home("ask", "sumatriptan dose").out.startswith("No answer. There is no label for sumatriptan")


def test_without_the_reranker_it_answers_and_says_so(home, tmp_path, monkeypatch):
    monkeypatch.setenv("MEDKG__RERANKER__MODEL", str(tmp_path))
    reply = home("ask", "--json", "half-life of warfarin").json()
    assert "40 hours" in reply["answers"][0]["quote"]
    assert "without the reranker" in reply["warnings"][0]


def test_the_evaluation_counts_hits_misses_and_silences(home):
    lines = [
        '{"question": "How common is nausea with doxepin?", "set_id": null, "answers": []}',
        '{"question": "Cometriq dose", "set_id": "cometriq", "answers": ["140  mg"]}',
        '{"question": "Cometriq dose", "set_id": "cream", "answers": ["140 mg"]}',
    ]
    gold = home.write("gold/questions.jsonl", "\ufeff" + "\r\n".join(lines))
    (result,) = home("eval", "--json", "--task", "answers", gold).json()["results"]
    assert [(figure["value"], figure["of"]) for figure in result["figures"]] == [(0.5, 2), (0.5, 2), (0, 2), (1, 1)]
