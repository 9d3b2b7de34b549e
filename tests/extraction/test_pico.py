import time

import pytest

from evaluation.pico import score
from extraction.building.reading import read_text, reading_of
from extraction.pico import pico
from schemas.errors import BadInputError
from schemas.pico import Pico
from tests.records import article, facts, outcome, parsed, study


def spans(rows):
    return [f"{row.element[0].upper()} {row.quote}" for row in rows]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Effect of allopurinol in older adults with gout: a randomised trial",
            ["I allopurinol", "P older adults with gout"],
        ),
        (
            "METHODS: A total of 1,204 women aged 40 to 60 years who had migraine were randomly assigned to propranolol 80 mg or matching placebo.",
            ["P A total of 1,204 women aged 40 to 60 years who had migraine", "I propranolol", "C matching placebo"],
        ),
        (
            "The primary outcome was time to relapse, quality of life (QoL) and the proportion of patients who died.",
            ["O time to relapse", "O quality of life (QoL)", "O the proportion of patients who died"],
        ),
        (
            "METHODS: Patients were randomized to usual care plus acupuncture or usual care. Blood pressure was measured at 12 weeks.",
            ["I usual care", "I acupuncture", "C usual care", "O Blood pressure"],
        ),
        ("METHODS: Patients with renal failure were excluded from the trial.", []),
        ("RESULTS: In the trial, 40 patients with gout received placebo.", []),
        ("Effect of copper on the yield of a zeolite catalyst", []),
    ],
)
def test_prose(catalog, text, expected):
    assert spans(pico(read_text(text, catalog))) == expected


def test_of_a_paper_s_body_only_plain_statements_in_its_methods_are_read(catalog):
    body = (
        "<sec><title>Introduction</title><p>Their primary outcome was stroke.</p></sec>"
        "<sec><title>Methods</title><p>Heart rate was recorded. The primary outcome was hospital mortality.</p></sec>"
    )
    reading = reading_of(parsed("jats", article(body, "<abstract><p>We did a trial.</p></abstract>")), catalog)
    assert spans(pico(reading)) == ["O hospital mortality"]


@pytest.mark.parametrize("posted", [(), [outcome(title="Death: any cause")]])
def test_registry_fields_by_role(catalog, posted):
    record = study(
        arms=[("A", "EXPERIMENTAL", "Pretendol", "Metformin"), ("B", "PLACEBO_COMPARATOR", "Placebo", "Metformin")],
        outcomes=posted,
        conditionsModule={"conditions": ["Gout, Acute", "Gout"]},
        outcomesModule={"primaryOutcomes": [{"measure": "Death: any cause"}]},
    )
    rows = facts(record, Pico)
    assert spans(rows) == ["P Gout, Acute", "P Gout", "I Pretendol", "C Placebo", "O Death: any cause"]
    assert rows[1].start_char == rows[0].end_char + len("; ")


@pytest.mark.parametrize(
    "unit", ["randomized ", "patients with ", "1 ", "( ", "outcome was of ", "A trial of 9 men. ", "1"]
)
def test_a_repetitive_line_takes_linear_time(catalog, unit):
    def seconds(count):
        reading = read_text("Methods: " + unit * count, catalog)
        start = time.process_time()
        list(pico(reading))
        return time.process_time() - start

    assert seconds(5000) < 40 * max(seconds(500), 0.01)


def test_the_score_counts_a_wrong_element_as_wrong(catalog, tmp_path):
    file = tmp_path / "dev.conll"
    file.write_text("-DOCSTART-\tO\n\nTrial\tO\nof\tO\naspirin\tB-O\nin\tO\nolder\tB-P\nmen\tI-P\n")
    figures = {figure.name: figure.value for figure in score(file, catalog)}
    assert (figures["token F1"], figures["population found"], figures["outcome found"]) == (0.6667, 1, 0)
    file.write_text("a,b\n")
    with pytest.raises(BadInputError, match="not CoNLL"):
        score(file, catalog)
