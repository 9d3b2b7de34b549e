"""The model points, and we copy: what it claims is stored only as far as the text bears it out."""

import json

import msgspec
import pytest

from extraction.assisted import Known, by_kind, inquiries
from extraction.assisted.concepts import Lookup
from extraction.assisted.passages import ModelReading, Refusal
from extraction.building.reading import read_text, reading_of
from extraction.effects import effects
from extraction.eligibility import eligibility
from extraction.gates import check_quotes
from jobs.chunk.packing import chunk_document
from schemas.assisted import Suggestion, TableDigest
from schemas.eligibility import Criterion, Threshold
from schemas.facts import Effect
from schemas.links import MentionRow
from tests.records import article, parsed
from tests.replay.language_model import described, effect, pointer, scripted, verdict


class Answered:
    def __init__(self, catalog, read, task, script):
        known = Known(list(effects(read)), *eligibility(read))
        reading = ModelReading(read.document, read.blocks, read._cells, mentions=read.mentions)
        self.asked, rows, self.known = [], [], known
        for inquiry in inquiries(
            reading, chunk_document(read.document, read.blocks), known, Lookup(catalog, ()), [task]
        ):
            reply = None
            try:
                while question := inquiry.send(reply):
                    self.asked.append(question)
                    kind = question.shape.__struct_fields__[0]
                    reply = msgspec.convert(scripted(script, kind, question.data), question.shape)
            except StopIteration as end:
                rows += end.value
        check_quotes(rows, read.document.text)
        self.rows = by_kind(rows)
        self.refused = [row.what for row in self.rows.pop(Refusal, [])]
        self.changes = [json.loads(row.changes) for row in self.rows.get(Suggestion, [])]


@pytest.fixture
def ask(catalog):
    def answer(text, task, **script):
        is_xml = text.startswith("<article")
        return Answered(
            catalog, reading_of(parsed("jats", text), catalog) if is_xml else read_text(text, catalog), task, script
        )

    return answer


LOSS = "Zorvane changed weight by −13.25 kg more than placebo (95% CI −14.5 to −11.9; P<0.001). Placebo was a tablet, and 12.5% left."
FOUND = "−13.25 kg more than placebo (95% CI −14.5 to −11.9; P<0.001)"


def test_a_missed_effect_is_read_from_the_text(ask):
    claim = effect(
        FOUND.replace("−", "-"),
        "-13.25",
        "-14.5",
        "-11.9",
        "0.001",
        outcome="weight",
        intervention="Zorvane",
        comparator="placebo",
    )
    answered = ask(LOSS, "effects", effects=[claim, claim])
    (row,) = answered.rows[Effect]
    assert (row.value, row.ci_low, row.ci_high, row.ci_level, row.p_operator, row.p_value) == (
        -13.25,
        -14.5,
        -11.9,
        0.95,
        "<",
        0.001,
    )
    assert (row.value_text, row.measure, row.outcome, row.arms) == ("−13.25", "OTHER", "weight", ["Zorvane", "placebo"])
    assert row.quote == LOSS.partition(" Placebo was")[0]
    assert row.flags == ["model_asserted"]


@pytest.mark.parametrize(
    ("claim", "refused"),
    [
        (effect("Zorvane cut deaths (HR 0.5)", "0.5"), "quotes"),
        (effect("lacebo", "13.25"), "quotes"),
        (effect("", "13.25"), "quotes"),
        (effect("25 kg more than placebo", "25"), "quotes"),  # cuts a number
        (effect("by −13", "−13"), "quotes"),
        (effect("13.25 kg", "13.25"), "numbers"),  # cuts its sign off
        (effect(FOUND, "13.25"), "numbers"),
        (effect(FOUND, "−13.3"), "numbers"),
        (effect(FOUND, "−13"), "numbers"),
        (effect(FOUND, "12.5"), "numbers"),  # in the passage, and not in the quote
        (effect(FOUND, "95"), "numbers"),
        (effect(FOUND, "−14.5"), "numbers"),  # a bound
        (effect(FOUND, "0.001"), "numbers"),
        (effect(FOUND, "−13.25", "−14.5", "−1.9"), "numbers"),
        (effect(FOUND, "−13.25", "−11.9", "−14.5"), "numbers"),
        (effect(FOUND, "−13.25", p="0.01"), "numbers"),
        (effect(FOUND, "−13.25", measure="hazard ratio"), "names"),
    ],
)
def test_an_effect_that_the_text_does_not_print_is_refused(ask, claim, refused):
    answered = ask(LOSS, "effects", effects=[claim])
    assert (answered.rows, answered.refused) == ({}, [refused])


