"""When an analysis's sample size can be told from its outcome's groups."""

from types import SimpleNamespace

import pytest

from fhir_export.arm_values import sample_size


def results(*classes):
    """Each class is its title, and the sizes of the groups A and B."""
    return [
        {"class": title, "category": None, "arm": arm, "group_id": arm, "analyzed": size}
        for title, *sizes in classes
        for arm, size in zip("AB", sizes, strict=True)
    ]


@pytest.mark.parametrize(
    ("classes", "label", "arms", "expected"),
    [
        ([(None, 40, 41)], None, "AB", 81),
        ([("Week 4", 40, 41), ("Change at Week 8", 40, 41)], None, "AB", 81),
        ([("Week 4", 40, 41), ("Change at Week 48", 30, 31)], "Week 48: ANCOVA.", "AB", 61),
        ([("Week 4", 40, 41), ("Week 48", 30, 31)], "ANCOVA", "AB", None),
        ([("Week 4 (n=30, 31)", 40, 41)], None, "AB", None),
        ([("Women", 40, 41), ("Men", 40, 41)], "Women", "AB", None),
        ([(None, 40, 41)], "Subgroup with diabetes", "AB", None),
        ([(None, 40, None)], None, "AB", None),
        ([(None, 40, 41)], None, "A", None),
        ([(None, 90, 90)], None, "AB", None),  # more than were enrolled
    ],
)
def test_groups_are_added_only_where_that_is_the_analysiss_size(classes, label, arms, expected):
    source = SimpleNamespace(
        arm_results={"O1": results(*classes)}, study={"enrollment": 100}, design="Model: parallel."
    )
    size = sample_size(source, {"outcome_id": "O1", "arms": list(arms), "analysis_label": label})
    assert size.get("numberOfParticipants") == expected
