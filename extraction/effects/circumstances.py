"""The population, time frame and hypothesis that a sentence states for its estimates."""

import re

from extraction.effects.estimates import Estimate
from extraction.effects.notation import UNIT
from extraction.effects.passage import Passage
from extraction.effects.vocabulary import TIME, a_word_of
from extraction.numerals import POINT_DIGITS
from extraction.patterns import Span
from schemas.facts import Hypothesis, OutcomeType

# at 12 weeks; median follow-up of 3 years
_TIME_FRAME = re.compile(
    rf"(?i)\b(?:at|after|by|through|over|within|during|baseline to) +(?:the +)?(?:first +)?(?P<time>{TIME})"
    r"(?! +(?:and|or|to|in the|vs|versus)\b +[0-9]+ ?[a-z])"
    rf"|(?P<follow_up>(?:median|mean) follow-up(?: time| period)? of {TIME})"
)
# in patients with diabetes; among older women; in the per-protocol population
_POPULATION = re.compile(
    r"(?:\b[Ii]n|\b[Aa]mong|\b[Ff]or) +(?:the +)?(?:subgroup (?:analys[ie]s )?of +)?"
    rf"(?P<who>(?:[0-9]+ +)?(?:(?!{a_word_of('function', 'verb')})[\w-]+ +){{0,2}}{a_word_of('people')} +"
    rf"(?:with(?:out)?|aged|who|younger than|older than) [^,;:]{{2,90}}?"
    rf"(?=,|;|:|\.? *$| +(?:was|were|had|than|compared|versus|vs|treated|receiving|and +[0-9]|at|the|an?)\b)"
    rf"|(?:(?!{a_word_of('function', 'verb')})[^\s,]+ +){{1,4}}(?:population|subgroup|analysis set)\b(?! analys))"
)
_NOT_A_POPULATION = re.compile(
    r"(?i)\b(?:receiv|assigned|randomi|treated|took|given)|\b(?:who|for|of|in|to|with|and|or)$|with and without"
)
_CONTRAST = re.compile(r"(?i) *+,? *+(?:than|compared|versus|vs|relative)")
_HYPOTHESES: dict[Hypothesis, re.Pattern[str]] = {
    "non_inferiority": re.compile(r"(?i)non[- ]?inferior|\bnot inferior"),
    "equivalence": re.compile(r"(?i)equivalence"),
    "superiority": re.compile(r"(?i)superiority"),
}
_AMOUNT = rf"(?P<margin>[-+±]? ?{POINT_DIGITS}(?<=[0-9]){UNIT}?)"
# margin of 10%; a 1.3 noninferiority margin
_MARGINS = (
    re.compile(
        r"(?i)\b(?:margin|(?:inferiority|equivalence) (?:limit|boundary|bound|threshold))s?"
        rf"(?: for non-?inferiority)?(?: of| was| is|[,:]| ?=)? \(?{_AMOUNT}"
    ),
    re.compile(rf"(?i)(?<![\w.]){_AMOUNT} (?:non-?inferiority |equivalence )?margin"),
)
_RANK = re.compile(r"(?i)\b(primary|secondary)(?: (?:composite|efficacy|safety|study)){0,2} (?:outcome|end[- ]?point)")


def time_frames(passage: Passage) -> list[Span | None]:
    found = [match.span(match.lastgroup or 0) for match in _TIME_FRAME.finditer(passage.outside)]
    if len(re.findall(TIME, passage.outside)) > len(found) and len(passage.estimates) > 1:
        return [None] * len(passage.estimates)
    return _assigned(passage, found)


def populations(passage: Passage) -> list[Span | None]:
    found = []
    for match in _POPULATION.finditer(passage.outside):
        if _CONTRAST.match(passage.outside, match.end()) or passage.outside[: match.start()].rstrip().endswith("than"):
            return [None] * len(passage.estimates)  # these people are what is compared
        if not _NOT_A_POPULATION.search(match["who"]):
            found.append((match.start("who"), match.start("who") + len(match["who"].rstrip())))
    return _assigned(passage, found)


def _assigned(passage: Passage, found: list[Span]) -> list[Span | None]:
    """One that opens the sentence holds for all its estimates; otherwise each has that of its own stretch."""
    places = passage.places
    if len(found) == 1 and (
        len(places) == 1 or not re.search(r"\w{2} .*\w", passage.outside[: found[0][0]].replace("the ", ""))
    ):
        return [found[0]] * len(places)
    if passage.respectively or len(places) == 1:
        return [None] * len(places)
    trailing = bool(found) and not places[0].in_brackets and found[0][0] >= places[0].after[0]
    stretches = [place.after if trailing else (place.lead[0], place.tail[1]) for place in places]
    own = [[span for span in found if start <= span[0] < end] for start, end in stretches]
    return [spans[0] if len(spans) == 1 else None for spans in own]


def hypothesis(text: str, estimate: Estimate) -> Hypothesis | None:
    """What the p-value is said to test, else the one hypothesis that the text names."""
    for words in (estimate.p.purpose if estimate.p else "", text):
        named = [name for name, pattern in _HYPOTHESES.items() if pattern.search(words)]
        if len(named) == 1:
            return named[0]
    return None


def margin(text: str) -> Span | None:
    found = {match.span("margin") for pattern in _MARGINS for match in pattern.finditer(text)}
    return found.pop() if len(found) == 1 else None


def outcome_type(words: str) -> OutcomeType | None:
    ranks = {rank.lower() for rank in _RANK.findall(words)}
    return "primary" if ranks == {"primary"} else "secondary" if ranks == {"secondary"} else None
