"""What a limit is a limit of."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from extraction.eligibility.limits import Limit
from extraction.eligibility.wording import LISTS
from extraction.patterns import Span, ending_at


class Subject(NamedTuple):
    span: Span | None = None
    implied: str | None = None


class _Word(Struct, gc=False):
    text: str
    start: int
    end: int
    is_measure: bool


AGE = Subject(implied="age")
CALENDAR_UNITS = frozenset({"min", "h", "d", "wk", "mo", "a"})
_TIMED, _PERSONS, _LINKS = (frozenset(LISTS[name]) for name in ("timed", "person", "link"))
_MEASURES = frozenset(LISTS["measure"]) | _TIMED
_BOUNDARIES = _LINKS | _PERSONS | frozenset(LISTS["boundary"])
_AGES = frozenset({"age", "aged", "ages", "older", "younger"})
_JOINERS = frozenset({"or", "and", "and/or", ","})
# Alone these name nothing: "level of hemoglobin" needs its second half.
_VAGUE = frozenset({"level", "levels", "value", "values", "score", "dose", "doses", "concentration", "grade", "class"})
_NOT_COORDINATED = _VAGUE | {"risk", "function", "hypertension", "hypotension", "status", "age", "stage", "pregnancy"}
_ANEW = frozenset({"defined", "and", "or", "with"})  # after these, a measure named earlier is another matter
_SPANNING = frozenset({"of", "on", "in", "since", "from", "between"})  # time since diagnosis
_AT_LEAST_ONE = (" one", "one or more")
_TOKEN = re.compile(r"[ie]\.[eg]\b\.?|\w(?:[\w'+/-]|\.(?=\d)){0,40}|[^\w\s]")
_PART = re.compile(r"[/-]")
_BRACKETED = re.compile(r"\([^()]{0,80}\)|\[[^\[\]]{0,80}\]")
_SENTENCE_END = re.compile(r".*(?:;|(?<!\b[ie]\.[eg])(?<!\bvs)\. )")
_REACH = 160  # characters before a limit in which its subject is looked for
_LONGEST_SUBJECT = 6  # words
_SAYS_AGE = re.compile(r"\b(?:older|younger|age[ds]?)\b")
_THEN_AGE = re.compile(
    r"(?: \([^()]{1,25}\))?[ )-]{0,2}(?:olds?\b|of age\b|aged?\b|y/?o\b|y?\.o\b|ys\b|years?[ -](?:old|of age))"
)
_OTHER_AGE = re.compile(r"\b(?:gestation\w{0,2}|bone|postnatal|postmenstrual|corrected|mental|skeletal) ages?\b")
_THEN_TIME = re.compile(
    r"\)? (?:prior|before|after|since|ago|from|post|following|of|previous|earlier|duration|history)\b"
)
_THEN_PERIODS = re.compile(
    r"(?:\+\d)? (?:consecutive |calendar )?(?:half|months?|weeks?|days?|occasions)\b"
)  # 5 half-lives
_NAMED_AFTER = re.compile(r"(?: points?)? (?:(?:for|in|on|of) (?:the )?)?")
_YOUNGEST_ADULT = 12  # a bare "over 2 years" is more often a duration than an age


def subject_of(low: str, limit: Limit, labs: Sequence[Span], after: int, previous: Subject | None) -> Subject | None:
    """None where the limit is no threshold: a span of time, or a count of things. `after` is the last limit's end."""
    if limit.pressure:
        return Subject(implied=f"{limit.pressure} blood pressure")
    if limit.inner:
        return AGE if low[slice(*limit.inner)] in _AGES else Subject(limit.inner)
    unit = limit.unit.code if limit.unit else ""
    words = _words_before(low, after, limit.start, labs)
    last = len(words) - 1
    while last >= 0 and (words[last].text in _LINKS or not words[last].text[0].isalnum()):
        last -= 1
    if not unit and _THEN_PERIODS.match(low, limit.end):
        return None
    if unit in CALENDAR_UNITS or not unit:
        if _is_age(low, limit, words, last, previous):
            return AGE
        if unit:
            return _timed_subject(low, limit, words, last, previous)
    following = _named_after(low, limit, labs)
    if not unit and _counts_things(low, limit, words, last) and not low.startswith((" on a ", " on the "), limit.end):
        is_count = low.startswith(" of ", limit.end) or low.endswith(_AT_LEAST_ONE, 0, limit.end)
        return following if limit.is_one_sided and not is_count else None
    if following and following.span and low[slice(*following.span)] in ("systolic", "diastolic"):
        return following
    if last >= 0 and words[last].is_measure:
        phrase = _phrase(words, last)
        return following if following and phrase.span and low[slice(*phrase.span)] in _VAGUE else phrase
    if last < 0 and following:
        return following
    measured = next((at for at in range(last, -1, -1) if words[at].is_measure), None)
    is_named_anew = (
        measured is not None and _is_content(words[last]) and any(w.text in _ANEW for w in words[measured:last])
    )
    if measured is not None and not is_named_anew:
        return _phrase(words, measured)
    if following:
        return following
    # "> 220 pg/mL, patients with atrial fibrillation > 660 pg/mL" gives the same test for other people.
    is_of_people = "/" in (unit or "") and any(word.text in _PERSONS for word in words[:2])
    if (
        previous
        and previous != AGE
        and (last < 0 or words[last].text in _PERSONS or words[0].text in ("in", "for", "if") or is_of_people)
    ):
        return previous
    if last >= 0 and words[last].text not in _BOUNDARIES and re.search("[a-z]", words[last].text):
        is_stated = unit or limit.is_one_sided or low.startswith("between", limit.start)
        return _phrase(words, last) if is_stated else None
    return Subject() if unit else None


