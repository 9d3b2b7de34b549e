"""The outcome of each estimate in a sentence. Where two readings are open, there is none."""

import re

from extraction.effects.outcome_phrases import ANY_PEOPLE, RISK, VERB, is_outcome, outcome_at, past
from extraction.effects.passage import Passage, Place
from extraction.effects.vocabulary import EVENT, OUTCOME, names_nothing
from extraction.patterns import Span

_CHANGE = (
    r"(?:(?:reduc|(?:in|de)creas|improv)(?:ed|es|ing)|(?:lower|prolong|shorten|prevent)(?:ed|s)|lower(?! in )"
    r"|delayed|elevated"
    r"|(?:may|probably|not|to) (?:reduce|(?:in|de)crease|improve|prevent))"
)
# The words after which an outcome stands.
_CUE = re.compile(
    rf"(?i)\b(?:(?P<sure>{RISK} +(?:of|for)|significantly +{_CHANGE}|(?:reductions?|differences?) +in|likely +to"
    r"|risk factors? for|predict(?:ors?|ive) +(?:of|for))"
    r"|(?:reductions?|(?:in|de)creases?|improvements?|differences?|declines?|benefits?|changes?) +"
    rf"(?:(?:between|compared|versus|from)[\w ]{{1,40}}? )?in|effects? +on"
    r"|differences? between [\w ]{1,30}?(?:groups|arms) (?:for|on)|(?:superior"
    r"|non-?inferior) to [\w +-]{1,60}? (?:in|for)"
    rf"|{_CHANGE}|(?:higher|greater|fewer|longer|shorter|better|worse|poorer|less|more|similar)(?! in )"
    r"|associated +with"
    r"|that for|(?:final|interim) analysis (?:of|for)|differences? to|predicted|regarding|(?:respect"
    r"|regard) +to|terms of"
    r"|achiev(?:ed|ing)|reach(?:ed|ing)|experienc(?:ed|ing)|developed|had|reported|affect) "
)
_SUBJECT_VERB = re.compile(
    r" (?:was|were|is|are|occurred|developed|did|remained|(?:in|de)creased|improved|declined|fell|rose|dropped"
    r"|differed|favou?red|tended|has|had (?:occurred|been|fallen|risen))\b"
)
# Whatever "occurred" or "was lower" is an outcome, known or not.
_SAID_OF_OUTCOMES = re.compile(
    r" (?:occurred|declined|(?:was|were) +(?:\w+ +){0,3}?(?:lower|higher|longer|shorter|greater|smaller|reduced"
    r"|(?:in|de)creased|(?:more|less) (?:common|often|frequent)(?:ly)?)\b)"
)
# What comes before the subject: "At week 24, however,".
_OPENER = re.compile(
    r"(?i)(?:[ ,.;:]*(?:(?:at|after|in|among|during|over|by|from|for|of|on|with|when|compared|as|based|using"
    r"|according|within|despite|although|(?:analy[sz]|consider|compar|adjust|exclud|follow)ing)\b[^,;]{1,200},"
    r"|\w+ly,|however,?|overall,|furthermore,?|moreover,?|likewise,|thus,?|and|but|while|whereas|although"
    r"|(?:results|findings):|[^,;]{1,80}?\b(?:showed|found|revealed|indicated|demonstrated) that) )*"
)
_ASSOCIATION = re.compile(r"(?i)\b(?:associat\w+|related|correlated|predict\w*|risk factors?|linked)\b")
# age (OR 1.2) and smoking (OR 2.0) were associated with
_IS_THE_EXPOSURE = re.compile(
    rf"(?P<others>(?:(?!{VERB})[^;]){{0,600}}?) (?:was|were|remained) +(?:\w+ +){{0,3}}(?:associated|related"
    r"|predict\w+|risk factors?)\b"
)
_EXPOSURES_FOLLOW = re.compile(r"(?i)\b(?:factors|predictors|determinants)\b[^;]{0,150}?(?:\b(?:were|includ\w+)\b|:)")
_PREDICTORS_FOLLOW = re.compile(r" +(?:were|was|included?|:)")
_LIST_ITEM = re.compile(r"(?i)[ ,;]*(?:and|or|as well as|but not|nor)? ")
_ITEM_BREAK = re.compile(r",? +and +|, +")
_SURVIVAL = re.compile(r"\b(OS|[A-Za-z]?[A-Z]FS|(?:overall|[a-z]+-free) survival):? $")


def outcomes(passage: Passage) -> list[Span | None]:
    found: list[Span | None] = []
    for index, (place, estimate) in enumerate(zip(passage.places, passage.estimates, strict=True)):
        found.append(
            _beside(passage, place, bool(estimate.name and estimate.name.is_ratio)) or _in_clause(passage, index, found)
        )
    return _dealt(passage, found)


def _beside(passage: Passage, place: Place, is_ratio: bool) -> Span | None:
    """The HR for death was; (ORR: 67% vs 33%, OR 5.6); the OS HR; 0.24 (...) for systolic pressure."""
    tail = passage.level(place.tail)
    for link in re.compile(r" (?:for|of|in|on) ").finditer(tail, place.tail[0]):
        is_first = not tail[: link.start()].strip()
        if (span := outcome_at(passage, tail, link.end(), is_first and link[0] == " in " and not is_ratio)) and (
            is_first or OUTCOME.search(passage.words(span))
        ):
            return span
    label = passage.level(place.label)
    if re.search(r"[A-Za-z]", label) and not re.search(r"(?i)\bvs\b|versus", label.split(":")[0]):
        span = outcome_at(passage, label, place.label[0])
        if span and re.match(r"[:,]| *$", label[span[1] :]) and not re.search("[<>≤≥]", label[: span[1]]):
            return span
    if short := _SURVIVAL.search(passage.text, place.lead[0], place.label[1]):
        return short.span(1)
    if place.in_brackets:
        return None
    after = passage.level(place.after)
    if word := re.compile(r" *for ").match(after, place.after[0]):
        span = outcome_at(passage, after.rstrip(" ,").removesuffix(" and"), word.end())
        return span if span and OUTCOME.search(passage.words(span)) and not passage.respectively else None
    return None


