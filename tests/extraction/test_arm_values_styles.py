"""Tables in the house styles of labels and journals, in each format that can hold one."""

from html import escape

import pytest

from extraction.arm_values import adverse_events
from extraction.building.reading import reading_of
from tests.records import article, label, parsed


def html(rows):
    """A row is `a | b`; `2>text` spans two columns."""

    def cell(text):
        width, _, rest = text.partition(">") if text[1:2] == ">" else ("1", "", text)
        return f'<td colspan="{width}">{escape(rest)}</td>'

    return "".join(f"<tr>{''.join(cell(text.strip()) for text in row.split('|'))}</tr>" for row in rows)


def spl(caption, rows, note):
    table = f"<table><caption>{escape(caption)}</caption><tbody>{html(rows)}</tbody></table>"
    return parsed("spl", label(f"{table}<paragraph>{escape(note)}</paragraph>").replace("34068-7", "34084-4"))


def openfda(caption, rows, note):
    foot = f"<tfoot>{html([f'3>{note}'])}</tfoot>" * bool(note)
    table = f"<table><caption>{escape(caption)}</caption>{foot}<tbody>{html(rows)}</tbody></table>"
    record = {"set_id": "s", "id": "i", "version": "1", "effective_time": "20240101"}
    return parsed("openfda", record | {"adverse_reactions": ["See below."], "adverse_reactions_table": [table]})


def jats(caption, rows, note):
    table = f"<caption><p>{escape(caption)}</p></caption><table><tbody>{html(rows)}</tbody></table>"
    foot = f"<table-wrap-foot><p>{escape(note)}</p></table-wrap-foot>"
    return parsed("jats", article(f"<sec><title>Results</title><table-wrap>{table}{foot}</table-wrap></sec>"))


def markdown(caption, rows, note):
    lines = [f"| {row} |" for row in (rows[0], " | ".join("---" for _ in rows[0].split("|")), *rows[1:])]
    return parsed("markdown", "\n\n".join(["# A trial", caption, "\n".join(lines), note]))


