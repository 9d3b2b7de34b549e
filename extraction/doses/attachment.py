"""The drug that the words between them tie to an amount."""

import re
from collections.abc import Sequence
from itertools import pairwise

from extraction.doses.amounts import Amount
from extraction.doses.drugs import Drug, Named, is_circumstance
from extraction.doses.wording import WORDS

_ASIDE = r"\([^()]{0,40}\)|\[[^\[\]]{0,40}\]"
_BEFORE_AMOUNT = re.compile(rf"(?:{_ASIDE}|[ :,()\[®™=-]|{WORDS['between']}){{0,24}}+")
_DOSE_OF = re.compile(r"(?:dos(?:e|es|age|ages|ing) (?:of|for) (?:oral |intravenous )?)$")
_IS = re.compile(r"[^;:]{0,160}(?:\b(?:is|are|be|was|were)|:) (?:up to )?")
_AFTER_AMOUNT = re.compile(
    r"(?: \([^()]{0,20}\))? (?:(?:[a-z]{4,20} ){0,2}?(?:doses?|bolus|tablets?|capsules?|daily|infusion|injection) )?"
    r"(?P<of>of )?"
    r"(?:(?:oral|intravenous|iv|inhaled) )?"
)
# Begin dexamethasone the day before, at 5 mg.
_GIVE = re.compile(r"\b(?:administer|begin|give|start|initiate|resume|premedicate with) $")
_OTHER_DRUG = re.compile(r"[;:]|\b(?:and|with|then|dos(?:e|age) is)\b")
_REACH = 200


def adjacent(low: str, amount: Amount, named: Sequence[Named], after: int, is_label: bool) -> Named | None:
    """The drug that the grammar ties to the amount. `after` is where the words of the last dose ended."""
    if within := next((n for n in named if amount.start < n.start and n.end < amount.end), None):
        return within  # 10 mg of chloroquine per kg
    joint = _AFTER_AMOUNT.match(low, amount.end)
    following = next((n for n in named if joint and n.start == joint.end()), None)
    before = next((n for n in reversed(named) if after <= n.start and n.end <= amount.start), None)
    if before and not before.drug.concept_id:  # vericiguat (BAY1021189) is vericiguat
        before = next((n for n in named if low[n.end : before.start] == " (" and n.end >= after), before)
    if following and joint and joint["of"]:
        return following
    if before and _BEFORE_AMOUNT.fullmatch(low, before.end, amount.start):
        gap = low[before.end : amount.start]
        is_apart = re.search("[,:]| is ", gap) and not _is_dose_of(low, before) and not gap.startswith(" dos")
        if not (is_label and is_apart and is_circumstance(low, before)) and not (following and "," in gap):
            return before
    if following:
        return following
    if (
        before
        and _GIVE.search(low, max(0, before.start - 20), before.start)
        and not _OTHER_DRUG.search(low, before.end, amount.start)
    ):
        return before
    # The dose of capecitabine in combination with lapatinib is 1000 mg.
    subjects = (n for n in reversed(named) if after <= n.start < amount.start and _is_dose_of(low, n))
    return next((n for n in subjects if _IS.fullmatch(low, n.end, amount.start)), None)


def component(low: str, amount: Amount, named: Sequence[Named]) -> Drug | None:
    """Sacubitril/valsartan 49/51 mg: the drugs in the order of the numbers."""
    index, count = amount.component or (0, 1)
    parts = [n for n in named if amount.start - _REACH < n.end <= amount.start][-count:]
    pieces = list(re.finditer(r"[^/-]+", parts[-1].drug.name)) if parts else []
    if len(pieces) == count:  # the catalog knows them as one mixture
        start, _, mixture = parts[-1]
        at = mixture.start or 0
        parts = [
            Named(start + p.start(), start + p.end(), Drug(p[0], None, at + p.start(), at + p.end())) for p in pieces
        ]
    joined = all(low[a.end : b.start].strip() in ("/", "-", "+") for a, b in pairwise(parts))
    if len(parts) == count and joined and _BEFORE_AMOUNT.fullmatch(low, parts[-1].end, amount.start):
        return parts[index].drug
    return None


def _is_dose_of(low: str, named: Named) -> bool:
    return _DOSE_OF.search(low, max(0, named.start - 30), named.start) is not None
