"""Words around a number that tell an effect from the other statistics of a sentence."""

import re

from extraction.effects import notation as n
from extraction.patterns import lowered

OTHER_STATISTIC = re.compile(
    r"(?i:\b(?:beta|coefficients?|slope|correlation|IQR|range|sensitivity|specificity|prevalence|number needed|kappa"
    r"|effect sizes?"
    r"|margin|power|threshold)\b)|β|χ|η|τ|\b(?:AUC|NNT[BH]?|NNH|ICC|(?<!per )(?<!1-)(?<!1 )(?<!one )S[DE]M?|I ?[2²]"
    r"|[rRbBdgtzZFQnN][2²]? ?=|[Pp](?:[- ]values?)? ?[<=>])"
)
PER_ARM = re.compile(
    r"(?i)\b(?:medians?|means?|rates?|incidences?|averages?|proportions?|from|changes?|(?:in|de)creased?|reduc\w+)\b"
)
NEW_CLAUSE = re.compile(r"\b(?:was|were|is|are|had|showed|but|while|whereas|although|did|remained)\b|;")
ENDS_PHRASE = re.compile(
    r" ?(?:[)\](\[,;:.±]|$|[Pp] ?[<=>])| (?:and|for|in|with|at|after|between|when|among|per|compared|favou?ring|to)\b"
)
UNIT_AFTER = re.compile(rf"[)\]] {n.UNIT_WORD}")
_CONTRAST = re.compile(
    r"(?P<within>\b(?:within|intra)[- ]?(?:the |each |both )?(?:[\w-]{1,60} )?(?:groups?|arms?)\b|\b(?:group|arm)'s"
    r"|\bbefore (?:and|to|vs\.?|versus) after|\bpre-? ?(?:\w+ )?(?:-|and|to|vs\.?|versus) ?post"
    r"|\bpost ?- ?pre|\bpaired diff"
    r"|(?:compared (?:to|with)|versus|\bvs\.?|minus|[a-z0-9] ?-|differences? from) ?(?:the )?baseline|\bover time\b"
    r"|between (?:the )?baseline and|differences in (?:(?!chang|reduc|creas|improv)[^,;]){1,30} from baseline)"
    r"|\bbetween[- ](?!means)|\bvs\b|versus|\bthan\b|compar(?:ed|ing)|placebo-|from placebo|favou?r|\betd|intergroup"
    r"|(?:treatment|group|intervention) (?:diff|effect)|in[- ]diff"
)


def is_within_a_group(words: str) -> bool:
    """Whether the last contrast that the words before a difference draw is of one group with itself."""
    contrasts = list(_CONTRAST.finditer(lowered(words)))
    if not contrasts or not contrasts[-1]["within"]:
        return False
    # "Between the groups over time" is a contrast of groups still.
    return len(contrasts) == 1 or bool(contrasts[-2]["within"] or NEW_CLAUSE.search(words, contrasts[-2].end()))