# The format, caption, rows and footnote; then term, arm, grade, affected, at_risk and percent of each cell.
STYLES = {
    "two grades in one cell": (
        spl,
        "Table 3: Adverse Reactions in ≥10% of Patients",
        [
            " | Zelvo N=310 | Placebo N=150",
            " | All Grades (Grade 3-4) % | All Grades (Grade 3-4) %",
            "Rash | 41 (3) | 12 (0)",
        ],
        "",
        [],  # not read, and above all not as 41 people
    ),
    "a footnote set as a paragraph": (
        spl,
        "Table 2: Percentage of Patients with Adverse Reactions",
        ["Reaction | Zelvo (N=400) | Placebo (N=380)", "Nausea | 21 | 9", "Impotence† | 6 | 1"],
        "† Males only (Zelvo n=170; placebo n=160).",
        [
            ("Nausea", "Zelvo", None, None, 400, 21),
            ("Nausea", "Placebo", None, None, 380, 9),
            ("Impotence", "Zelvo", None, None, None, 6),
            ("Impotence", "Placebo", None, None, None, 1),
        ],
    ),
    "doses under a drug's name": (
        spl,
        "Table 1. Adverse Reactions (% of Patients)",
        [
            " | | 2>Zelvo",
            "Body System | Placebo (N = 90) | 5 mg (N = 88) | 10 mg (N = 91)",
            "4>Nervous System",
            "Dizziness | 2.2 | 4.5 | 11.0",
        ],
        "",
        [
            ("Dizziness", "Placebo", None, None, 90, 2.2),
            ("Dizziness", "Zelvo: 5 mg", None, None, 88, 4.5),
            ("Dizziness", "Zelvo: 10 mg", None, None, 91, 11),
        ],
    ),
    "a vaccine's solicited reactions": (
        openfda,
        "Table 1: Solicited Local Adverse Reactions Within 7 Days",
        [" | Zelvax N=1,002-1,010 % | Saline N=498-503 %", "Pain, any | 61.2 | 9.4", "Pain, Grade 3 | 1.1 | 0.0"],
        "",
        [
            ("Pain", "Zelvax", "any", None, None, 61.2),
            ("Pain", "Saline", "any", None, None, 9.4),
            ("Pain", "Zelvax", "Grade 3", None, None, 1.1),
            ("Pain", "Saline", "Grade 3", None, None, 0),
        ],
    ),
    "laboratory values of those tested": (
        openfda,
        "Table 4: Laboratory Abnormalities Worsening from Baseline",
        ["Test* | 2>Zelvo N=200", " | Grades 1-4 (%) | Grades 3-4 (%)", "Increased ALT | 34 | 4.2"],
        "* Each rate is of the patients with a baseline and a later value (range: 188 to 196).",
        [
            ("Increased ALT", "Zelvo", "Grades 1-4", None, None, 34),
            ("Increased ALT", "Zelvo", "Grades 3-4", None, None, 4.2),
        ],
    ),
    "a heading of number (percent) under the arms": (
        jats,
        "Adverse Events in the Safety Population.",
        [
            "Event | Zelvo (N=2368) | Placebo (N=2371)",
            " | 2>number of patients (percent)",
            "Volume depletion | 178 (7.5) | 162 (6.8)",
            "Amputation — no./total no. (%) | 13/2100 (0.6) | 12/2090 (0.6)",
        ],
        "",
        [
            ("Volume depletion", "Zelvo", None, 178, 2368, 7.5),
            ("Volume depletion", "Placebo", None, 162, 2371, 6.8),
            ("Amputation", "Zelvo", None, 13, 2100, 0.6),
            ("Amputation", "Placebo", None, 12, 2090, 0.6),
        ],
    ),
    "a column for each grade, explained in a footnote": (
        jats,
        "Treatment-emergent adverse events",
        [
            " | 2>Zelvo group (n=120)",
            " | Grade 1–2 | Grade 3",
            "Anaemia | 30 (25%) | 1 (<1%)",
            "Fatigue | 11 (9·2%) | 0",
        ],
        "Data are n (%).",
        [
            ("Anaemia", "Zelvo group", "Grade 1–2", 30, 120, 25),
            ("Anaemia", "Zelvo group", "Grade 3", 1, 120, None),
            ("Fatigue", "Zelvo group", "Grade 1–2", 11, 120, 9.2),
            ("Fatigue", "Zelvo group", "Grade 3", 0, 120, None),
        ],
    ),
    "people, percent and events in three columns": (
        jats,
        "Adverse events during treatment",
        [" | 3>Zelvo (N=250)", " | n | % | E", "Nausea | 50 | 20.0 | 81", "Vomiting | 20 | 8.0 | 26"],
        "E, number of events.",
        [("Nausea", "Zelvo", None, 50, 250, 20), ("Vomiting", "Zelvo", None, 20, 250, 8)],
    ),
    "a bold title above": (
        markdown,
        "**Table 2. Adverse events, n (%)**",
        [
            "Event | Zelvo (n = 64) | Placebo (n = 60) | P",
            "**Any event** | 32 (50.0) | 24 (40.0) | 0.26",
            "Headache | 8 (12.5) | 3 (5.0) | 0.14",
        ],
        "",
        [
            ("Any event", "Zelvo", None, 32, 64, 50),
            ("Any event", "Placebo", None, 24, 60, 40),
            ("Headache", "Zelvo", None, 8, 64, 12.5),
            ("Headache", "Placebo", None, 3, 60, 5),
        ],
    ),
    "only a heading to say what the table is": (
        markdown,
        "## Side effects",
        ["Symptom | Zelvo, N=80 | Placebo, N=40", "Dry mouth | 15% | 5%"],
        "",
        [("Dry mouth", "Zelvo", None, None, 80, 15), ("Dry mouth", "Placebo", None, None, 40, 5)],
    ),
}


@pytest.mark.parametrize("style", STYLES)
def test_styles(catalog, style):
    document, caption, rows, note, expected = STYLES[style]
    found = adverse_events(reading_of(document(caption, rows, note), catalog), catalog)
    cells = [(row.term, row.arm, row.grade, row.affected, row.at_risk, row.percent) for row in found if row.group_id]
    assert cells == expected