@pytest.mark.parametrize(
    ("numbers", "stored"),
    [
        (("−0.7", "−1.3", "−0.1"), [(-0.7, -1.3, -0.1)]),
        (("2.5", "2.1", "2.9"), [(2.5, 2.1, 2.9)]),
        (("−0.1",), []),
        (("3.3",), []),
        (("4.6", "2.1", "2.9"), []),
    ],
)
def test_in_a_row_a_bound_or_a_spread_is_no_estimate(ask, numbers, stored):
    cells = ["Mood", "4.6±3.3", "−0.7 (−1.3, −0.1)", "2.5", "2.1", "2.9"]
    head, row = "<th>95% CI</th>" * len(cells), "".join(f"<td>{cell}</td>" for cell in cells)
    text = article(f"<table-wrap><table><tr>{head}</tr><tr>{row}</tr></table></table-wrap>")
    answered = ask(text, "effects", effects=[effect(" | ".join(cells), *numbers)])
    assert [(row.value, row.ci_low, row.ci_high) for row in answered.rows.get(Effect, [])] == stored


def test_a_quote_that_occurs_twice_points_nowhere(ask):
    text = "Pain fell by 1.5 points (95% CI 1.1 to 1.9). Itch fell by 1.5 points (95% CI 0.2 to 2.8)."
    assert ask(text, "effects", effects=[effect("fell by 1.5 points", "1.5")]).refused == ["quotes"]


def test_an_invented_outcome_leaves_a_gap_and_another_outcome_is_another_fact(ask):
    def row(outcome):
        return ask(LOSS, "effects", effects=[effect(FOUND, "−13.25", outcome=outcome)]).rows[Effect][0]

    assert row("mortality").outcome is None
    assert row("weight").fact_id == row("weight").fact_id != row("tablet").fact_id


def test_what_the_grammar_found_is_not_stored_again(ask):
    text = "Deaths fell (HR 0.74; 95% CI 0.60 to 0.91), and weight by 3.2 kg (95% CI 1.9 to 4.5)."
    answered = ask(text, "effects", effects=[effect(text, "0.74", outcome="weight"), effect(text, "3.2")])
    assert [row.value for row in answered.rows[Effect]] == [3.2]
    assert answered.asked[0].data["known"] == ["HR 0.74 (0.60 to 0.91)"]


@pytest.mark.parametrize(("joint", "unit", "refused"), [(". Weight", "", "names"), (", and weight", " kg", "numbers")])
def test_a_number_does_not_take_its_neighbours_measure(ask, joint, unit, refused):
    text = f"Deaths fell (HR 0.74; 95% CI 0.60 to 0.91){joint} fell by 3.2{unit} (95% CI 1.9 to 4.5)."
    assert ask(text, "effects", effects=[effect("fell by 3.2", "3.2", measure="HR")]).refused == [refused]


def test_nothing_is_asked_where_nothing_is_missing(ask):
    text = "The risk of death was lower with zorvane than with placebo (HR 0.74; 95% CI 0.60 to 0.91). Mean age was 61.2 years."
    assert [ask(text, task).asked for task in ("effects", "effect_context", "criteria", "grounding")] == [[]] * 4


BARE = "Adults took zorvane or pretendol, and we counted falls. The estimate was clear (HR 0.74; 95% CI 0.60 to 0.91)."


def test_an_outcome_and_arms_are_suggested_with_their_spans(ask):
    answered = ask(BARE, "effect_context", estimates=[{"id": 1, "of": described("falls", "zorvane", "pretendol")}])
    (changes,) = answered.changes
    assert answered.rows[Suggestion][0].fact_id == answered.known.effects[0].fact_id
    assert changes["arms"] == ["zorvane", "pretendol"]
    for column in ("outcome", "intervention", "comparator"):
        assert BARE[changes[f"{column}_start"] : changes[f"{column}_end"]] == changes[column]


@pytest.mark.parametrize(
    "said",
    [
        described("fractures"),
        described(pointer("falls", "Adults took")),
        described(pointer("fall", "counted falls")),
        described("0.74"),
        described(None, "zorvane", "zorvane"),
        described(None, "zorvane", "placebo"),
    ],
)
def test_names_that_the_text_does_not_give_are_not_suggested(ask, said):
    answered = ask(BARE, "effect_context", estimates=[{"id": 1, "of": said}, {"id": 0, "of": described("falls")}])
    assert not answered.changes and answered.refused


def test_a_value_of_the_grammars_is_never_replaced(ask):
    text = "Adults took zorvane, and we counted falls. The risk of death was lower than with placebo (HR 0.74; 95% CI 0.60 to 0.91)."
    answered = ask(text, "effect_context", estimates=[{"id": 1, "of": described("falls", "zorvane", "Adults")}])
    (known,), (changes,) = answered.known.effects, answered.changes
    assert known.outcome and known.comparator == "placebo"
    assert changes == {
        "intervention": "zorvane",
        "intervention_start": 12,
        "intervention_end": 19,
        "arms": ["zorvane", "placebo"],
    }


def table(rows):
    body = "".join(f"<tr><td>Site {n}</td><td>1.{n:03} (0.9 to 2.1)</td></tr>" for n in range(rows))
    head = "<caption><p>Falls by site</p></caption><table><thead><tr><th>Site</th><th>Zorvane/placebo (95% CI)</th></tr></thead>"
    return article(f"<table-wrap>{head}<tbody>{body}</tbody></table></table-wrap>")


