"""Which parts of a document report what."""

import re
from functools import lru_cache

from extraction.reading import Reading
from schemas.documents import Block

# An efficacy endpoint may be called "major adverse cardiovascular events".
HARMS = re.compile(
    r"\b(?=[astil])(?:"  # the first letters, which spare most words a trial of each choice
    r"(?<!major )adverse[- ](?:drug |treatment |and (?:\w+ ){1,2})?(?:events?|reactions?|effects?|experiences?)"
    r"|side[- ‐]effects?"
    r"|toxicit(?:y|ies)|safety(?! (?:population|set|analysis set))|tolerability|laboratory abnormalit"
    r"|(?-i:(?:TE|TR|S|ir)?AEs?\b|ADRs?\b))",
    re.IGNORECASE,
)
_OTHERS_WORK = re.compile(
    r"(?:^|> )[0-9. ]{0,6}(?:introduction|background|discussion|related work)[^>]{0,20}(?:>|$)", re.IGNORECASE
)
_PLANS = re.compile(r"\b(?:methods?|sample size|statistical|protocol|study design)\b", re.IGNORECASE)
_RESULTS = re.compile(r"\b(?:results?|findings)\b", re.IGNORECASE)
# Smith et al., a previous trial, [12]
_CITATION = re.compile(
    r"\bet al\b|\b(?:previous|prior|earlier|recent|another|other|published) (?:\w+ ){0,2}(?:stud(?:y|ies)|trials?"
    r"|reports?)\b"
    r"|\[[0-9]{1,3}(?:[-–, ]{1,3}[0-9]{1,3}){0,9}\][.,]?$",
    re.IGNORECASE,
)
_OWN_WORK = re.compile(r"\b(?:our|we|(?:this|present|current) (?:study|trial))\b", re.IGNORECASE)


@lru_cache(maxsize=1 << 6)
def states_plans(path: str) -> bool:
    return _PLANS.search(path) is not None and not _RESULTS.search(path)


def is_cited(reading: Reading, block: Block, sentence: str) -> bool:
    """Whether a paper's sentence may give another paper's result."""
    if reading.document.is_label:
        return False
    if _CITATION.search(sentence):
        return True
    return bool(_OTHERS_WORK.search(block.path)) and not (_RESULTS.search(block.path) or _OWN_WORK.search(sentence))
