import pytest

from schemas.facts import AdverseEvent, ArmResult, Effect, Study, StudyIntervention
from tests.records import adverse_events, facts, hazard_ratio, outcome, parsed, study, texts


def effect(analysis, arms=(), **fields):
    (row,) = facts(study(arms=arms, outcomes=[outcome(analysis=analysis, **fields)]), Effect)
    return row


def test_a_group_id_holds_only_within_its_outcome():
    outcomes = [outcome(["Drug"], ["1"]), outcome(["Diet"], ["2"], title="Weight")]
    rows = facts(study(outcomes=outcomes), ArmResult)
    assert [(row.outcome, row.arm, row.value) for row in rows] == [("Death", "Drug", 1), ("Weight", "Diet", 2)]


def test_events_are_never_added_up():
    events = adverse_events(
        ["Drug", "Control", "Crossover"],
        serious=[("Nausea", (1, 100), (0, 100), (0, 30))],
        other=[("Nausea", (20, 100), (10, 100), (4, 30))],
    )
    rows = facts(study(events=events), AdverseEvent)
    assert [(row.arm, row.affected, row.at_risk, row.threshold) for row in rows if not row.serious] == [
        ("Drug", 20, 100, 5),
        ("Control", 10, 100, 5),
        ("Crossover", 4, 30, 5),
    ]
    assert [(row.affected, row.threshold, row.percent) for row in rows if row.serious] == [
        (1, None, None),
        (0, None, None),
        (0, None, None),
    ]
    assert len({row.fact_id for row in rows}) == 6


def test_an_event_missing_from_the_other_events_has_no_row():
    rows = facts(study(events=adverse_events(["Drug"], serious=[("Stroke", (2, 100))])), AdverseEvent)
    assert [(row.term, row.serious) for row in rows] == [("Stroke", True)]


def test_totals_and_impossible_counts_are_marked():
    events = adverse_events(["Drug", "Control", "All Patients"], other=[("Rash", (11, 10), (1, 10), (12, 20))])
    events["eventGroups"][1] |= {"deathsNumAffected": 3, "deathsNumAtRisk": 10}
    deaths, *rash = facts(study(events=events), AdverseEvent)
    assert (deaths.term, deaths.arm, deaths.affected, deaths.is_aggregate) == (
        "All-cause mortality",
        "Control",
        3,
        True,
    )
    assert [row.flags for row in rash] == [["more_affected_than_at_risk"], [], ["total_group"]]


@pytest.mark.parametrize(
    ("given", "value", "flags"),
    [("NA", None, []), ("7.1", 7.1, []), ("1,553", 1553, []), ("-.5", -0.5, []), ("0,313", None, ["unread_number"])],
)
def test_values_keep_their_text(given, value, flags):
    first, second = facts(
        study(outcomes=[outcome(values=[{"value": given, "comment": "Not reached"}, "7.1"])]), ArmResult
    )
    assert (first.value, first.value_text, first.comment, first.flags) == (value, given, "Not reached", flags)
    assert second.value == 7.1


def test_a_class_has_its_own_denominator():
    measured = outcome(
        values=["1", "2"], denoms=[{"units": "Participants", "counts": [{"groupId": "OG000", "value": "50"}]}]
    )
    visit = {"title": "Week 2", "denoms": [{"units": "Participants", "counts": [{"groupId": "OG000", "value": "41"}]}]}
    measured["classes"].append(measured["classes"][0] | visit)
    rows = facts(study(outcomes=[measured]), ArmResult)
    assert [(row.class_title, row.analyzed) for row in rows if row.arm == "Drug"] == [(None, 50), ("Week 2", 41)]


def test_limits_left_beside_a_standard_deviation_are_flagged():
    cell = {"value": "79", "spread": "4", "lowerLimit": "83", "upperLimit": "179"}
    (row,) = facts(study(outcomes=[outcome(values=[cell], dispersionType="Standard Deviation")]), ArmResult)
    assert (row.cell_text, row.flags) == ("79 (4)", ["stray_limits"])


