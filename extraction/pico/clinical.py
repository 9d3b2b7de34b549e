"""Chemistry, cell biology and most reviews have no PICO, though their wording can be the same as a trial's."""

import re

from extraction.patterns import lowered
from extraction.pico.passages import front_blocks
from extraction.reading import Reading

_PEOPLE = r"(?i:patients|participants|subjects|volunteers|children|adolescents|women|men|adults|infants|elderly)\b"
_CLINICAL_STUDY = re.compile(
    r"\b(?:[Rr]andomi[sz]|[Rr]andomly (?:assign|allocat|divid)|[Tt]rial\b|[Pp]lacebo|[Dd]ouble\W{1,3}[Bb]lind"
    r"|[Cc]ross\W{0,3}over|[Pp]rospective|[Cc]ohort study|[Pp]rimary (?:outcome|end ?point)|[Cc]ontrol group|enrolled"
    r"|(?:\d+|\w{1,8}(?:ty|teen)|[Tt]en|[Tt]welve|hundred)[ -](?:[\w-]{1,20} ){0,3}"
    rf"{_PEOPLE})"
)
_CLINICAL_TITLE = re.compile(
    rf"(?i)\b(?:{_PEOPLE}|(?:efficacy|effectiveness|safety|versus|vs|therapy|supplementation)\b)"
)
_TRIAL = re.compile(r"random|trial|placebo|blind|cross\W{0,3}over|assigned|allocated|control group|efficacy")
_METHODS = re.compile(r"\bMETHODS\b|\bMethods\b")
_NAMES_PEOPLE = re.compile(rf"\b{_PEOPLE}")
_TITLE_REACH = 250  # characters from the start of the text


def is_trial(reading: Reading) -> bool:
    return any(_TRIAL.search(lowered(block.text)) for block in front_blocks(reading))


def is_clinical_study(reading: Reading) -> bool:
    blocks = front_blocks(reading)
    if blocks and _CLINICAL_TITLE.search(blocks[0].text, 0, _TITLE_REACH):
        return True
    return any(
        _CLINICAL_STUDY.search(block.text)
        or ((_METHODS.search(block.path) or _METHODS.match(block.text)) and _NAMES_PEOPLE.search(block.text))
        for block in blocks
    )
