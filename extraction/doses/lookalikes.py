"""Amounts that look like doses: strengths, contents, concentrations, steps and cut-offs."""

import re

from extraction.doses.schedule import FREQUENCY
from extraction.doses.wording import WORDS
from extraction.patterns import ending_at

_MASS = r"\d[\d.,]{0,6}[ -]?(?:mg|mcg|g)"
_ALSO = rf"(?:[,/ ]{{1,2}}(?:(?:or|and) )?{_MASS}){{0,5}}"
_SEVERAL = r"(?:two|three|four|five|six|seven|eight|nine|ten|[2-9]|\d\.5|half(?: of)?(?: an?)?)"
_BEFORE = re.compile(
    # by 5 mg; in steps of up to 5 mg
    r"(?:\b(?:(?<!followed )(?<!replaced )by|(?:in|de)crements?(?: in dos\w+)?(?: of)?|steps of"
    r"|(?:in|de)creases of|every|each|per"
    r"|nearest)(?: (?:about|approximately|up to|no more than|not more than|not exceeding))? \(?"
    # above 400 mg
    r"|(?:(?<!no )(?<!not )(?<!not take )(?<!not use )\b(?:more|greater|higher|less|lower) than(?: or equal to)?"
    r"|\b(?:above|below|over|under|exceeds|beyond|in excess of)|(?<!not )exceeding|[<>≤≥±÷↑↓]=?) ?\(?"
    # contains 5 mg or 10 mg
    rf"|{WORDS['holds']}(?: (?:of|a|total|either|about|approximately)\b){{0,3}}[ :(]{{1,3}}"
    rf"(?:{_MASS}(?: of)?(?: [a-z]{{4,20}})?,? (?:(?:or|and) )?){{0,4}}"
    # 2 x 10 mg; two tablets of 10 mg; 160 mg (two 80 mg); the marks of a syringe in 0.3 mL or 30 units
    rf"|\d ?[x*] ?|\b{_SEVERAL} (?:[a-z-]{{2,14}} )?{WORDS['form']} (?:of |\()|\({_SEVERAL} |\d ml or "
    r")$"
)
_AFTER = re.compile(
    # 5 mg of drug per mL; 5 mg per tablet; 5 mg·L-1
    rf"(?: of)?(?: [a-z]{{3,20}})? ?(?:per|/|in each) ?(?:(?:[\d.,·]{{1,5}} ?)?[mdu]?l\b|{WORDS['form']})"
    r"| each\)| ?%|-?\d|[ .·]{1,2}[mdu]?l ?[-⁻]"
    # 5 mg increments; the 5 mg and 10 mg strengths
    rf"|{_ALSO}\)? (?:(?:dose )?(?:in|de)crements?|steps|increases?\b|unit\b|(?:\w+ )?{WORDS['container']})"
    # 5 mg, two tablets; 8 mg x 3 capsules; 20 g of fat; 10 mg or less
    rf"|(?:,? | ?[x*] ?){_SEVERAL} {WORDS['form']}| (?:of )?{WORDS['food']}"
    r"| or (?:less|more|greater|higher|lower)\b(?! of[tn]| freq)"
)
# 10 mg film-coated tablets
_FORM = re.compile(
    rf"{_ALSO}(?: (?!(?:as|in|of|or|and|one|two|by|with|per|daily|orally|once"
    rf"|using)\b)[a-z-]{{2,20}}){{0,2}}? {WORDS['form']}"
)
_FOOD = re.compile(WORDS["food"])  # within the amount: 2 g of fat per kg
_MADE_UP_OF = re.compile(rf"(?:\((?:(?:one|1|an?) )?|\b(?:as|using|the|each) (?:one |an? )?|\b{_SEVERAL}[ -])$")
_SUM = re.compile(rf"\({_MASS} ?\+ ?{_MASS}\)")  # the parts of 15 mg (10 mg + 5 mg)
_REACH = 70


def is_no_dose(low: str, start: int, end: int) -> bool:
    if _AFTER.match(low, end) or _FOOD.search(low, start, end) or ending_at(_BEFORE, low, start, _REACH):
        return True
    if (bracket := low.rfind("(", max(0, start - _REACH // 3), start)) >= 0 and _SUM.match(low, bracket):
        return low.find(")", bracket) >= end
    if not (form := _FORM.match(low, end)):
        return False
    # One 10 mg tablet daily is a dose of 10 mg. Two of them are not.
    is_part = ending_at(_MADE_UP_OF, low, start, _REACH // 3) or " and " in low[start:end]
    since = max(0, start - _REACH) if low.endswith("one ", 0, start) else end
    return bool(is_part) or not FREQUENCY.search(low, since, form.end() + _REACH)