def named_measure(low: str, labs: Sequence[Span]) -> Span | None:
    """The one measure that a line names, for the limits listed under it."""
    words = _words(low, 0, min(len(low), _REACH), labs)
    spans = [_phrase(words, at).span for at, word in enumerate(words) if word.is_measure]
    return spans[-1] if len({span and span[0] for span in spans}) == 1 else None


def _words(low: str, start: int, end: int, labs: Sequence[Span]) -> list[_Word]:
    """Without what stands in closed brackets, unless that alone names a measure."""
    tested = {at for first, last in labs for at in range(max(first, start), min(last, end))}
    words: list[_Word] = []
    asides = {at for found in _BRACKETED.finditer(low, start, end) for at in range(*found.span())}
    for token in _TOKEN.finditer(low, start, end):
        at, word = token.start(), token[0].rstrip(".-") or token[0]
        is_measure = word[0].isalnum() and (at in tested or _is_measure(word))
        if at in asides:
            # An abbreviation vouches for the words before it: "apnea burden (AHI)".
            if is_measure and words and words[-1].text not in _BOUNDARIES and words[-1].text[0].isalnum():
                words[-1].is_measure = True
        else:
            words.append(_Word(word, at, at + len(word), is_measure))
    return words


@lru_cache(maxsize=1 << 12)
def _is_measure(word: str) -> bool:
    return not _MEASURES.isdisjoint(_PART.split(word))


def _words_before(low: str, after: int, end: int, labs: Sequence[Span]) -> list[_Word]:
    start = max(after, end - _REACH)
    sentence_end = _SENTENCE_END.match(low, start, end)
    return _words(low, sentence_end.end() if sentence_end else start, end, labs)


def _phrase(words: list[_Word], last: int) -> Subject:
    first = _phrase_start(words, last)
    # level of hemoglobin; thickness of the septum
    if last + 2 < len(words) and words[last + 1].text in ("of", "since"):
        at = last + 2 + (words[last + 2].text == "the")
        while at < min(len(words), last + _LONGEST_SUBJECT) and _is_content(words[at]):
            last, at = at, at + 1
    elif first == last and words[last].text in _VAGUE:  # hemoglobin at a level
        named = next((at for at in range(last - 1, -1, -1) if words[at].is_measure), None)
        if named is not None:
            return _phrase(words[: named + 1], named)
        if last > 1 and words[last - 1].text == "of" and _is_content(words[last - 2]):  # neuropathy of grade
            first = _phrase_start(words, last - 2)
    # AST, ALT or bilirubin
    while first > 1 and words[first - 1].text in _JOINERS and words[first - 2].is_measure:
        if words[first - 2].text in _NOT_COORDINATED:
            break
        first = _phrase_start(words, first - 2)
    return Subject((words[first].start, words[last].end))


