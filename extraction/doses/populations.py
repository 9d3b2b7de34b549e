"""For whom a dose is meant. Spans are offsets into the passage."""

import re

from extraction.doses.wording import WORDS
from extraction.patterns import Span, ending_at
from extraction.quantities import DIGITS

_GROUP = rf"(?:{WORDS['kind_of_person']},? (?:(?:and|or) )?){{0,3}}{WORDS['person']}(?!'|[ -]pugh)"
_QUALIFIED = (
    r"(?=[ ,]{1,2}(?:with|who|aged?|ages|weigh\w*|on|over|under|older|younger|less|greater|up to|from|between"
    r"|receiving|taking|undergoing|at least|of|not|whose|without|one|two|six)\b|[ ,]{1,2}[<>≤≥\d])"
)
_DESCRIPTION = (
    rf"(?: (?:who|that) (?:are|is|were|have|had) (?:received )?|(?! ?{WORDS['after_population']}| - \D"
    rf"| \(? ?\d[\d.,]* ?(?:mg|mcg|g)\b(?!/d?l)| \( ?\d+\.\d+ ?[,)])"
    r"(?:\([^()]{1,50}\)|[^,;:.()\[\]|•]|[.,](?=\d))){1,140}(?![a-z])"
)
# less than 50 kg; 50 kg or greater; CrCl 30 to 50 mL/min; severe renal impairment
_BAND = (
    rf"(?:(?:body )?weight |crcl |egfr |creatinine clearance )?(?:(?:less|greater|more) than |[<>≤≥] ?|under |over )?"
    rf"(?:{DIGITS}(?: (?:kg|months?|years?))?(?: to | ?- ?)(?:less than |< ?)?)?{DIGITS} ?"
    rf"(?:kg|lbs?|years|months|ml/min)(?: of age)?"
    rf"(?: (?:or|and) (?:greater|more|older|less|over|above))?"
    r"|(?:(?:mild|moderate|severe)(?: to | or | )){0,2}(?:renal|hepatic) impairment(?: ?\([^()]{1,50}\))?"
)
_POPULATION = re.compile(
    rf"{_GROUP}(?:,? (?:and|or) {_GROUP}){{0,2}}(?:{_QUALIFIED}{_DESCRIPTION}| \((?! ?\d+\.\d)[^()]{{1,50}}\))?"
    rf"|(?<![\w.])(?<!for )(?<!every )(?:{_BAND})(?= ?[:-]| ?$)"
)
_ANYONE = re.compile(r"patients?|subjects|participants|individuals|those")
_CUT_SHORT = re.compile(
    r"\b(?:who|taking|receiving|tolerate|had|have|with|on|of|to|the|an?|and|or|not|in|for) ?$|[<>≤≥] ?$"
)
# Those for whom it is not meant: not for use in; has not been studied in; except in
_LEFT_OUT = re.compile(
    r"\b(?:not (?:be |been )?(?:for use|(?:recommended|indicated|approved)(?: for use)?|used|studied|evaluated"
    r"|established) (?:in|for)|(?:contraindicated|avoid(?:ed| use)?) in|except(?: in| for)?|excluding|other than) $"
)
_FOR = re.compile(r"\b(?:in|for) $")
_REACH, _LONGEST_DENIAL = 300, 40  # characters


def populations(low: str, start: int, end: int) -> list[Span]:
    found = _POPULATION.finditer(low, max(start, end - _REACH), end)
    return [
        (m.start(), m.start() + len(m[0].rstrip(" -")))
        for m in found
        if not _ANYONE.fullmatch(m[0].strip()) and not _CUT_SHORT.search(m[0][-len(" receiving ") :])
        if not ending_at(_LEFT_OUT, low, m.start(), _LONGEST_DENIAL)
    ]


def population_after(low: str, start: int, end: int) -> Span | None:
    """5 mg daily in children."""
    spans = populations(low, start, min(end, start + _REACH))
    return next((span for span in spans if _FOR.search(low, max(start, span[0] - len("for ")), span[0])), None)
