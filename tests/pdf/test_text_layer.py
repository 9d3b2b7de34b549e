import pytest

from tests.pdf.typesetting import HEIGHT, PROSE, WIDTH, lines, parsed, pdf, rule, table, text, texts

LEFT = [
    "Patients with gout were enrolled at nine centres",
    "and were followed for one year by their own",
    "doctors, who did not know which treatment had",
]
RIGHT = [
    "been given to any of them during the course of",
    "the trial, and who recorded each flare in a diary",
    "that was collected at the end.",
]


def test_columns_are_read_in_turn_whatever_order_they_are_drawn_in():
    across = "".join(
        text(50, 200 + 12 * n, a) + text(285, 200 + 12 * n, b) for n, (a, b) in enumerate(zip(LEFT, RIGHT, strict=True))
    )
    assert texts(across) == [" ".join(LEFT + RIGHT)]


def test_running_heads_go_and_a_sentence_runs_on_over_the_page():
    pages = [
        text(50, 30, "Journal of Gout 2026;12") + text(300, 780, str(101 + n)) + lines(50, 200, body)
        for n, body in enumerate([LEFT, RIGHT, ["A third page."]])
    ]
    blocks = parsed(pdf(*pages)).blocks[1:]
    assert [(block.page, block.text) for block in blocks] == [(1, " ".join(LEFT + RIGHT)), (3, "A third page.")]
    assert blocks[0].locator.startswith("page 1, box 83 240") and "; page 2, box" in blocks[0].locator


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        (["had hyper-", "tension"], "hypertension"),
        (["was double-", "blind"], "double-blind"),
        (["had placebo-", "controlled trials"], "placebo-controlled"),
        (["had COVID-", "19"], "COVID-19"),
        (["had a CI of 0.69–", "0.90"], "0.69–0.90"),
    ],
)
def test_a_line_end_hyphen_goes_only_where_it_splits_a_word(broken, whole):
    [paragraph] = texts(lines(50, 200, [f"{PROSE} and {broken[0]}", f"{broken[1]} in the placebo group."]))
    assert whole in paragraph


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (["HR 0.74", ("12", "raised"), " in all"], "HR 0.74¹² in all"),
        (["HR 0.74", ("12,13", "raised")], "HR 0.74^12,13"),
        (["in 2019.", ("4–6", "raised"), " Then"], "in 2019. [4–6] Then"),
        (["4 × 10", ("9", "raised"), "/L and 30 kg/m", ("2", "raised")], "4 × 10⁹/L and 30 kg/m²"),
        (["rash in 12", ("a", "raised")], "rash in 12^a"),
        (["ratio 0", (".", "raised"), "74"], "ratio 0·74"),
        (["change ", ("2", "signs"), "0.5"], "change −0.5"),
        (["so P ", (",", "signs"), " .05, n ", ("5", "signs"), " 40"], "so P < .05, n = 40"),
        (["age 61 ", ("6", "signs"), " 9, ", (".", "signs"), "75 years"], "age 61 ± 9, >75 years"),
        (["dose ", ("2", "typed"), " of ", ("5", "typed")], "dose 2 of 5"),
    ],
)
def test_marks_stay_apart_from_numbers_and_signs_are_read_by_their_shape(runs, expected):
    assert texts(text(50, 200, *runs)) == [expected]


def test_text_that_a_reader_cannot_see_or_that_is_struck_out_is_left_out():
    page = (
        text(50, 200, "Give 40 50 mg daily.")
        + rule(73, 197, 84.5, 197)
        + f"q 1 g {text(50, 300, 'White on white')} Q q 3 Tr {text(50, 400, 'A guess by OCR')} Q"
        + "BT /plain 60 Tf 0.7 0.7 -0.7 0.7 100 300 Tm (DRAFT) Tj ET"
    )
    assert texts(page) == ["Give 50 mg daily."]


def test_a_manuscripts_line_numbers_stay_out_of_its_sentences():
    page = "".join(text(20, 200 + 12 * n, str(41 + n)) + text(50, 200 + 12 * n, PROSE.lower()) for n in range(12))
    assert texts(page) == [" ".join([PROSE.lower()] * 12)]


def test_headings_nest_and_lists_keep_their_depth():
    page = (
        text(50, 150, "4 Population", size=12, font="bold")
        + text(50, 175, "4.1 Inclusion criteria", font="bold")
        + text(50, 195, "1.") + text(68, 195, "Adults with either of these signs of the disease:")
        + text(68, 207, ("o", "typed"), " tophi")
        + text(68, 219, ("o", "typed"), " two flares")
        + text(50, 231, "2.") + text(68, 231, "Consent")
    )  # fmt: skip
    items = [block for block in parsed(pdf(page)).blocks if block.block_type == "list_item"]
    assert [(block.depth, block.text[:9]) for block in items] == [
        (1, "1. Adults"),
        (2, "tophi"),
        (2, "two flare"),
        (1, "2. Consen"),
    ]
    assert items[0].path == "4 Population > 4.1 Inclusion criteria"


