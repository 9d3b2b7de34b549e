"""The words of a sentence that name an arm."""

import re
from collections.abc import Iterator
from functools import lru_cache

from extraction.effects.notation import UNIT
from extraction.effects.outcome_phrases import is_outcome
from extraction.effects.passage import Passage
from extraction.effects.vocabulary import CONTROL, EVENT, TREATMENT, names_nothing, words_of
from extraction.patterns import Span

_BREAKS = words_of("function", "verb", "degree", "people") | {
    "groups",
    "group",
    "arms",
    "arm",
    "addition",
    "mean",
    "median",
}
_TOKEN = re.compile(
    rf"(?P<dose>[0-9][0-9.,/]{{0,12}}[- ]?(?:mg|[µμu]g|mcg|g|IU|U)\b(?:/\w{{1,6}}){{0,2}})"
    rf"|(?P<number>[-+±]?\.?[0-9][0-9.,/]*+(?![A-Za-z]|-[A-Za-z]){UNIT}?)"
    r"|(?P<word>\+|\w(?:[\w/+'®-]|\.(?=\w))*+)|[^\s]"
)
_ADVERB = re.compile(r"(?!daily|weekly|monthly|early|family)[a-z]{3,}ly")
_GROUP = re.compile(r" +(?:(?:treatment|study) )?(?:groups?|arms?)\b")
_NAMED_GROUP = re.compile(r"\b(?:[Gg]roup|[Aa]rm) (?:[A-E][0-9]?|[1-5]|I{1,3})\b(?![.,]?[0-9%])")
# "The two groups" and "the age group" name no arm.
_NO_NAME = re.compile(
    r"(?i)(?:two|three|four|[0-9]|treatment|study|age|\S*between\S*|within\S*|one|latter|former|first|second|entire"
    r"|whole|total|overall|combined|active treatment|risk|ethnic|patient|.*\bage)"
)
AGAINST = re.compile(
    r"(?i)\b(?:than(?! [0-9]+ [a-z])|versus|vs|v|(?:compared|comparison|relative|superior|inferior) +(?:with|to)"
    r"|over(?= +[A-Za-z]{2})(?! (?:the|time))|against|compared)\b"
)
# The words before an arm: "with", "assigned to".
_INTRODUCED = re.compile(
    r"(?<!patients )(?<!associated )(?<!disease )\b(?:with|(?<!difference )(?<!change )(?<!and )(?:for|in)"
    r"|following|receiving|received|given|than|versus"
    r"|vs\.?|(?:compared|randomi[sz]ed|assigned|similar|inferior|superior) to) +(?:the )?$"
)
# After these, any name is an arm's: "assigned to", "12% with".
_ASSIGNED = re.compile(
    r"(?:(?:assigned|allocated|randomi[sz]ed) to(?: receive)?|(?<!% )(?:receiving|who received|treated with)"
    r"|(?:[0-9]%| days| months| weeks) +with) +(?:the )?$"
)
_FACES = re.compile(rf",? +(?:as )?{AGAINST.pattern[4:]}\.? +(?:with |for |in )?(?:the )?")
_WAS_HIGHER = re.compile(r" was (?:\w+ )?(?:higher|lower)")
_CODE = re.compile(r"[A-Za-z]{0,3}[A-Z][a-z]{0,3}[A-Z][A-Za-z]{0,4}(?: ?[+/] ?[A-Za-z]{1,6})?")
_NO_TREATMENT = re.compile(
    r"(?i)\b(?:levels?|concentrations?|differences?|ratios?|effects?|scores?|rates?|doses?|period|deviation"
    r"|error|requirements?|changes?|treatments|exposure|efficacy|stud(?:y|ies)|range|factors)$"
    r"|placebo-(?:adj|corr|subt|contr)"
)
_ONE_NAME = re.compile(r"in combination with|(?:added|add-on) to|ard of care|ment as usual")
_DOCUMENT_ARM = re.compile(r"the (?<!\wthe )([\w/+-]{2,30}) (?:group|arm)\b")  # `re` skips quickly to a literal


def arm_names(text: str) -> frozenset[str]:
    """The words that a document calls a group or an arm by."""
    return frozenset(name.lower() for name in _DOCUMENT_ARM.findall(text) if not _NO_NAME.fullmatch(name)) - _BREAKS


def doses(text: str) -> list[int]:
    return [token.start() for token in _TOKEN.finditer(text) if token["dose"]]


def phrases(passage: Passage, span: Span) -> tuple[str, list[Span]]:
    """The stretch without its brackets, and its runs of content words."""
    text = _ONE_NAME.sub(lambda words: words[0].replace(" ", "+"), passage.level(span))
    return text, list(_chunks(text, span[0]))


