from collections import Counter
from datetime import UTC, datetime

import pytest

from extraction.building.reading import reading_of
from extraction.facts import document_facts
from jobs.parse import parse_record
from schemas.doses import Dose
from schemas.eligibility import Criterion
from schemas.facts import AdverseEvent, Effect
from schemas.ledger import RawRecord
from tests.pdf.typesetting import parsed


@pytest.fixture
def facts_of(shared, catalog):
    def facts(pattern):
        [file] = (shared / "sources").glob(pattern)
        content = file.read_bytes()
        built = (
            parsed(content)
            if file.suffix == ".pdf"
            else parse_record(RawRecord("spl", "", "", content, datetime.now(UTC)))
        )
        return built, list(document_facts(reading_of(built, catalog), catalog, bytes))

    return facts


def test_a_label_as_pdf_gives_what_its_spl_gives(facts_of):
    def cells(facts):
        events = [fact for fact in facts if isinstance(fact, AdverseEvent) and fact.arm]
        return Counter((each.term.lower(), each.arm, each.affected, each.at_risk, each.percent) for each in events)

    def doses(facts):
        return {(fact.amount, fact.unit) for fact in facts if isinstance(fact, Dose)}

    (built, ours), (_, theirs) = facts_of("pdf/label_remdesivir*"), facts_of("spl/remdesivir*")
    assert cells(ours) == cells(theirs) and cells(ours).total() == 62
    # The SPL is of another edition, which also doses children by weight.
    assert doses(ours) == {
        (amount, unit) for amount, unit in doses(theirs) if f"{amount:g} {unit}" in built.document.text
    }


def test_a_protocols_criteria_come_once_from_its_own_chapter_with_their_pages(facts_of):
    _, facts = facts_of("pdf/protocol*")
    criteria = [fact for fact in facts if isinstance(fact, Criterion)]
    assert Counter((each.kind, each.page) for each in criteria if each.depth == 1) == {
        ("inclusion", 62): 4,
        ("inclusion", 63): 3,
        ("inclusion", 64): 2,
        ("exclusion", 64): 9,
        ("exclusion", 65): 13,
    }
    assert len(criteria) == 50
    assert any("mean of 2 eGFR determinations" in each.quote for each in criteria)  # over a page's end
    assert not any(isinstance(fact, Effect | AdverseEvent) for fact in facts)


@pytest.mark.parametrize(
    ("pattern", "effect", "words"),
    [
        (
            "*pathway2*",
            (5, -10.2, -11.7, -8.74),
            "Any adverse event | 58 (19%) | 67 (23%) | 68 (23%) | 42 (15%) | 0·036",
        ),
        ("*asian*", (1, 0.61, 0.43, 0.89), "Male, n (%) | 379 (74.2) | 739 (73.5) | 1118 (73.7) | 1301 (71.4)"),
        ("pooled*", (8, -4.3, -5.8, -2.7), "EMPA-REG BP™ trial"),
        ("meta*", (1, -12.06, -17.11, -7.01), "Gary et al 2004⁶ | 13/15 | 100 | 59 | 68 ± 11"),
    ],
)
def test_an_article_gives_its_effects_on_their_pages(facts_of, pattern, effect, words):
    built, facts = facts_of(f"pdf/{pattern}")
    assert effect in [(each.page, each.value, each.ci_low, each.ci_high) for each in facts if isinstance(each, Effect)]
    assert words in built.document.text and built.document.doi


def test_the_cropped_off_text_of_a_figure_is_not_read(facts_of):
    text = facts_of("pdf/*vs_dapagliflozin*")[0].document.text
    assert "PEER REVIEW" not in text and text.count("2.909274") == 1
