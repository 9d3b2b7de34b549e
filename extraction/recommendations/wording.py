"""What a statement's own words say: whether it tells anyone what to do, which way, and for whom."""

import re
from pathlib import Path

from extraction.pico.people import people_phrases
from extraction.pico.words import split_words
from ontology.word_lists import entries
from schemas.recommendations import Direction

_IMPERATIVES = entries("imperatives.txt", Path(__file__).parent)
_ADVERB = r"(?:\w+ly |only |also |always )?"
# "Offer…", "In adults with gout, offer…"; but not "Use of…", "Review is…"
_ORDER = (
    rf"(?:^|(?<=[.,:] )){_ADVERB}(?:{'|'.join(sorted(_IMPERATIVES))}) "
    r"(?!of\b|is\b|are\b|was\b|were\b|has\b|may\b|should\b|results?\b|to (?:the )?(?:original|NGC|table))"
)
_CUES = re.compile(
    r"(?i)(?P<neither>\b(?:insufficient|inconclusive|not sufficient)\b(?=[^.]{0,80}(?:evidence|to assess|to determine"
    r"|to (?:make a )?recommend))|\bevidence is insufficient|\b(?:recommend\w*|suggest)(?: either)? for or against"
    r"|\bno recommendations?\b|\b(?:unable to|cannot) (?:make a )?recommend\w*+(?= for or against)|\bneither for nor)"
    rf"|(?P<against>\b(?:recommend|suggest|advise)s? (?:against|not|avoiding)\b|\b(?:should|must) {_ADVERB}(?:not|never"
    rf"|avoid|be avoided)\b|\b(?:not|cannot|no longer) {_ADVERB}(?:be )?(?:recommend(?:ed)?|suggest(?:ed)?|indicated"
    r"|advised)\b(?! for or)|(?:^|(?<=[.,:] ))(?:do not|never|avoid|stop|discontinue|withhold)\b|\bis discouraged"
    r"|\b(?:recommend|suggest)(?:s|ed)? that\b(?:(?!\b(?:who|whom|which|if|when|unless|that|but|and)\b)[^.;]){1,140}?"
    r"\b(?:not(?! only| currently)|avoid)\b)"
    rf"|(?P<favours>\b(?:recommends?|advises?)\b|(?<!evidence )(?<!data )(?<!studies )\bsuggests?\b|\bshould\b|\bmust\b"
    rf"|\b(?:is|are|be) {_ADVERB}(?:recommended|suggested|indicated|reasonable|preferred|advised)\b"
    rf"|\b(?:may|can|might) {_ADVERB}(?:be (?:considered|offered|used)|consider|offer|use)\b|{_ORDER})"
)
_NOT_A_STATEMENT = re.compile(
    r"(?i)[⁰¹²³⁴-⁹*†‡]|\W*+(?:\w+ )?notes?\b|see\b|refer to\b|rationale|remarks?:|quality of evid|potential con"
)
_AGAINST_GRADE = re.compile(r"(?i)\bagainst$|harm|no benefit")
_STOP = _IMPERATIVES | {"screening", "clinicians", "therapy", "treatment"}
# "In adults with gout, the panel recommends": all up to that comma says who.
_FRONTED = re.compile(r"(?i)(?:^|[.:] )(?:in|for|among) (?:all |an? |the )?$")
_NARROWED_BY_LIST = re.compile(r" (?:who|with|if they)(?: \w+){0,6}:\n|:\n\n(?:Who|With|For whom)\b")
_END_OF_SENTENCE = re.compile(r"\. [A-Z]")
_MAIN_CLAUSE = re.compile(rf"(?i), (?:(?:the|an?|we|clinicians|providers|there|it|do not)\b|{_ORDER})")


def is_directive(statement: str) -> bool:
    return not _NOT_A_STATEMENT.match(statement) and not statement.endswith("?") and bool(_cues(statement))


def direction(statement: str, grade: str, scheme: str | None, strength: str | None) -> Direction | None:
    """A grade that states a direction decides. Words that point both ways give none."""
    if scheme == "USPSTF" and strength in ("A", "B", "D", "I"):
        return "against" if strength == "D" else "neither" if strength == "I" else "for"
    if grade.lower().startswith("neither"):
        return "neither"
    if _AGAINST_GRADE.search(grade):
        return "against"
    if grade.lower().endswith(" for"):
        return "for"
    cues = _cues(statement)
    kinds = {cue.lastgroup for cue in cues}
    if not cues or {"against", "favours"} <= kinds:
        return None
    return "against" if "against" in kinds else "neither" if cues[0].lastgroup == "neither" else "for"


def population(statement: str) -> tuple[int, int] | None:
    """The first people that it describes, up to the end of its first directive sentence."""
    first_cue = _CUES.search(statement)
    stop = _END_OF_SENTENCE.search(statement, first_cue.end() if first_cue else 0)
    words = split_words(statement[: stop.start() if stop else None].partition("\n")[0])
    for span in people_phrases(words, _STOP):
        start, end = words.offsets(span)
        cue = _FRONTED.search(statement, 0, start) and _CUES.search(statement, start)
        if cue and (clauses := list(_MAIN_CLAUSE.finditer(statement, start, cue.end()))):
            end = clauses[-1].start()
        elif _NARROWED_BY_LIST.match(statement, end):
            end = len(statement)
        return start, end
    return None


def _cues(statement: str) -> list[re.Match[str]]:
    return list(_CUES.finditer(statement.replace(":\n\n", ": ").replace("\n\n", ". ")))