@pytest.mark.parametrize(
    ("name", "measure"),
    [
        ("Hazard Ratio (HR)", "HR"),
        ("Hazard Ratio, log", "OTHER"),
        ("Cox Proportional Hazard", "HR"),
        ("Odds Ratio, log", "OTHER"),
        ("Risk Ratio (RR)", "RR"),
        ("Rate Ratio (RR)", "RATE_RATIO"),
        ("Difference in the Least Squares Means", "MD"),
        ("Median Difference (Net)", "OTHER"),
        ("LS Mean Ratio", "OTHER"),
        ("Relative risk reduction", "OTHER"),
        ("Standardized mean difference", "SMD"),
        ("Risk Difference (RD)", "RD"),
        ("Something new", "OTHER"),
    ],
)
def test_measures(name, measure):
    row = effect({"paramType": name, "paramValue": "0.5"})
    assert (row.measure, row.measure_text, row.value) == (measure, name, 0.5)


def test_a_rate_ratio_by_the_win_ratio_method_is_a_win_ratio():
    assert (
        effect({"paramType": "Rate Ratio", "paramValue": "1.11", "statisticalMethod": "Win Ratio"}).measure
        == "WIN_RATIO"
    )


@pytest.mark.parametrize(("given", "level"), [("95.03", 0.9503), ("90", 0.9), (None, None)])
def test_the_level_is_as_given(given, level):
    assert effect(hazard_ratio(ciPctValue=given)).ci_level == level


def test_one_bound():
    row = effect(hazard_ratio(low=None, ciNumSides="ONE_SIDED"))
    assert (row.ci_low, row.ci_high, row.ci_sides) == (None, 0.9, 1)
    assert "one-sided CI upper limit 0.9" in row.quote


@pytest.mark.parametrize(
    ("given", "operator", "value"),
    [("<.001", "<", 0.001), ("=0.02", "=", 0.02), ("0.3", "=", 0.3), ("&lt; 0.0001", "<", 0.0001), ("≥0.9", ">=", 0.9)],
)
def test_an_analysis_with_only_a_p_value_is_a_row(given, operator, value):
    row = effect({"pValue": given})
    assert (row.p_operator, row.p_value, row.value, row.measure) == (operator, value, None, None)


@pytest.mark.parametrize(
    ("analysis", "flag"),
    [
        (hazard_ratio("1.2"), "value_outside_interval"),
        (hazard_ratio(low="0.9", high="0.7"), "reversed_interval"),
        (hazard_ratio("-0.2", "-0.3", "0.1"), "non_positive_ratio"),
        (hazard_ratio(ciPctValue="05"), "doubtful_ci_level"),
        (hazard_ratio(pValue="1.4"), "p_out_of_range"),
        (hazard_ratio("0,8"), "unread_number"),
        (hazard_ratio(estimateComment="Hazard ratio is Placebo/Examplamide"), "direction_doubtful"),
        (
            hazard_ratio(nonInferiorityType="SUPERIORITY", pValueComment="P-value for non-inferiority."),
            "hypothesis_doubtful",
        ),
        (hazard_ratio(estimateComment="Placebo is the numerator"), "direction_doubtful"),
    ],
)
def test_doubtful_analyses_are_flagged(analysis, flag):
    assert effect(analysis, groups=["Examplamide", "Placebo"]).flags == [flag]


@pytest.mark.parametrize(("estimate", "flags"), [("-2.1", []), ("2.1", ["direction_doubtful"])])
def test_a_difference_is_checked_against_the_arms_values(estimate, flags):
    assert effect({"paramType": "Mean Difference (Net)", "paramValue": estimate}, values=["3", "5"]).flags == flags


@pytest.mark.parametrize(("later", "flags"), [(("2", "5"), ["direction_doubtful"]), (("7", "5"), [])])
def test_a_difference_is_checked_against_every_time_point(later, flags):
    cells = ([{"groupId": f"OG00{at}", "value": value} for at, value in enumerate(row)] for row in (("3", "5"), later))
    classes = [{"categories": [{"measurements": row}]} for row in cells]
    analysis = hazard_ratio("2.1", "1.5", "2.7", paramType="Mean Difference (Net)")
    assert effect(analysis, classes=classes).flags == flags


HEAD_TO_HEAD = [("Alphazol", "EXPERIMENTAL", "Alphazol"), ("Betamab", "ACTIVE_COMPARATOR", "Betamab")]