COLUMNS = (60, 220, 300, 380)
ROWS = [
    ("Event", "Drug", "Placebo", "P value"),
    ("Nausea", "12 (6.0)", "4 (4.0)", "0.47"),
    ("Rash", "", "1 (1.0)", "0.33"),
    ("Stopped treatment because of", "3 (1.5)", "2 (2.0)", ""),
    ("an event", "", "", ""),
    ("Gout", "0", "9 (9.0)", "<0.001"),
]
TABLE = (
    "Event | Drug | Placebo | P value\nNausea | 12 (6.0) | 4 (4.0) | 0.47\nRash |  | 1 (1.0) | 0.33\n"
    "Stopped treatment because of an event | 3 (1.5) | 2 (2.0) | \nGout | 0 | 9 (9.0) | <0.001"
)
UNRULED = (
    text(60, 180, "Table 2. Adverse events", size=9)
    + table(200, COLUMNS, ROWS)
    + text(60, 288, "Data are n (%).", size=7)
)
BOOKTABS = UNRULED + "".join(rule(55, y, 440, y) for y in (190, 204, 275))
GRID = (
    BOOKTABS
    + "".join(rule(55, y, 440, y) for y in (218, 232, 260))
    + "".join(rule(x, 190, x, 275) for x in (55, 215, 295, 375, 440))
)


@pytest.mark.parametrize("page", [UNRULED, BOOKTABS, GRID], ids=["unruled", "booktabs", "grid"])
def test_a_table_keeps_each_number_in_its_column(page):
    caption, found, note = parsed(pdf(page)).blocks[1:]
    assert (found.text, found.header_rows) == (TABLE, 1)
    assert (caption.block_type, note.block_type) == ("caption", "footnote")
    assert caption.table_id == found.table_id == note.table_id


@pytest.mark.parametrize(("rotate", "is_upright"), [(0, False), (90, True)])
def test_a_table_set_sideways_is_read_and_placed_as_the_page_is_shown(rotate, is_upright):
    found = parsed(pdf(f"q 0 1 -1 0 {HEIGHT} 0 cm {BOOKTABS} Q", rotate=rotate)).blocks[2]
    left, top, right, bottom = map(int, found.locator.split()[-4:])
    assert found.text == TABLE
    assert (left, top) == ((75, 321) if is_upright else (321, 487)) and (right - left > bottom - top) == is_upright


def test_a_heading_over_several_columns_spans_them():
    page = table(
        200,
        (60, 200, 260, 340, 400),
        [
            ("", "Drug", "", "Placebo", ""),
            ("Event", "n", "%", "n", "%"),
            ("Rash", "4", "2.0", "1", "0.5"),
            ("Gout", "6", "3.0", "2", "1.0"),
        ],
    )
    cells = {cell.text: cell for cell in parsed(pdf(page)).cells}
    assert [(cells[arm].column_index, cells[arm].column_span) for arm in ("Drug", "Placebo")] == [(1, 2), (3, 2)]


def test_a_heading_on_a_row_of_its_own_spans_the_columns_to_the_next():
    rows = [("", "Severe", "", "Mild", ""), ("Event", "Drug", "Placebo", "Low dose", "None"), *[("Rash", *"4321")] * 2]
    cells = {cell.text: cell for cell in parsed(pdf(table(200, (60, 200, 260, 340, 400), rows))).cells}
    assert [(cells[group].column_index, cells[group].column_span) for group in ("Severe", "Mild")] == [(1, 2), (3, 2)]


def test_a_table_that_goes_on_overleaf_is_one_table_citing_both_pages():
    rest = text(60, 180, "Table 2 (continued)", size=9) + table(
        200, COLUMNS, [ROWS[0], ("Fever", "5 (2.5)", "1 (1.0)", "0.4")]
    )
    [found] = [block for block in parsed(pdf(BOOKTABS, rest)).blocks if block.block_type == "table"]
    assert found.text == f"{TABLE}\nFever | 5 (2.5) | 1 (1.0) | 0.4"
    assert "page 1" in found.locator and "page 2" in found.locator


def test_a_header_that_recurs_under_the_running_head_stays():
    pages = [text(50, 30, "Journal of Gout") + table(90, COLUMNS, ROWS[:3]) + lines(50, 300, LEFT + RIGHT)] * 3
    found = texts(*pages)
    assert "Event | Drug | Placebo | P value" in found[0] and not any("Journal" in each for each in found)


def test_a_figures_labels_are_neither_prose_nor_a_table():
    curve = f"60 {HEIGHT - 190} m 200 {HEIGHT - 150} 300 {HEIGHT - 170} {WIDTH - 150} {HEIGHT - 100} c S\n"
    page = curve + table(200, COLUMNS, ROWS[:3], size=7) + lines(60, 260, ["Figure 1. Flares by month", PROSE, PROSE])
    labels, caption = parsed(pdf(page)).blocks[1:3]
    assert labels.flags == ["figure_text"] and "12 (6.0); 4 (4.0)" in labels.text
    assert caption.text.startswith("Figure 1")