def test_a_long_tables_later_rows_are_read_under_its_header(ask):
    def last_row(data):
        return [effect("Site 89 | 1.089 (0.9 to 2.1)", "1.089", outcome="Falls")] * ("Site 89" in data["read"][-1])

    text = table(90)
    answered = ask(text, "effects", effects=last_row)
    (row,) = answered.rows[Effect]
    assert len(answered.asked) > 1
    assert (row.quote, row.ci_high, row.outcome) == ("Site 89 | 1.089 (0.9 to 2.1)", 2.1, "Falls")


def test_a_digest_holds_only_the_tables_own_words(ask):
    said = {
        "scope": "Falls by site",
        "metrics": ["Falls", "Deaths"],
        "units": ["mg"],
        "arms": ["Zorvane", "placebo"],
        "deltas": [],
    }
    answered = ask(table(90), "table_digests", scope=said)
    (row,) = answered.rows[TableDigest]
    assert (row.scope, row.metrics, row.units, row.arms) == ("Falls by site", ["Falls"], [], ["Zorvane", "placebo"])
    assert (len(answered.asked), answered.refused) == (1, ["names", "names"])


def test_the_grammar_reads_a_criterion_that_the_model_marks(ask):
    text = "We enrolled people whose eGFR was at least 30 mL/min, but nobody who had a stroke within 90 days."
    quotes = {
        "eGFR was at least 30 mL/min": "inclusion",
        "had a stroke within 90 days": "exclusion",
        "eGFR was at least 3": "inclusion",
        "adults": "inclusion",
    }
    answered = ask(
        text,
        "criteria",
        criteria=[{"quote": quote, "kind": kind, "category": "other"} for quote, kind in quotes.items()],
    )
    first, second = answered.rows[Criterion]
    (limit,) = answered.rows[Threshold]
    assert (second.kind, second.time_duration, answered.refused) == ("exclusion", "90 days", ["quotes", "quotes"])
    assert (limit.criterion_id, limit.low, limit.unit) == (first.fact_id, 30, "mL/min")
    assert all(row.flags == ["model_asserted"] for row in (first, second, limit))


@pytest.mark.parametrize(
    ("low", "stored"), [("30.5", [(30.5, True, "ng/mL")]), ("30", []), ("5", []), ("-30.5", []), (None, [])]
)
def test_a_limit_is_a_whole_number_of_its_criterion(ask, low, stored):
    words = "Ferritin that never sank past 30.5 ng/mL"
    claim = {
        "quote": words,
        "subject": "Ferritin",
        "low": low,
        "low_inclusive": True,
        "high": None,
        "high_inclusive": False,
    }
    answered = ask(f"Inclusion criteria:\n\n- {words}\n- Stroke within 6 months", "thresholds", limits=[claim])
    assert answered.asked[0].data["criteria"] == [words]
    assert [(row.low, row.low_inclusive, row.unit) for row in answered.rows.get(Threshold, [])] == stored


SUGAR = "Exclusion criteria:\n\n- No sugar sickness\n- Asthma"
ENTITY = {"name": pointer("sugar sickness"), "family": "condition", "search": "qqqq"}


def test_a_name_is_grounded_after_a_better_search_and_left_for_review(ask, catalog):
    def evaluate(data):
        return (
            verdict("choose", data["candidates"][0]["code"])
            if data["candidates"]
            else verdict("refine", search="diabetes mellitus")
        )

    answered = ask(SUGAR, "grounding", entities=[ENTITY, ENTITY | {"name": pointer("Asthma")}], action=evaluate)
    (row,), diabetes = answered.rows[MentionRow], catalog.search("diabetes mellitus")[0].concept_id
    assert (row.quote, row.concept_id, row.candidates[0], row.assertion) == (
        "sugar sickness",
        None,
        diabetes,
        "negated",
    )
    assert answered.changes == [{"concept_id": diabetes}]


def test_grounding_ends_in_review_after_three_rounds(ask):
    answered = ask(
        SUGAR, "grounding", entities=[ENTITY], action=lambda data: verdict("refine", search=data["searched"][-1] + "q")
    )
    assert [question.data["may_refine"] for question in answered.asked[1:]] == [True, True, False]
    assert [row.flags for row in answered.rows[MentionRow]] == [("unlinked", "model_asserted")]
    assert not answered.changes


def test_a_real_code_that_was_no_candidate_is_refused(ask, catalog):
    answered = ask(
        SUGAR,
        "grounding",
        entities=[ENTITY | {"search": "gout"}],
        action=verdict("choose", catalog.search("diabetes mellitus")[0].concept_id),
    )
    assert (answered.changes, answered.refused) == ([], ["codes"])


def test_words_that_name_nothing_medical_leave_no_row(ask):
    assert ask(SUGAR, "grounding", entities=[ENTITY], action=verdict("not_medical")).rows == {}