@pytest.mark.parametrize(
    ("intervention", "comparator", "arms"),
    [
        ("Alphazol", "Placebo", []),
        ("Alphazol", "Alphazol matching placebo", [("Alphazol", "ACTIVE_COMPARATOR", "Alphazol")]),
        ("Exercise", "Usual care", []),
        ("Alphazol + Betamab", "Betamab + Placebo", []),
        ("Alphazol Plus Betamab (Arm A)", "Betamab Alone (Arm B)", []),
        ("Alphazol (Betamab Placebo)", "Betamab", HEAD_TO_HEAD),
        ("Alphazol, Betamab Placebo", "Betamab", HEAD_TO_HEAD),
        ("Alphazol Added to Standard of Care", "Betamab", HEAD_TO_HEAD),
        ("Alphazol", "Saline (Placebo)", []),
        ("Alph 10 mg", "Betamab", HEAD_TO_HEAD),
        ("Alphazol + Placebo", "Betamab", HEAD_TO_HEAD),
    ],
)
def test_the_comparator_does_not_depend_on_position(intervention, comparator, arms):
    for groups in ([intervention, comparator], [comparator, intervention]):
        row = effect(hazard_ratio(), arms, groups=groups)
        assert (row.intervention, row.comparator, row.arms) == (intervention, comparator, groups)


@pytest.mark.parametrize(
    "groups",
    [
        ["Alphazol"],
        ["Alphazol 5 mg", "Alphazol 10 mg"],
        ["Alphazol", "Betamab"],
        ["Rate control", "Ablation"],
        ["Strict BP Control", "Ablation"],
        ["Low", "High", "Placebo"],
    ],
)
def test_an_unknown_comparator_is_null(groups):
    row = effect(hazard_ratio(), groups=groups)
    assert (row.intervention, row.comparator, row.arms) == (None, None, groups)


def test_a_total_is_not_an_arm():
    row = effect(hazard_ratio(), groups=["All Patients", "Placebo", "Drug"])
    assert (row.arms, row.comparator) == (["Placebo", "Drug"], "Placebo")


@pytest.mark.parametrize(
    ("kind", "comment", "hypothesis"),
    [
        ("NON_INFERIORITY", "Margin 1.3", "non_inferiority"),
        ("NON_INFERIORITY_OR_EQUIVALENCE_LEGACY", "Equivalence within 5%", "equivalence"),
        ("SUPERIORITY_OR_OTHER", None, "other"),
        ("SUPERIORITY_OR_OTHER", "Test of superiority", "superiority"),
        ("OTHER", "Non-inferiority margin of 10%", "non_inferiority"),
    ],
)
def test_hypotheses(kind, comment, hypothesis):
    row = effect(hazard_ratio(nonInferiorityType=kind, nonInferiorityComment=comment))
    assert (row.hypothesis, row.margin_text) == (
        hypothesis,
        comment if hypothesis in ("non_inferiority", "equivalence") else None,
    )


@pytest.mark.parametrize(
    ("arms", "roles"),
    [
        (HEAD_TO_HEAD, {"Alphazol": "tested", "Betamab": "comparator"}),
        (
            [
                ("A", "EXPERIMENTAL", "Alphazol", "Betamab"),
                ("B", "PLACEBO_COMPARATOR", "Placebo matching with Alphazol/Gammacin", "Betamab"),
            ],
            {"Alphazol": "tested", "Betamab": "background", "Placebo matching with Alphazol/Gammacin": "comparator"},
        ),
        (
            [("A", "EXPERIMENTAL", "Alphazol added to standard of care"), ("B", "NO_INTERVENTION", "Standard of care")],
            {"Alphazol added to standard of care": "tested", "Standard of care": "comparator"},
        ),
        ([("A", "EXPERIMENTAL", "Alphazol or placebo")], {"Alphazol or placebo": "tested"}),
        (
            [("A", "ACTIVE_COMPARATOR", "Alphazol"), ("B", "PLACEBO_COMPARATOR", "Alphazol placebo")],
            {"Alphazol": "tested", "Alphazol placebo": "comparator"},
        ),
        (
            [("A", "EXPERIMENTAL", "Alphazol", "Betamab"), ("B", "PLACEBO_COMPARATOR", "Placebo", "Betamab")],
            {"Alphazol": "tested", "Betamab": "background", "Placebo": "comparator"},
        ),
        (
            [("AB", "EXPERIMENTAL", "Alphazol", "Placebo"), ("BA", "EXPERIMENTAL", "Placebo", "Alphazol")],
            {"Alphazol": "tested", "Placebo": "comparator"},
        ),
    ],
)
def test_roles_come_from_what_the_arms_receive(arms, roles):
    assert {row.name: row.role for row in facts(study(arms=arms), StudyIntervention)} == roles


