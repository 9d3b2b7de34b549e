"""Grades as guidelines print them. Each scheme keeps its own words and letters."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Grade(NamedTuple):
    start: int
    end: int
    scheme: str | None  # None where the form alone does not tell
    strength: str | None
    certainty: str | None


_STRENGTH = r"(?P<strength>strong|weak|conditional|moderate|discretionary)"
_CERTAINTY = r"(?P<certainty>very[ -]low|low|moderate|high|insufficient)"
_OF_EVIDENCE = r"(?:[ -](?:quality|certainty|confidence)(?: (?:of|in)(?: the)?)?)?(?: evidence)?"
_EVIDENCE_IS = r"(?:(?:quality|certainty|strength|level) of (?:the )?evidence|evidence quality): "
_STRENGTH_IS = r"(?:(?:GRADE )?(?:strength|grade) of (?:the )?recommendation|recommendation strength|grade): "
_THEN = r"(?: ?[,;:/|–—-] ?| based on | with )"
_CLASS = r"(?P<strength>I{1,3}[ab]?|[123][ab]?)(?::? (?:no benefit|harm))?"
_LEVEL = r"(?P<certainty>[ABC](?:-(?:R|NR|LD|EO))?)"

# The scheme, its form, and whether the form is plain enough to count only in brackets or on a line of its own.
_FORMS: list[tuple[str | None, str, bool]] = [
    # B recommendation; I statement
    ("USPSTF", r"(?:grade )?(?P<strength>(?-i:[ABCD](?= [Rr]ecommendation)|I(?= [Ss]tatement))) \w+", True),
    # Standard; Evidence Strength Grade B / Moderate Recommendation; Evidence Level: Grade C
    (
        "AUA",
        r"(?P<strength>standard|option|(?:strong |moderate |conditional )?recommendation)[;,] "
        r"evidence (?:strength|level):? grade:? (?P<certainty>[ABC])",
        False,
    ),
    # Strong Recommendation – Grade A
    (None, rf"(?P<strength>strong|moderate|weak|expert opinion)(?: recommendation)?{_THEN}grade [A-E]", False),
    # Strong recommendation based on low-quality evidence, 1C / Grade: weak recommendation, low-quality evidence
    (
        "GRADE",
        rf"(?:{_STRENGTH_IS})?{_STRENGTH} (?:recommendation|strength)(?: for| against)?"
        rf"{_THEN}(?:{_EVIDENCE_IS})?{_CERTAINTY}"
        rf"{_OF_EVIDENCE}(?:, [12][A-D])?",
        False,
    ),
    # Strong; Low / GRADE strength of recommendation: Strong; Quality of evidence: Low
    ("GRADE", rf"(?:{_STRENGTH_IS})?{_STRENGTH}{_THEN}(?:{_EVIDENCE_IS})?{_CERTAINTY}{_OF_EVIDENCE}", True),
    # Moderate-quality evidence, strong recommendation
    (
        "GRADE",
        rf"(?:{_EVIDENCE_IS})?{_CERTAINTY}{_OF_EVIDENCE}{_THEN}(?:{_STRENGTH_IS})?{_STRENGTH}(?: \w+ation)?",
        True,
    ),
    ("GRADE", r"(?P<strength>strong|weak) (?:for|against)|neither for nor against", True),
    ("GRADE", r"(?:grade:? ?)?(?P<strength>[12])(?P<certainty>(?-i:[A-D]))", True),  # Grade 1B
    ("GRADE", r"(?P<strength>[12]) ?\| ?(?P<certainty>[+⊕][+⊕O○◯]{3})\w?", False),  # 2|++OO
    # Class IIa; Level of Evidence: B-R
    ("class and level", rf"(?:class|COR):? {_CLASS}{_THEN}(?:level(?: of evidence)?|LOE):? {_LEVEL}", False),
    ("class and level", rf"(?:level of evidence|LOE): {_LEVEL}", True),
    # recommendation category: A, evidence type: 3
    ("ACIP GRADE", r"recommendation category:? (?P<strength>[AB])[,;] evidence type:? (?P<certainty>[1-4])", False),
    ("Canadian Task Force", r"(?-i:(?P<certainty>II-[123]|I{1,3}(?=-))-?(?P<strength>[A-EIL]))", True),  # II-2B
    (None, r"category (?P<strength>I[A-D]|II[A-D]?|[123][AB]?)", True),
    (None, r"(?-i:(?P<strength>[A-E])[-, ]{0,2}(?P<certainty>I{1,3}[ab]?))", True),  # A-II
    (None, rf"{_STRENGTH_IS}(?P<strength>strong|moderate|limited|weak|conditional|inconclusive|consensus)", False),
    (None, rf"{_STRENGTH}(?: recommendation)?", True),
    (None, rf"(?:{_EVIDENCE_IS}{_CERTAINTY}{_OF_EVIDENCE})", True),
    (None, rf"{_CERTAINTY}[ -](?:quality|certainty)(?: of)? evidence", True),
    (None, r"(?:evidence level|level of evidence|level):? (?P<certainty>(?-i:[A-D]|I{1,3}|IV))", True),
    (None, r"(?:grade:? )?(?P<strength>(?-i:[A-EI]|EO))", True),  # [B]
    (None, r"(?:N/A|not applicable)(?=; (?:not )?reviewed)|(?<=\. \()not applicable", True),
    (
        None,
        r"(?P<strength>expert opinion|clinical principle|consensus(?:[–—-][\w ]{1,30})?|not graded"
        r"|(?:ungraded )?(?:good|best) practice (?:statement|point|recommendation))",
        True,
    ),
]
_PATTERNS = [(scheme, re.compile(rf"(?i)(?:{form})(?!\w)"), plain) for scheme, form, plain in _FORMS]
_BRACKET = re.compile(r"[(\[](?P<inside>[^()\[\]]{1,250})[)\]]")
_UNBRACKETED = re.compile(r"(?:^|(?<=[.:,] ))(?=(?:Strong|Weak|Conditional|Moderate|Expert|Grade|Strength|Class) )")
# A grade closes its statement: "(Weak For)" does, and "hepatitis (A) vaccine" does not.
_CLOSES = re.compile(r"[.:*†‡\s]*+$|[.*†‡;]++\s|\s+[A-Z(\[]")
_ALONE = re.compile(r"(?i)(?:\([^()]{1,200}\) (?=\())?[\s(\[]*+(?:(?:for [^,:]{1,60}[,:] )(?=\w+ \w+ . grade))?")
_ANOTHER_GRADE = re.compile(r"(?i)\b(?:strong|weak|conditional|moderate|high|low|grade|level)\b")
_REVIEW_STATUS = re.compile(r"(?i)[;,|] ?(?:not )?reviewed|[\s.)\]*]*+$")  # Strong For; Reviewed, New-added


def grades(text: str) -> Iterator[Grade]:
    """In the order in which they stand."""
    found = []
    for bracket in _BRACKET.finditer(text):
        if _CLOSES.match(text, bracket.end()) and (grade := _whole(text, *bracket.span("inside"))):
            is_letter = grade.end - grade.start == 1 and bracket[0][0] == "("
            if not is_letter or text[: bracket.start()].rstrip().endswith("."):  # "vitamin (D)", "option (B)"
                found.append(grade)
    for opening in _UNBRACKETED.finditer(text):
        grade = _opening(text, opening.end(), len(text))
        if grade and not any(other.start <= grade.start < other.end for other in found):
            found.append(grade)
    yield from sorted(found, key=lambda grade: grade.start)


def grade_alone(text: str) -> Grade | None:
    """Of a line or a cell that holds nothing else, but for a note in brackets or "For ages 18 to 29,"."""
    opening = _ALONE.match(text)
    return _whole(text, opening.end() if opening else 0, len(text))


def _whole(text: str, start: int, end: int) -> Grade | None:
    for scheme, pattern, _ in _PATTERNS:
        if (found := pattern.match(text, start, end)) and _REVIEW_STATUS.match(text, found.end(), end):
            return _grade(scheme, found)
    grade = _opening(text, start, end) if end < len(text) else None
    if grade and _ANOTHER_GRADE.search(text, grade.end, end):  # "(Strong… for infants; Weak… for adults)"
        return Grade(start, end, grade.scheme, None, None)
    return grade


def _opening(text: str, start: int, end: int) -> Grade | None:
    for scheme, pattern, plain in _PATTERNS:
        if not plain and (found := pattern.match(text, start, end)):
            return _grade(scheme, found)
    return None


def _grade(scheme: str | None, found: re.Match[str]) -> Grade:
    parts = found.groupdict()
    return Grade(
        found.start(), found.end(), scheme, scheme_word(parts.get("strength")), scheme_word(parts.get("certainty"))
    )


def scheme_word(printed: str | None) -> str | None:
    """Words in lower case; letters and numerals as printed."""
    return printed.lower().replace("very-", "very ") if printed and re.match(r"(?i)[a-z]{4}|low", printed) else printed
