"""The two arms that a trial's report says its patients were randomised to."""

import re
from bisect import bisect_right
from typing import NamedTuple

from extraction.attribution import is_background, is_discussion
from extraction.effects.arm_spans import may_be_arm, phrases
from extraction.effects.passage import Passage, passage_of
from extraction.patterns import Span, lowered
from extraction.reading import Reading
from extraction.sentences import Sentence

# randomly assigned in a 1:1 ratio to receive either
_ASSIGNMENT = re.compile(
    r"(?i)\b(?:randomi[sz]ed|randomly (?:assigned|allocated))\b(?!,| +(?:[\w-]+ )?(?:controlled|trial|stud"
    r"|double|phase))"
    r"[^.;]{0,160}?\bto +(?![0-9]+ +(?:years|of))(?:(?:receive|undergo|either|treatment with|an?|the):? +)*"
)
_OR = re.compile(r",? (?:or|versus|vs\.?) +(?:(?:to|receive|an?|the|matching|matched|identical) +)*")
_MORE_ARMS = re.compile(
    r"[0-9] ?: ?[0-9] ?: ?[0-9]|\b(?:three|four|five|[345])[- ](?:\w+ )?(?:arms?|groups|treatments)\b|factorial"
    r"|\b(?:one|1) of (?:three|four|five|[345])\b|\bdoses of\b|dose-(?:rang|find)"
)
_END = re.compile(r";|\.(?: |$)|$")


class Design(NamedTuple):
    start: int
    path: str
    arms: list[Span]  # in the document; none where they are not plainly two


def designs(reading: Reading) -> list[Design]:
    """A paper reports one trial, which its abstract states best. Other documents may have a trial to a section."""
    found: list[Design] = []
    is_paper = reading.document.is_paper
    for block in reading.blocks:
        if "andom" not in block.text or block.table_id or is_background(block.path) or is_discussion(block.path):
            continue
        if _MORE_ARMS.search(lowered(block.text)):
            if is_paper and not block.path.lower().startswith("result"):
                return []
            found.append(Design(block.start_char, block.path, []))
            continue
        for sentence in () if is_paper and found else reading.sentences(block):
            passage = passage_of(reading, sentence) if "andom" in sentence.text else None
            if passage and (assignment := _ASSIGNMENT.search(passage.outside)):
                arms = [
                    (start + sentence.start, end + sentence.start)
                    for start, end in _two_arms(passage, assignment.end())
                ]
                found.append(Design(sentence.start, block.path, arms))
    return found[:1] if is_paper else found


def design_for(reading: Reading, stated: list[Design], sentence: Sentence) -> list[Span]:
    count = bisect_right(stated, sentence.start, key=lambda design: design.start)
    if count and (reading.document.is_paper or stated[count - 1].path == sentence.block.path):
        return stated[count - 1].arms
    return []


def _two_arms(passage: Passage, start: int) -> list[Span]:
    end = stop.start() if (stop := _END.search(passage.outside, start)) else start
    joints = list(_OR.finditer(passage.outside, start, end))
    if len(joints) != 1 or len(_OR.findall(passage.text, start, joints[0].end())) != 1:
        return []
    if re.search(r", +(?!\w+ly\b|followed|given|administered)\w", passage.outside[start : joints[0].start()]):
        return []  # a list
    arms = []
    for side in ((start, joints[0].start()), (joints[0].end(), end)):
        named = [span for span in phrases(passage, side)[1] if may_be_arm(passage, span)]
        if not named or not re.fullmatch(r"(?:.{1,30} of +)?", passage.outside[side[0] : named[0][0]]):
            return []
        if re.match(r" +(?:with|and|without) ", passage.outside[named[0][1] : side[1]]) and side[0] == start:
            return []  # the name goes on
        arms.append(named[0])
    first, second = (passage.words(arm).lower() for arm in arms)
    return arms if first != second else []
