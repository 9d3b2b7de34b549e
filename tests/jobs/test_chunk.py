from jobs.chunk.packing import chunk_document
from tests.records import article, citation, citations, hazard_ratio, outcome, parsed, study

FILLER = "The patients came back to the clinic every single week. "


def chunks(format_, content):
    built = parsed(format_, content)
    found = chunk_document(built.document, built.blocks)
    text = built.document.text
    covered = {at for chunk in found for at in range(chunk.start_char, chunk.end_char)}
    assert all(text[at].isspace() for at in range(len(text)) if at not in covered)
    assert all(chunk.text == text[chunk.start_char : chunk.end_char] for chunk in found)
    return found


def test_a_heading_starts_a_chunk_and_stays_with_its_text():
    body = "<sec><title>Methods</title><p>A.</p></sec><sec><title>Results</title><sec><title>Deaths</title><p>B.</p></sec></sec>"
    found = chunks("jats", article(body))
    assert [(chunk.path, chunk.text) for chunk in found] == [
        ("Methods", "An article\n\nMethods\n\nA."),
        ("Results > Deaths", "Results\n\nDeaths\n\nB."),
    ]


def test_an_abstract_is_one_chunk():
    labelled = 'A.</AbstractText><AbstractText Label="RESULTS">B.'
    assert [chunk.path for chunk in chunks("pubmed", citations(citation(abstract=labelled)))] == ["Abstract"]


def test_long_prose_is_cut_between_sentences_with_an_overlap():
    found = chunks("jats", article(f"<p>{FILLER * 200}</p>"))
    assert len(found) > 3
    assert all(chunk.text.endswith("week.") and chunk.tokens <= 690 for chunk in found)
    assert 0 < found[0].end_char - found[1].start_char < 0.2 * len(found[0].text)


def test_an_outcome_stays_with_its_effect_wherever_the_cut_falls():
    pair = "Death was less common with the drug. The hazard ratio was 0.74 (95% CI, 0.60 to 0.91)."
    for before in range(55, 70):
        found = chunks("jats", article(f"<p>{FILLER * before}{pair} {FILLER * 30}</p>"))
        assert all(pair in chunk.text for chunk in found if "Death was" in chunk.text or "0.74" in chunk.text)


def test_a_criterion_keeps_its_sub_items_and_its_kind():
    criteria = [f"* Criterion {n}. {FILLER * 3}Either:\n  * option {n}a\n  * option {n}b" for n in range(30)]
    text = "Inclusion Criteria:\n\n" + "\n".join(criteria) + "\n\nExclusion Criteria:\n\n* Pregnancy"
    found = chunks("ctgov", study(eligibilityModule={"eligibilityCriteria": text}))
    for n in range(30):
        (holder,) = [chunk for chunk in found if f"Criterion {n}." in chunk.text]
        assert f"option {n}b" in holder.text
    assert len(found) > 4
    assert found[-1].text == "Exclusion Criteria\n\nPregnancy"


def test_a_long_table_splits_by_rows_and_keeps_its_header():
    rows = "".join(f"<tr><td>Event {n}</td><td>{n} (1.0)</td></tr>" for n in range(400))
    table = f"<caption><p>Harms</p></caption><table><thead><tr><th>Event</th><th>Drug</th></tr></thead>{rows}</table>"
    first, *rest = chunks(
        "jats", article(f"<table-wrap>{table}<table-wrap-foot><p>Note.</p></table-wrap-foot></table-wrap>")
    )
    assert "Harms\n\nEvent | Drug\nEvent 0" in first.text
    assert len(rest) > 2
    assert all(chunk.header == "Harms\nEvent | Drug" and chunk.text.startswith("Event ") for chunk in rest)
    assert all(chunk.text.endswith("(1.0)") for chunk in [first, *rest[:-1]])
    assert rest[-1].text.endswith("399 (1.0)\n\nNote.")


def test_a_registry_outcome_is_one_chunk_with_its_analysis():
    outcomes = [outcome(values=("5", "9"), analysis=hazard_ratio(), title=title) for title in ("Death", "Stroke")]
    death, stroke = chunks("ctgov", study(outcomes=outcomes))[1:]
    assert "Death | 5 | 9" in death.text
    assert "0.8" in death.text
    assert "Death" not in stroke.text


def test_text_with_no_sentence_or_space_is_still_cut():
    assert max(len(chunk.text) for chunk in chunks("text", "x" * 100_000)) < 20_000
    assert max(chunk.tokens for chunk in chunks("text", "word " * 20_000)) < 3_000
