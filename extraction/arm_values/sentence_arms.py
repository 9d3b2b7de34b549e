"""The arms of a series of values, only where the sentence states them."""

import re

from extraction.arm_values.entries import CONTROL
from extraction.arm_values.series import NAME, Series
from extraction.reading import Reading
from extraction.sentences import Sentence

_PEOPLE = r"(?:patients|subjects|participants|those)"
_IN = rf"(?:in|with|for|among|on) (?:the )?(?:{_PEOPLE} (?:receiving|treated with|given|who received|in the) )?"
_ARM = rf"(?:(?:group|arm) \w{{1,3}}\b|{NAME}(?: groups?| arms?)?)"
# "higher with Drug than with placebo": the values that follow are in that order.
COMPARED = re.compile(
    r"\b(?:(?P<more>higher|greater|longer|more(?: common(?:ly)?| frequent(?:ly)?| often))|lower|shorter"
    r"|less(?: common(?:ly)?| frequent(?:ly)?| often))"
    rf" {_IN}(?P<first>{_ARM}),? (?:than|(?:as )?compared (?:with|to)|versus|vs\.?) (?:that )?(?:{_IN}"
    rf"|the )?(?P<second>{_ARM})",
    re.IGNORECASE,
)
_RESPECTIVELY = re.compile(
    rf",? (?:of {_PEOPLE} )?{_IN}(?P<first>{_ARM}) and (?:the )?(?P<second>{_ARM}),? respectively", re.IGNORECASE
)
_PLURAL = re.compile(r" (?:groups|arms)$")
_GROUP = re.compile(r"\b(?:groups?|arms?)\b", re.IGNORECASE)


def named_arms(reading: Reading, sentence: Sentence, series: Series) -> list[str | None]:
    text, items = sentence.text, series.items
    arms = [item.arm for item in items]
    if len(items) == 2 and (pair := _stated_pair(text, series)):
        arms = list(pair)
    elif len(items) > 1 and "respectively" in text[series.end :] and not all(arms):
        return [None] * len(items)  # the name after the last value may be the first one's
    is_grouped = bool(arms[-1] and _GROUP.search(arms[-1])) and all(arms)
    return [arm if arm and (is_grouped or _is_treatment(reading, sentence, arm)) else None for arm in arms]


def _stated_pair(text: str, series: Series) -> tuple[str, str] | None:
    first, second = series.items
    if first.arm:
        return None
    if listed := _RESPECTIVELY.match(text, text.find(second.text, series.start + len(first.text)) + len(second.text)):
        # In "the low and high dose groups" the first name is not whole.
        last = _PLURAL.sub("", listed["second"])
        if last == listed["second"]:
            return listed["first"], last
        noun = listed["second"][len(last) : -1]
        is_whole = (
            len(last.split()) <= len(listed["first"].split()) or CONTROL.match(last) or CONTROL.match(listed["first"])
        )
        return (listed["first"] + noun, last + noun) if is_whole else None
    compared = list(COMPARED.finditer(text, 0, series.start))
    if len(compared) != 1 or second.arm or not series.is_contrast:
        return None
    # Writers do not always keep the order, so the values have to bear it out.
    values = [
        (item.printed.second if item.printed.second and item.printed.second.is_percent else item.printed.lead).value
        for item in series.items
    ]
    in_order = values[0] > values[1] if compared[0]["more"] else 0 <= values[0] < values[1]
    return (compared[0]["first"], compared[0]["second"]) if in_order else None


def _is_treatment(reading: Reading, sentence: Sentence, name: str) -> bool:
    """What follows "with" or "for" may also be a disease or a length of time."""
    if (
        CONTROL.search(name)
        or _GROUP.search(name)
        or name.split()[0].lower() in (reading.document.title or "").lower().split()[:1]
    ):
        return True
    mentions = reading.mentions_in(sentence.start, sentence.end)
    return any(mention.family in ("drug", "drug_class", "procedure") and mention.quote in name for mention in mentions)
