"""What the header cells above a column say: the arm, its size, the grade, the visit and the form of the numbers."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from extraction.arm_values.forms import Form, form_of, tidy, without_form
from extraction.arm_values.printed import unmarked, whole
from extraction.numerals import WHOLE

# N=200, (n = 1,553), (n 12), N = 2 582; N=498-503 gives no one size
_SIZE = re.compile(
    rf"(?:(?<![A-Z/])[nN] ?[=:] ?|\([nN] )(?P<size>[1-9][0-9]? [0-9]{{3}}(?=\))|{WHOLE})"
    rf"(?P<range>(?: ?[-–] ?| to ){WHOLE}(?! ?mg))?(?: (?:patients|subjects))?"
)
_LEVEL = r"(?:[1-5]|IV|I{1,3})\b"
# All Grades, Grade ≥3, CTC Grades 3/4, Grade 3 or higher
GRADE = re.compile(
    r"(?=[ncag≥>])(?:\bNCI[- ])?(?:\bCTC(?:AE)? )?(?:\b(?:all|any)[- ](?:CTC )?(?:grades?|severit(?:y|ies))\b"
    rf"|(?:[≥>] ?=? ?|\bat least )?\b(?:grades?|gr\.?) ?(?:[≥>≤<] ?=? ?)?{_LEVEL}"
    rf"(?: ?(?:[-–−‑/,&+]|to|or|and|and/or|through) ?(?:grades? )?{_LEVEL}){{0,4}}"
    r"(?:\+| (?:or|and) (?:higher|greater|above|more|worse))?)",
    re.IGNORECASE,
)
# A grade only where nothing else stands in the cell.
SEVERITY = re.compile(
    r"(?:any|all|mild|moderate|severe|life[- ]threatening)(?:(?: or | to | and |/)(?:moderate|severe"
    r"|life.threatening))?",
    re.IGNORECASE,
)
_PERIOD = r"(?:hours?|days?|weeks?|wks?|months?|mos?|years?|yrs?|visit|cycle|period|min(?:utes?)?|hr?|d)"
_SPAN = r"[0-9]{1,3}(?:\.[0-9])?(?:st|nd|rd|th)?(?: ?(?:[-–]|to) ?[0-9]{1,3})?"
_POINT = (
    rf"(?:{_PERIOD} ?{_SPAN}|{_SPAN}[- ]?{_PERIOD}|[tmwv][0-9]{{1,2}}|baseline|bl|basal|initial|final|end ?point|end"
    r"|follow[- ‐]?up|(?:pre|post|before|after)(?:[- ‐]?(?:treatment|test|intervention|operative|training|op))?"
    r"|end of (?:the )?(?:study|treatment|trial|intervention))"
)
# Week 12, At 6 months, Post-test, Change from baseline to week 24
VISIT = re.compile(
    rf"(?:(?:(?:adjusted )?change|Δ|∆)(?: from baseline)?|(?:at |after )?{_POINT})"
    rf"(?:,? (?:at |to |of |after )?\(?(?:{_POINT}|later|change|value)\)?){{0,2}}",
    re.IGNORECASE,
)
# What sets arms against each other, or tests them
_COMPARISON = re.compile(
    r"\b(?=\w)(?:p[- ‐‑]?val(?:ue)?s?|(?<!sex )differences?|diff|ratios? \(?(?:9[0-9]|of|to|vs)|vs|versus"
    r"|compar(?:ed|ison)"
    r"|(?:hazard|odds|risk|rate|win|mean|incidence) ratios?|relative risk|risk reduction|effect|significance|sig"
    r"|statistics?|t[- ]test|anova|chi|interaction|placebo[- ](?:subtracted|corrected|adjusted)|between[- ‐]groups?"
    r"|coefficient|estimate$|cohen|minus|log[- ]rank|(?-i:a?HR|a?OR|a?RR|IRR|ARR|RRR|NNT|NNH|S?MD|RD|ETD|ES))\b"
    r"|(?:^|\()(?:p|t|f|z|r|df|x2|β)(?:$|[ )=<(])|χ|η|[-−–] [Δ∆]",
    re.IGNORECASE,
)
TOTAL = re.compile(
    r"(?:.*: )?(?:all|total|overall|entire|combined|both|whole|pooled)"
    r"(?: (?:study|randomi[sz]ed|treated|patients?|participants?|subjects?|groups?|arms|population|cohort|sample))*",
    re.IGNORECASE,
)
# What is left of a header that names no arm: "Frequency rate", "Patients reporting event"
_NO_ARM = re.compile(
    r"(?:(?:all(?= adverse)|of|with|the|an?|in|reporting|experiencing|patients?|subjects?|participants?|pts\.?"
    r"|incidence|frequency|rates?"
    r"|adverse|reactions?|events?|treatment|groups?|study|arm|values?|number|n|no\.?|proportion|x̄|scores?)(?:[ /]"
    r"|$))*+",
    re.IGNORECASE,
)
_VERSUS = re.compile(r"^(?!.*\b(?:p|ratio|difference)\b).*\b(?:vs|versus|compar)", re.IGNORECASE)
_GRADE_TITLE = re.compile(r"(?:\w+ )?grades?", re.IGNORECASE)  # over columns that are headed `3`, `4`
_SERIOUS = re.compile(r"serious(?: adverse (?:reactions?|events?))?|saes?", re.IGNORECASE)
_EVENT_COUNT = re.compile(r"(?:# (?:of )?)?[Ee]vents|E")  # beside a column of people
_NO_PEOPLE = re.compile("^± ?[0-9]|per cycle")  # a row of values that was taken for a header; a count of cycles
LONGEST_HEADING = 300  # characters


class Heading(NamedTuple):
    arm: str | None = None
    size: int | None = None
    grade: str | None = None
    visit: str | None = None
    form: Form = Form()
    serious: bool = False
    is_unreadable: bool = False  # a comparison, or a header that gives two sizes or two grades
    sized_under: str = ""  # the title under which the body of the table gave another size than the header

    def overridden_by(self, later: "Heading") -> "Heading":
        """A header further down the table replaces what it restates. A new arm does not keep the old one's size."""
        return Heading(
            later.arm or self.arm,
            later.size if later.size or later.arm not in (None, self.arm) else self.size,
            later.grade or self.grade,
            later.visit or self.visit,
            later.form if later.form.is_stated else self.form,
            later.serious or self.serious,
            later.is_unreadable or (self.is_unreadable and not later.arm),
            self.sized_under,
        )