@lru_cache(maxsize=16)  # each of a sentence's estimates asks for its arms again
def arm_spans(passage: Passage, span: Span, known: frozenset[str]) -> tuple[Span, ...]:
    text, chunks = phrases(passage, span)
    found = [named.span() for named in _NAMED_GROUP.finditer(text, span[0])]
    for index, (start, end) in enumerate(chunks):
        words, group = text[start:end], _GROUP.match(text, end)
        if any(first <= start < last for first, last in found) or (
            _NO_NAME.fullmatch(words) and not (group and words == "treatment")
        ):
            continue
        if _WAS_HIGHER.match(text, end, end + 30) and not group:
            continue  # an outcome, whatever drug it names
        previous = chunks[index - 1] if index else None
        if (
            group
            and previous
            and text[previous[1] : start].strip() in ("and", "versus the", "vs the")
            and text[: previous[0]].endswith(("the ", "between ", "in "))
        ):
            found = [arm for arm in found if arm != previous]
            # "the A and B groups" are two, and "the A and B group" is one.
            found += (
                [previous, (start, end)]
                if group[0].endswith("s") or text[previous[1] : start] != " and "
                else [(previous[0], end)]
            )
        elif group and not group[0].endswith("s"):
            whole = re.search(
                r"\bthe +((?:(?!(?:in|of|the|than|and|to|for|with|vs|versus)\b)[\w./+-]+ ){1,5})$", text[:start]
            )
            start = whole.start(1) if whole else start  # the delayed BIAsp 30 plus metformin group
            found = [*(arm for arm in found if arm[1] <= start), (start, end)]
        elif group and not _is_treatment(passage, (start, end), frozenset()):
            continue
        elif _is_code(passage, text, (start, end)) or (
            _ASSIGNED.search(text, max(0, start - 30), start) and may_be_arm(passage, (start, end))
        ):
            found.append((start, end))
        elif _is_treatment(passage, (start, end), known) or _faces_a_treatment(passage, text, chunks, index, known):
            found.append((start, start + len(re.sub(r"(?:-treated| use| recipients| clusters)$", "", words))))
    return tuple(sorted(found))


def may_be_arm(passage: Passage, span: Span) -> bool:
    words = passage.words(span)
    is_a_dose = bool((token := _TOKEN.fullmatch(words)) and token["dose"])
    is_empty = words != "control" and (names_nothing(words, "generic") or "difference" in words)
    return not (is_a_dose or is_empty or is_outcome(passage, span))


def _is_code(passage: Passage, text: str, span: Span) -> bool:
    """An abbreviation where an arm stands: `with NF than SF`."""
    words = passage.words(span)
    return bool(
        _CODE.fullmatch(words)
        and _INTRODUCED.search(text, max(0, span[0] - 30), span[0])
        and not is_outcome(passage, span)
        and not re.fullmatch(r"ITT|PP|FAS|LSM?|USA?|UK|[A-Z]{2,}s", words)
    )


def _is_treatment(passage: Passage, span: Span, known: frozenset[str]) -> bool:
    words = passage.words(span)
    may_be = (
        words.lower() in known
        or (CONTROL.search(words) and not re.search(r"(?i)\w control$", words))
        or passage.names_a(span, "drug", "drug_class")
        or (TREATMENT.fullmatch(words.split()[-1]) and re.search(r"\w[ -]", words))
        or words in ("chemotherapy", "surgery", "radiotherapy", "IG", "intervention")
    )
    return bool(may_be) and not (EVENT.search(words) or _NO_TREATMENT.search(words))


def _faces_a_treatment(passage: Passage, text: str, chunks: list[Span], index: int, known: frozenset[str]) -> bool:
    """The unknown side of `with XYZ than with placebo`."""
    for left, right in ((index, index + 1), (index - 1, index)):
        if left >= 0 and right < len(chunks):
            between, other = text[chunks[left][1] : chunks[right][0]], chunks[right if left == index else left]
            if _FACES.fullmatch(between):
                introduced = re.search(r"\b(?:with|for|receiving|received|to|on) +(?:the )?$", text[: chunks[left][0]])
                if (
                    (introduced or left != index)
                    and may_be_arm(passage, chunks[index])
                    and _is_treatment(passage, other, known)
                ):
                    return True
    return False


def _chunks(text: str, start: int) -> Iterator[Span]:
    """Runs of content words, with their doses."""
    run: Span | None = None
    for token in _TOKEN.finditer(text, start):
        word = token["word"]
        if token["dose"] or (
            word
            and ((word.lower() not in _BREAKS and not _ADVERB.fullmatch(word)) or (len(word) > 1 and word.isupper()))
        ):
            if run and token.start() > run[1] + 2:  # a bracket stood between
                yield run
                run = None
            run = (run[0] if run else token.start(), token.end())
        elif run:
            yield run
            run = None
    if run:
        yield run