def _in_clause(passage: Passage, index: int, found: list[Span | None]) -> Span | None:
    place, before = passage.places[index], found[-1] if found else None
    text = passage.level(place.lead)
    said = _IS_THE_EXPOSURE.match(passage.outside, place.lead[1]) if place.in_brackets else None
    if said and not (said["others"].strip() and _SUBJECT_VERB.search(passage.outside, 0, place.lead[1])):
        return None
    if listed := _EXPOSURES_FOLLOW.search(passage.outside, 0, place.lead[1]):
        return _stated(passage, passage.outside[: listed.end()], 0)
    if not index:
        return _stated(passage, text, place.lead[0])
    earlier = passage.places[index - 1]
    if place.shares_bracket:
        return (
            before
            if before
            and before[1] <= place.lead[0]
            and not is_outcome(passage, place.label)
            and before[1] <= earlier.label[0]
            else None
        )
    ended_list_item = (
        before is not None
        and before[1] <= earlier.lead[1]
        and not re.search(r"\w", passage.outside[before[1] : earlier.lead[1]])
    )
    is_fixed = (
        before is not None
        and _PREDICTORS_FOLLOW.match(passage.outside, before[1])
        and _ASSOCIATION.search(passage.outside, 0, before[0])
    )
    if is_fixed and not _SUBJECT_VERB.search(text):
        return before
    if stated := _stated(passage, text, place.lead[0]):
        return stated
    if ended_list_item and (item := _LIST_ITEM.match(text, place.lead[0])):
        span = outcome_at(passage, text, item.end())
        return span if span and not text[span[1] :].strip() else None
    from_after = before is not None and before[0] >= earlier.after[0]
    if (
        from_after
        or ended_list_item
        or is_outcome(passage, place.lead)
        or re.search(rf"{VERB}|[a-z]{{3}}ed\b", re.sub("receiv|treated", "", text))
    ):
        return None
    return before


def _stated(passage: Passage, text: str, start: int) -> Span | None:
    """The one outcome that a clause names, as its subject or after a cue."""
    for turn in re.compile(
        r";|\b(?:but|whereas|while|as well as(?=[^,]*$))\b(?! not)|, +and +(?=the|there)|and only"
    ).finditer(text, start):
        if is_outcome(passage, (turn.end(), len(text))):
            start = turn.end()
    association = _ASSOCIATION.search(text, start)
    subject_start = past(_OPENER, text, start)
    candidates: list[Span] = []
    verb = _SUBJECT_VERB.search(text, subject_start)
    subject = outcome_at(passage, text, subject_start, bool(verb and _SAID_OF_OUTCOMES.match(text, verb.start())))
    if subject and verb and subject[1] <= verb.start() and not (association and association.start() >= subject[1]):
        candidates.append(subject)
    for cue in _CUE.finditer(text, association.start() if association else subject_start):
        if candidates and cue.start() < candidates[-1][1]:
            continue
        span = outcome_at(passage, text, cue.end(), bool(cue["sure"]))
        if span and cue[0].lower().startswith("assoc") and subject and EVENT.search(passage.words(subject)):
            return None  # death was associated with anaemia
        if span and not re.search(
            rf"(?:(?:{ANY_PEOPLE}|group|[A-Z][a-z]+s) +(?:with|who)|adjust\w+ +for) +(?:an? )?$", text[: cue.start()]
        ):
            candidates.append(span)
    if not candidates and (died := re.compile(r"\bdied\b|(?<=[0-9 ] )deaths\b").search(text, start)):
        return died.span()
    if not candidates and text.startswith("For ") and (topic := outcome_at(passage, text, len("For "))):
        return None if names_nothing(passage.words(topic), "generic", "setting") else topic
    if len({passage.words(span).lower() for span in candidates}) == 1:
        return candidates[0]
    return (
        candidates[-1]
        if candidates and not text[candidates[-1][1] :].strip() and passage.text[len(text) :][:1] in "(["
        else None
    )


def _dealt(passage: Passage, found: list[Span | None]) -> list[Span | None]:
    """`HRs for PFS and OS were 0.7 and 0.6`: a list of outcomes that several estimates share is dealt out in order."""
    dealt = list(found)
    for span in set(found):
        sharing = [index for index, other in enumerate(found) if other == span]
        if span and len(sharing) > 1 and "," in passage.words(span) and _ITEM_BREAK.match(passage.outside, span[1]):
            dealt = [None if other == span else other for other in dealt]  # only the start of a list
            continue
        if (
            not span
            or len(sharing) < 2
            or not re.search(" (?:and|or) " if passage.respectively else " and ", passage.outside[span[0] : span[1]])
        ):
            continue
        breaks = list(_ITEM_BREAK.finditer(passage.outside, *span))
        items = list(zip([span[0], *(b.end() for b in breaks)], [*(b.start() for b in breaks), span[1]], strict=True))
        fits = passage.respectively and len(items) == len(sharing) and all(is_outcome(passage, item) for item in items)
        for position, index in enumerate(sharing):
            dealt[index] = items[position] if fits else None
    return dealt
