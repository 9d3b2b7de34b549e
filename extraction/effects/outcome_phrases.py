"""Where the words that name an outcome begin and end."""

import re

from extraction.effects.passage import Passage
from extraction.effects.vocabulary import CONTROL, EVENT, OUTCOME, PEOPLE, a_word_of, names_nothing
from extraction.patterns import Span
from schemas.concepts import MEASURABLE

VERB, _DEGREE, ANY_PEOPLE = a_word_of("verb"), a_word_of("degree"), a_word_of("people")
_GROUP = r"(?:[^\s,]+ +){0,6}?(?:groups?|arms?|cohorts?|population|subgroups?|set|treatment(?=,))\b"
# What follows an outcome: a verb, a comparison, an arm, a time or a number.
_END = re.compile(
    rf"[;:]|\.(?: |$)|,(?! +[\w -]{{2,45}}(?:,| ++(?:or|and)\b))|, +(?:and +)?(?:the|a|an|with|as|which|but|in|at"
    rf"|after)\b|$|(?<!percent)(?<!%) {VERB}| {_DEGREE}"
    r"| (?:with|without|than|compared|versus|vs|v|relative to|between|among(?:st)?|when|while|whereas|but|as|which"
    r"|who|that|did|also|only|more"
    r"|less|at(?! least)|after|during|over|within|through(?:out)?|across|by|regardless|irrespective|comparing"
    r"|favou?ring|respectively|there|we|not|per(?! [0-9])"
    r"|following|using|until|in favou?r|from baseline (?=to)|from +[-0-9]|of +[-+]?[0-9.]+(?![0-9.]*[%-] ?[a-z])"
    r"|to +[-0-9]|and +(?:the|an?|this|it|[0-9.]+(?=%))\b|data|although|except|defined|in (?:the )?case"
    r"|for(?= (?:[^\s,]+ ){1,3}(?:versus|vs|compared)\b))\b"
    rf"| (?:in|for|on|of) +(?:the +|both +|all +)?(?:{_GROUP}|(?:[^\s,]+ +){{0,3}}{ANY_PEOPLE})| in +[0-9]"
)
_BOUND_WORDS = re.compile(
    r"(?:greater|less|more|lower|higher) than(?: or equal to)?(?= [0-9])|or (?:greater|more|higher|less)"
)
_PREPOSITION = re.compile(r" (?:in|for|on|to|and|of) ")
# What comes before it: "a significantly lower".
_FILLER = re.compile(
    r"(?:[ ,]|(?i:an?|the|both|any(?= significant)|also|no|not|their|its|only|and|of|in|for|on|least[- ]squares?|ls"
    r"|adjusted|reduced|increased|decreased|improved|elevated|prolonged"
    r"|highest|lowest|more|less|excess|[0-9.]+(?:%|-fold)|developing|having|experiencing|achieving|regard to"
    r"|terms of|respect to)"
    rf"(?![\w-])|{_DEGREE})*+"
)
RISK = r"(?:risks?|odds|hazards?|likelihood|chances?|probability)"
_RISK_OF = re.compile(rf"(?i)(?:(?:relative|absolute|overall) )?{RISK} +(?:of|for) ")
_NOT_AN_OUTCOME = re.compile(
    r"(?i)\b(?:groups?|arms?|analys[ie]s|models?|study|trials?|ratios?(?<!creatinine ratio)|differences?|placebo"
    r"|comparison|regression|versus|vs|follow-up|(?<!side )(?<!adverse )effects?|predictors?|factors|results?"
    r"|figures|curves?|believe|values|corresponding)\b"
)
# the proportion of patients who had
_SHARE_WHO = re.compile(
    rf"(?i)(?:proportion|percentage|number|rate)s? of (?:\w+ )?{ANY_PEOPLE} +(?:who +(?:had +|were +)?|that +|with +"
    r"|(?!receiv|tak|us)\w+ing +)(?:\w+ed )?"
)
_LONGEST = 140  # characters


def is_outcome(passage: Passage, span: Span) -> bool:
    return bool(OUTCOME.search(passage.words(span))) or passage.names_a(span, *MEASURABLE)


def outcome_at(passage: Passage, text: str, start: int, sure: bool = False) -> Span | None:
    """The outcome that begins here in `text`, a stretch of the sentence at one level of brackets."""
    start = past(_FILLER, text, start)
    if risk := _RISK_OF.match(text, start):
        start, sure = past(_FILLER, text, risk.end()), True
    share = _SHARE_WHO.match(text, start)
    text = _BOUND_WORDS.sub(lambda words: "≥" * len(words[0]), text)
    end = found.start() if (found := _END.search(text, share.end() if share else start)) else len(text)
    for link in _PREPOSITION.finditer(text, start, end):  # pain for ibuprofen
        following = (link.end(), link.end() + 1 + 4 * text.startswith("the ", link.end()))
        if (
            passage.names_a(following, "drug")
            and (link[0] != " of " or EVENT.search(text, start, link.start()))
            and not OUTCOME.search(text, link.end(), end)
        ):
            end = link.start()
            break
    words = re.sub(
        r"(?:[ ,]+(?:and|or|in|for|of|to|the|on|from|risk|an?|in the (?:[A-Z]{2,4}|intervention))\b)*[ ,]*$",
        "",
        text[start:end],
    )
    span = (start, start + len(words))
    if (
        len(words) > _LONGEST
        or (names_nothing(words, "generic") and "die" not in words)
        or _NOT_AN_OUTCOME.search(words)
    ):
        return None
    if re.match(rf"[-+0-9.]+(?:%| |$)|{a_word_of('function', 'verb', 'people')}(?<![Aa]ll)(?<![Aa]ny)(?!-)", words):
        return None
    if not share and PEOPLE.search(words) and not re.search(r"(?i)patient[- ](?:rep|sat|glo)", words):
        return None
    sure = sure and not passage.names_a(span, "drug", "drug_class") and not CONTROL.search(words)
    return span if sure or share or is_outcome(passage, span) else None


def past(pattern: re.Pattern[str], text: str, start: int) -> int:
    return found.end() if (found := pattern.match(text, start)) else start
