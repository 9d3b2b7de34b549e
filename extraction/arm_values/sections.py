"""Which parts of a document report what."""

import re
from functools import lru_cache

from extraction.attribution import RESULTS

# An efficacy endpoint may be called "major adverse cardiovascular events".
HARMS = re.compile(
    r"\b(?=[astil])(?:"  # the first letters, which spare most words a trial of each choice
    r"(?<!major )adverse[- ](?:drug |treatment |and (?:\w+ ){1,2})?(?:events?|reactions?|effects?|experiences?)"
    r"|side[- ‐]effects?"
    r"|toxicit(?:y|ies)|safety(?! (?:population|set|analysis set))|tolerability|laboratory abnormalit"
    r"|(?-i:(?:TE|TR|S|ir)?AEs?\b|ADRs?\b))",
    re.IGNORECASE,
)
_PLANS = re.compile(r"\b(?:methods?|sample size|statistical|protocol|study design)\b", re.IGNORECASE)


@lru_cache(maxsize=1 << 6)
def states_plans(path: str) -> bool:
    return _PLANS.search(path) is not None and not RESULTS.search(path)