def _phrase_start(words: list[_Word], last: int) -> int:
    first = last
    while first and last - first + 1 < _LONGEST_SUBJECT and _is_content(words[first - 1]):
        first -= 1
    return first


def _is_content(word: _Word) -> bool:
    return word.text[0].isalnum() and (word.is_measure or word.text not in _BOUNDARIES)


def _named_after(low: str, limit: Limit, labs: Sequence[Span]) -> Subject | None:
    """≥ 50% stenosis; 20 mm Hg for SBP; 10 mg of prednisone."""
    joint = _NAMED_AFTER.match(low, limit.end)
    if not joint:
        return None
    words = _words(low, joint.end(), min(len(low), joint.end() + _REACH // 2), labs)[:_LONGEST_SUBJECT]
    content = next((at for at, word in enumerate(words) if not _is_content(word)), len(words))
    last = next((at for at in range(content - 1, -1, -1) if words[at].is_measure), None)
    return None if last is None else Subject((words[0].start, words[last].end))


def _counts_things(low: str, limit: Limit, words: list[_Word], last: int) -> bool:
    """At least 2 of the following; more than one prior operation."""
    following = _TOKEN.match(low, limit.end + 1) if low.startswith(" ", limit.end) else None
    if not following or not following[0][0].isalpha() or following[0].startswith("point"):
        return False
    if low.endswith(_AT_LEAST_ONE, 0, limit.end):
        return True
    is_adjacent = last >= 0 and all(word.text == ":" for word in words[last + 1 :])
    if is_adjacent and _is_content(words[last]) and low[limit.start] in "<>≤≥":
        return False  # RR < 20 rpm
    if words and words[-1].text in ("be", "is") and any(word.is_measure for word in words):
        return False  # the score in either eye must be over 24 letters
    if (
        last >= 0
        and words[last].is_measure
        and not any(word.text in ("in", "with", "by", "for", ",", "and", "or") for word in words[last:])
    ):
        return False
    return (
        following[0] in ("of", "on", "prior", "previous") or following[0] not in _BOUNDARIES or following[0] in _PERSONS
    )


def _is_age(low: str, limit: Limit, words: list[_Word], last: int, previous: Subject | None) -> bool:
    if ending_at(_OTHER_AGE, low, limit.start, 30) or low.startswith((" gestation", " of gestation"), limit.end):
        return False
    if _THEN_AGE.match(low, limit.end) or (last >= 0 and words[last].text in _AGES):
        return True
    if _SAYS_AGE.search(low, limit.start, limit.end):
        return not limit.unit or limit.unit.code == "a" or last < 0 or words[last].text in _PERSONS
    if _THEN_TIME.match(low, limit.end) or any(word.text in ("for", "within") for word in words[last + 1 :]):
        return False
    in_years = limit.unit is not None and limit.unit.code == "a"
    is_adult = max(limit.low or 0, limit.high or 0) >= _YOUNGEST_ADULT
    if last < 0:
        return previous == AGE and (in_years or bool(words)) if previous else in_years and is_adult
    if words[last].text in _PERSONS:
        return previous in (None, AGE) and (in_years or (is_adult and not _counts_things(low, limit, words, last)))
    measures = [word.text for word in words if word.is_measure]
    return in_years and (measures[-1] in _AGES if measures else is_adult and any(w.text in _PERSONS for w in words))


def _timed_subject(low: str, limit: Limit, words: list[_Word], last: int, previous: Subject | None) -> Subject | None:
    between = {word.text for word in words[last + 1 :]}
    timed = next((at for at in range(last, max(-1, last - _LONGEST_SUBJECT), -1) if words[at].text in _TIMED), None)
    if timed is not None and "within" not in between and (timed == last or words[timed + 1].text in _SPANNING):
        is_window = words[timed].text == "time" and timed > 0 and words[timed - 1].text in ("the", "any")
        return None if is_window else _phrase(words, timed)
    following = _named_after(low, limit._replace(end=limit.unit.end) if limit.unit else limit, ())
    if following and following.span and low.endswith(("gestation", "age", "expectancy"), *following.span):
        return following
    is_alternative = between and between <= _JOINERS and (last < 0 or words[0].text in ("for", "in"))
    is_timed = previous and previous.span and not _TIMED.isdisjoint(low[slice(*previous.span)].split())
    return previous if is_alternative and is_timed else None
