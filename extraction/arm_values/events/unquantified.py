"""Reactions that a label names without numbers. The indication, denials and bare precautions are left out.

`low` is a sentence, `lowered`.
"""

import re
from collections.abc import Iterator, Sequence

from extraction.arm_values.cues import cues
from extraction.arm_values.reactions import Reaction
from extraction.arm_values.sections import HARMS
from extraction.label_sections import ADVERSE_REACTIONS, INDICATIONS
from extraction.patterns import ending_at, lowered
from extraction.reading import Reading
from extraction.sentences import Sentence
from ontology.linking.candidates import known_key

# What to do, rather than what happens
_INSTRUCTION = re.compile(
    r"\b(?:should|must|recommended|advised|(?:is|are) contraindicated|caution|if)\b"
    rf"|(?:^|[:;,.] |\) )(?:\w+ly )?{cues('imperative')}\b"
)
_HAPPENS = re.compile(
    r"\b(?:(?:ha(?:s|ve)|w(?:as|ere)) (?:\w+ )?(?:been )?(?:\w+ )?(?:reported|observed|seen|associated)|occurred"
    r"|(?:can|may) (?:\w+ )?(?:occur|cause|result|lead|increase|develop)"
    r"|causes)\b"
)
_RISK_OF = re.compile(r"\b(?:risk|potential) (?:of|for) (?:\w+ )?$")
# Who was in a trial
_ENROLMENT = re.compile(rf"\b{cues('enrolment')}")
_DIFFERENTIAL = re.compile(cues("differential"))
_TREATMENT = re.compile(rf"\b{cues('treatment')}$")
# Patients with …, a history of …, treatment of …
_BACKGROUND = re.compile(
    r"\b(?=\w)(?:(?:patients?|subjects?|adults?|children|adolescents|women|men|those|individuals|people|population"
    r"|persons|infants)(?: \([^()]{1,30}\))? (?:with(?:out)?|who have|(?:being )?treated for"
    r"|at (?:\w+ )?risk (?:of|for))"
    rf"|{cues('background')})\b"
)
_DENIAL = re.compile(
    r"\b(?=[nw])(?:no|not(?! only| limited)|neither|nor|none|without|never)\b(?<!with or without)(?<!with and without)"
)
# Where the reach of a denial or of "patients with" ends
_TURN = re.compile(rf"[;:•]|[0-9] [0-9]|\b{cues('turn')}\b")
_DENIED_AFTER = re.compile(
    r" (?:(?:was|were|has|have|did|is|are) not (?:been )?(?:observed|reported|seen|occur|associated|identified))"
)
# The diabetes trials, the asthma population
_DESCRIBES = re.compile(
    r"(?: \([A-Za-z]{2,8}\))? (?:patients|subjects|population"
    r"|(?:clinical |placebo-controlled )?(?:trials?|stud(?:y|ies))|therapy"
    r"|treatment|prophylaxis|vaccin|screening|risk factors?|medications?|drugs|agents|scale|score|rating|history|test"
    r"|infants|package)"
    r"|(?: \([^()]{1,20}\))?: (?:the )?most (?:common|frequent)",
    re.IGNORECASE,
)
_PATIENTS_WITH = re.compile(
    r"\b(?:(?:patients|subjects|adults|children|women|men) with|(?:stud(?:y|ies)|trials?|experience) in"
    r"|treatment of) (?:(?!and |or )[\w+-]+ ){0,4}$"
)
# Under adverse reactions a title names the disease of a trial; one that names a reaction is followed by text that does.
_TITLE = re.compile(r"(?:[0-9]{1,2}\.[0-9]{1,2} )?[A-Z][^.,;:%\[0-9]{0,100}")
_LIST_LENGTH = 4  # reactions in one sentence
_REACH = 120  # characters


def stated_reactions(sentence: Sentence, reactions: Sequence[Reaction], lead_in: str) -> Iterator[Reaction]:
    """Those that the sentence says happen or may happen. `lead_in` is the sentence that opens a list item's list."""
    text, low = sentence.text, lowered(sentence.text)
    if _ENROLMENT.search(low) and not HARMS.search(text):
        return
    if _DIFFERENTIAL.search(text):
        return
    block = sentence.block
    if (
        block.section_code in ADVERSE_REACTIONS
        and block.block_type in ("heading", "paragraph")
        and not lead_in
        and _TITLE.fullmatch(block.text)
        and " " in block.text
    ):
        return
    if _INSTRUCTION.search(lead_in := lowered(lead_in)) and not _HAPPENS.search(f"{lead_in} {low}"):
        return
    instruction = _INSTRUCTION.search(low)
    for reaction in reactions:
        start, end = reaction.start, reaction.end
        if instruction and not _is_title(text, reaction, instruction.start()) and not _happens(low, reaction):
            continue
        if _TREATMENT.search(reaction.name.lower()):
            continue
        if not (is_background(low, reaction) or _governs(_DENIAL, low, start) or _DENIED_AFTER.match(text, end)):
            yield reaction


def _happens(low: str, reaction: Reaction) -> bool:
    """In a sentence of advice: "Because hepatitis has been reported, monitor liver tests"."""
    start = max(reaction.start - _REACH, 0)
    for advice in _INSTRUCTION.finditer(low, start, reaction.start):
        start = advice.end()
    advice_after = _INSTRUCTION.search(low, reaction.end, reaction.end + _REACH)
    end = advice_after.start() if advice_after else reaction.end + _REACH
    return bool(_HAPPENS.search(low, start, end) or _RISK_OF.search(low, start, reaction.start))


def is_background(low: str, reaction: Reaction) -> bool:
    return _governs(_BACKGROUND, low, reaction.start) or _DESCRIBES.match(low, reaction.end) is not None


def treated_conditions(reading: Reading, found: Sequence[tuple[Sentence, Sequence[Reaction]]]) -> set[int]:
    """The keys of the names that the label uses for who was treated, and never for what happened."""
    background, happened, named = set(), set[int](), set()
    for sentence, reactions in found:
        low = lowered(sentence.text)
        for reaction in reactions:
            key = reaction.key
            if reaction.name.islower():  # in a title or as a short form, the indication says which trial is meant
                named.add(key)
            if key in happened:
                continue
            if not is_background(low, reaction):
                if len(reactions) >= _LIST_LENGTH or _is_report(sentence.text):
                    happened.add(key)
            elif _DESCRIBES.match(low, reaction.end) or ending_at(_PATIENTS_WITH, low, reaction.start, _REACH):
                background.add(key)
    indicated = {
        known_key(mention.quote)
        for block in reading.blocks
        if block.section_code == INDICATIONS
        for mention in reading.mentions_in(block.start_char, block.end_char)
        if known_key(mention.quote) not in named
        or _governs(_BACKGROUND, lowered(block.text), mention.start_char - block.start_char)
    }
    return indicated | (background - happened)


def _is_report(text: str) -> bool:
    return bool("%" in text or HARMS.search(text) or _HAPPENS.search(lowered(text)))


def _is_title(text: str, reaction: Reaction, instruction_start: int) -> bool:
    """`Hepatotoxicity: Monitor liver tests.`"""
    return reaction.end <= instruction_start and text[instruction_start] in ":)."


def _governs(cue: re.Pattern[str], low: str, start: int) -> bool:
    cues = list(cue.finditer(low, max(start - _REACH, 0), start))
    return bool(cues) and not _TURN.search(low, cues[-1].end(), start)
