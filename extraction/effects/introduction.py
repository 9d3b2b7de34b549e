"""Whether a number is the estimate that a measure's name introduces."""

import re

from extraction.effects import notation as n
from extraction.effects.brackets import Brackets
from extraction.effects.cues import ENDS_PHRASE, NEW_CLAUSE, OTHER_STATISTIC, PER_ARM, UNIT_AFTER
from extraction.effects.estimates import Estimate
from extraction.effects.measures import Name

_ASIDE = r"[(\[][^()\[\]]{1,45}(?:[(\[][^()\[\]]{1,20}[)\]])?[)\]]"  # (95% CI), [SE], (A vs B)
_VERB = r"(?:was|were|is|are|of|being|became|remained|reached|(?:in|de)creased to|equal to)"
_HEDGE = (
    r"(?:(?:only|about|approximately|estimated (?:at|as|to be)|found to be|then|also|still|respectively,?|EUR|USD|US"
    r"|GBP) ?)"
)
# HR, 0.74; hazard ratio (95% CI) of 0.74; odds ratio and 95% confidence interval: 1.70; difference (1.9 points)
_DIRECT = re.compile(
    rf"[)\]]?{n.NOTE_MARK}(?: ?{_ASIDE}){{0,2}}(?:(?:,|;| and| with|/)? ?{n.INTERVAL_LABEL}[)\]]?(?= ?[:=]| {_VERB}))?"
    rf"(?: (?:value|estimate)s?)?(?:,? {_VERB})?[ ,:;=-]{{0,4}}{_HEDGE}{{0,2}}[(\[]? ?"
)
# hazard ratio for death with the drug was 0.74; hazard ratio for death, 0.74
_LINK = re.compile(
    rf"(?:\b(?P<verb>was|were|is|are|of|being)[,:]? ?{_HEDGE}{{0,2}}|(?P<mark>[,:=]) ?|(?P<bracket>[(\[]) ?)$"
)
_OF_A_QUANTITY = re.compile(r" +(?:in|for) (?:(?! and the )[^,;]){1,80} (?:was|were) ")  # for AUC and Cmax were
_AGAINST_ONE = re.compile(r" (?:versus|vs\.?|from) [\w/-]{2,30} \(")  # differences versus A (90 mL), B (100 mL)
_DENIED = re.compile(r"(?i)\b(?:no|not|any|without|significant(?:ly)?) (?:\w+ ){0,2}$")


def is_introduced(text: str, name: Name, estimate: Estimate, brackets: Brackets) -> bool:
    start = estimate.value.start
    has_decimals = not text[start : estimate.value.end].lstrip("-+ ").isdigit()
    if _DIRECT.fullmatch(text, name.end, start) and not _is_in_aside(text, name, estimate):
        estimate.start = name.start
        if name.kind == "DIFFERENCE" and start == name.end + 1 and not estimate.interval and not has_decimals:
            return False  # a difference 2 months later
        return bool(estimate.interval or has_decimals or estimate.unit or ENDS_PHRASE.match(text, estimate.end))
    gap = text[name.end : start]
    link = _LINK.search(gap)
    deeper = brackets.depth(start) - brackets.depth(name.start)
    outside = Brackets(gap).blanked()
    if estimate.interval and not deeper and _OF_A_QUANTITY.fullmatch(outside) and not NEW_CLAUSE.search(outside[:-6]):
        outside = OTHER_STATISTIC.sub(lambda word: "x" * len(word[0]), outside)
    if deeper < 0 or OTHER_STATISTIC.search(gap[gap.rfind("(") :] if deeper and "(" in gap else outside):
        return False
    if deeper and OTHER_STATISTIC.search(outside[-20:]):
        return False
    if brackets.depth(name.start) and brackets.around(start) != brackets.around(name.start):
        return False
    clauses = len(NEW_CLAUSE.findall(outside[: link.start()] if link else outside))
    if name.is_ratio:
        if estimate.interval:
            return (
                not UNIT_AFTER.match(text, estimate.end)
                and not (clauses and PER_ARM.search(outside))
                and (bool(link) or has_decimals)
            )
        in_list = bool(brackets.depth(name.start)) and ":" in gap
        return has_decimals and not clauses and not deeper and (in_list or bool(link and link[0] != "of "))
    if estimate.interval and not deeper and re.search(r"were(?: as follows)?: [^;:]{0,40}:? ?$", outside):
        return True
    if re.search(r"[0-9]\.[0-9]", outside) and not (link and link["verb"] and estimate.interval):
        return False
    if not link:  # (difference versus placebo -0.4; 95% CI ...)
        return bool(estimate.interval and brackets.depth(name.start) and not deeper and not clauses)
    if estimate.interval:
        if deeper:  # the difference was significant (4.2; 95% CI ...), but not: (drug: 4.2 ...; placebo: 3.1 ...)
            return (
                bool(link["bracket"])
                and deeper == 1
                and not re.match(r" [a-z]+ per ", text[estimate.value.end : estimate.value.end + 30])
                and not re.match(r"[)\]]? ?(?:vs|versus|and|in|for|with)\b", text[estimate.end : estimate.end + 12])
            )
        return clauses <= (link["verb"] == "of" and bool(re.match(" (?:in|between) ", gap))) and not (
            link["verb"] and re.search(r"\b(?:with an?|and the)\b", outside) and PER_ARM.search(outside[-40:])
        )
    if link["bracket"] and deeper == 1 and estimate.unit and _AGAINST_ONE.fullmatch(gap):
        return text[estimate.end : estimate.end + 1] == ")"
    denied = _DENIED.search(text, max(0, name.start - 30), name.start)
    linked = link["verb"] in ("was", "were", "is") or (link["mark"] and brackets.depth(name.start))
    return bool(linked and (has_decimals or estimate.unit)) and not (clauses or deeper or denied)


def _is_in_aside(text: str, name: Name, estimate: Estimate) -> bool:
    """`difference (12% in one group ...)`, `odds ratio (2)` and `HR [12]` hold no estimate."""
    if estimate.interval or not text[name.end : estimate.value.start].rstrip().endswith(("(", "[")):
        return False
    is_count = not estimate.unit and "." not in text[estimate.value.start : estimate.value.end]
    return is_count or not re.match(r"[)\]]|[,;] [Pp]\b", text[estimate.end : estimate.end + 4])