@pytest.mark.parametrize(("age", "years"), [("18 Years", 18), ("6 Months", 0.5), ("N/A", None)])
def test_ages(age, years):
    (row,) = facts(study(eligibilityModule={"minimumAge": age}), Study)
    assert (row.min_age_years, row.max_age_years) == (years, None)


@pytest.mark.parametrize(
    "criteria",
    [
        "Inclusion Criteria:\n\n* eGFR \\>= 30\n* One of:\n\n  * a/b \\< 2",
        "<p>Inclusion Criteria:</p><ul><li>eGFR &gt;= 30</li><li><p>One of:</p><ul><li>a&#x2F;b &lt;\n2</li></ul></li></ul>",
    ],
)
def test_markdown_and_html_criteria_give_the_same_list(criteria):
    built = parsed("ctgov", study(eligibilityModule={"eligibilityCriteria": criteria}))
    assert texts(built, "list_item") == ["eGFR >= 30", "One of:", "a/b < 2"]
    assert (built.blocks[-1].depth, built.blocks[-1].path) == (2, "Eligibility > Inclusion Criteria")


def test_a_history_record_gives_the_same_fact_with_its_own_pointer():
    record = study(outcomes=[outcome(analysis=hazard_ratio())])
    (plain,), (wrapped,) = facts(record, Effect), facts({"study": record, "history": {}}, Effect)
    assert (wrapped.fact_id, wrapped.locator) == (plain.fact_id, f"/study{plain.locator}")


def test_a_facts_id_follows_what_it_says_and_not_its_offsets():
    def fact_id(title, value):
        return facts(study(title=title, outcomes=[outcome(analysis=hazard_ratio(value))]), Effect)[0].fact_id

    assert fact_id("Short", "0.8") == fact_id("A much longer title", "0.8") != fact_id("Short", "0.81")


def test_drugs_are_compared_by_concept_and_a_placebo_has_none(catalog):
    arms = [
        ("A", "EXPERIMENTAL", "Finerenone + Jardiance"),
        ("B", "PLACEBO_COMPARATOR", "Finerenone placebo + BI 10773 10 mg"),
    ]
    rows = facts(study(arms=arms), StudyIntervention)
    assert [(row.arm_id[-1], catalog.get(row.concept_id).label, row.role) for row in rows] == [
        ("1", "finerenone", "tested"),
        ("1", "empagliflozin", "background"),
        ("2", "empagliflozin", "background"),
    ]
    (placebo,) = facts(study(arms=[("B", "PLACEBO_COMPARATOR", "Placebo matching empagliflozin")]), StudyIntervention)
    assert (placebo.concept_id, placebo.role) == (None, "comparator")


def test_names_and_types_that_disagree_give_no_comparator():
    arms = [
        ("Alphazol Monotherapy", "EXPERIMENTAL", "Alphazol"),
        ("Alphazol Plus Betamab", "ACTIVE_COMPARATOR", "Alphazol", "Betamab"),
    ]
    assert effect(hazard_ratio(), arms, groups=[arm[0] for arm in arms]).comparator is None


@pytest.mark.parametrize(("title", "flags"), [("Death", ["direction_doubtful"]), ("Participants alive", [])])
def test_a_hazard_ratio_is_checked_against_the_arms_events(title, flags):
    sizes = [{"counts": [{"groupId": f"OG00{n}", "value": "500"} for n in (0, 1)]}]
    row = effect(
        hazard_ratio("2.05", "1.5", "2.8"),
        values=["50", "100"],
        title=title,
        paramType="COUNT_OF_PARTICIPANTS",
        denoms=sizes,
    )
    assert row.flags == flags
