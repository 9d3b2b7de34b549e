"""Words around a number that tell an effect from the other statistics of a sentence."""

import re

from extraction.effects import notation as n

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
