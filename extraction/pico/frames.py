"""The wordings that announce treatments and outcomes. They are matched on a sentence's words, joined by spaces."""

import re
from bisect import bisect_left
from itertools import accumulate
from typing import Literal

from extraction.pico.words import Words

Frame = Literal["treatment", "outcome", "measured", "instrument", "other"]
OUTCOME_FRAMES = ("outcome", "measured", "instrument")

_OUTCOME_NOUN = (
    r"(?:outcomes?|end ?-?points?"
    r"|(?:outcome|efficacy|safety) (?:measures?|variables?|parameters?|criteri\w+|assessments?)"
    r"|measures|measurements|assessments|evaluations|parameters|variables)"
)
_MEASURED = (
    r"(?:measured|assessed|evaluated|recorded|determined|monitored|analy[sz]ed|compared|collected|obtained|calculated"
    r"|examined|rated|scored|estimated|quantified|documented|noted|investigated|tested|studied|assayed|taken)"
)
_ALLOCATED = r"(?:randomi[sz]ed|randomi[sz]ation|assigned|allocated|divided|randomly)"
# Each opens a stretch that runs until the next one.
_OPENERS: dict[Frame, str] = {
    "outcome": (
        # "The primary end point was", "Outcomes included"
        rf"{_OUTCOME_NOUN} (?:[^ ]+ ){{0,8}}?(?:was|were|is|are|will be|includ(?:ed|es?|ing)|comprised|consisted of|:)"
        rf"(?! (?:\w+ly )?(?:{_MEASURED}|made|performed|done|conducted))"
        # "we measured", "to assess"
        r"|(?:we|to|and) (?:also )?(?:measured?|assess(?:ed)?|record(?:ed)?|examine|monitor(?:ed)?|quantif(?:y|ied))"
        r"|(?:assessments?|measurements?|measures|evaluations?) of"
        r"|(?:assessed|evaluated|monitored|followed up|followed) (?:for|regarding)"
        r"|with respect to|in terms of|(?:effects?|impact|influence) (?:of (?:[^ ]+ ){1,12}?)?on"
    ),
    # "was measured with"
    "instrument": rf"(?!analy|compared|studied){_MEASURED} (?:[^ ]+ ){{0,8}}?(?:using|by means of|by|with|via|through)",
    "treatment": (
        rf"{_ALLOCATED} (?:[^ ]+ ){{0,14}}?(?:to|into|:)(?: (?:receive|undergo|take|have|either))*"
        r"|receiv(?:e|ed|es|ing)|underwent|(?:treated|treatment|supplemented|supplementation|therapy) with"
        r"|(?:treatment|interventions?|regimens?) (?:was|were|consisted of|included|comprised)(?! \w+ed)|either"
        r"|(?:were|was) (?:given|administered|fed)|consumed|ingested|took"
        r"|(?:effects?|efficacy|effectiveness|safety|tolerability|impact|influence|trial|study|comparison|use"
        r"|role|addition|administration|infusion|injection|doses?|benefits?|value|pharmacokinetics|evaluation) of"
        r"|compar(?:e|ed|es|ing)(?: with| to)?|versus|vs"
    ),
    "other": (
        r"(?:was|were|is|are|will be) (?:\w+ly )?\w+ed|(?:for|in) the (?:treatment|prevention|management) of"
        r"|(?:adjusted|stratified|according) (?:for|by|to)|registered|between|among|where|analy[sz]ed (?:using|with|by)"
    ),
}
_PATTERNS = {frame: re.compile(rf"(?<![^ ])(?:{form})(?![^ ])") for frame, form in _OPENERS.items()}
_WAS_MEASURED = re.compile(
    rf"\b(?:was|were|is|are|will be) (?:also |\w+ly )?(?:{_MEASURED}|used to (?:assess|measure|evaluate)"
    rf"|(?:the |a )?(?:\w+ ){{0,2}}{_OUTCOME_NOUN})\b"
)
_WAS_GIVEN = re.compile(r"\b(?:was|were|is|are) (?:\w+ly )?(?:given|administered|infused|injected|applied|delivered)\b")


def frames(words: Words) -> list[Frame | None]:
    """For each word, what the last opener before it announced. The subject of "was measured" is `measured`."""
    count = len(words.printed)
    line = " ".join(words.lower[:count])
    starts = list(accumulate((len(word) + 1 for word in words.lower[:count]), initial=0))
    found: list[Frame | None] = [None] * count
    # "were assessed" must not hide "assessed using", so each frame is looked for on its own.
    marks: list[tuple[int, Frame | None]] = []
    for frame, pattern in _PATTERNS.items():
        marks += [(bisect_left(starts, opener.end()), frame) for opener in pattern.finditer(line)]
    marks.sort(key=lambda mark: (mark[0], mark[1] != "other"))
    for (first, name), (last, _) in zip(marks, [*marks[1:], (count, None)], strict=False):
        found[first:last] = [name] * (min(last, count) - first)
    if verb := _WAS_MEASURED.search(line):
        subject = bisect_left(starts, verb.start())
        found[:subject] = ["treatment" if frame == "treatment" else "measured" for frame in found[:subject]]
        if "on" in words.lower[:subject] and "treatment" in found[:subject]:  # "The effect of diet on weight was"
            first = words.lower.index("on")
            found[first:subject] = ["measured"] * (subject - first)
    elif verb := _WAS_GIVEN.search(line):
        subject = bisect_left(starts, verb.start())
        found[:subject] = [frame or "treatment" for frame in found[:subject]]
    return found