@lru_cache(maxsize=1 << 13)
def sizes_in(words: str) -> tuple[int | None, ...]:
    return tuple(None if found["range"] else whole(found["size"]) for found in _SIZE.finditer(words))


@lru_cache(maxsize=1 << 13)
def is_comparison(words: str) -> bool:
    return _COMPARISON.search(words) is not None


@lru_cache(maxsize=1 << 13)
def without_size(words: str) -> str:
    return tidy(_SIZE.sub(lambda found: "(" if found[0].startswith("(") else " ", words))


@lru_cache(maxsize=1 << 13)
def heading_of(headers: tuple[tuple[str, int], ...]) -> Heading:
    """`headers` are each cell's text and the number of columns that it spans, from the top down."""
    if any(len(text) > LONGEST_HEADING for text, _ in headers):
        return Heading(is_unreadable=True)
    names: list[tuple[str, int]] = []
    grades, visits, forms = [], [], []
    size, sized_width, serious, is_unreadable = None, 0, False, False
    for position, (marked, width) in enumerate(headers, 1):
        text = unmarked(marked)
        sizes = sizes_in(text)
        # A header over several arms may say "Drug vs placebo".
        is_unreadable |= len(set(sizes)) > 1 or (
            is_comparison(text) and not (_VERSUS.search(text) and _names_arms(headers[position:]))
        )
        is_unreadable |= position > 1 and _EVENT_COUNT.fullmatch(marked) is not None
        is_unreadable |= _NO_PEOPLE.search(text) is not None
        grades += GRADE.findall(text)
        forms.append(words := GRADE.sub(" ", _SIZE.sub(" ", text)))
        name = without_form(without_size(GRADE.sub(" ", text))) if words.strip() else ""
        if (
            names
            and _GRADE_TITLE.fullmatch(names[-1][0])
            and GRADE.fullmatch(f"Grade {name}".replace("Grade All", "All grades"))
        ):
            grades.append(f"{names.pop()[0]} {name}" if name != "All" else f"{name} {names.pop()[0]}")
        elif SEVERITY.fullmatch(name) and (names or name.lower() != "all"):
            grades.append(name)
        elif _SERIOUS.fullmatch(name):
            serious = True
        elif VISIT.fullmatch(name):
            visits.append(name)
        elif not _NO_ARM.fullmatch(name):
            if names and width < names[-1][1] and not _GRADE_TITLE.fullmatch(name):
                size = None  # that of a wider group
            names.append((name, width))
        if sizes:
            is_unreadable |= size not in (None, sizes[0]) and width == sized_width
            size, sized_width = sizes[0], width
    form = form_of(" ".join(" ".join(forms).split()).replace("( )", "").strip())
    is_unreadable |= len(grades) > 1
    return Heading(
        _joined(names), size, next(iter(grades), None), " ".join(visits) or None, form, serious, is_unreadable
    )


def _names_arms(headers: Sequence[tuple[str, int]]) -> bool:
    return heading_of(tuple(headers)).arm is not None


def _joined(names: Sequence[tuple[str, int]]) -> str | None:
    """A name may run on over two rows; a wider header is set off by a colon."""
    joined, above = "", 0
    for name, width in names:
        joined += f"{': ' if width < above else ' '}{name}"
        above = width
    return joined.strip() or None
