"""The doses of one sentence or table cell, each with the words around it that are its own."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, cast

from extraction.doses.amounts import Amount
from extraction.doses.attachment import adjacent, component
from extraction.doses.drugs import Drug, Named, is_claimed
from extraction.doses.populations import population_after, populations
from extraction.doses.schedule import FREQUENCY, Reach, duration, frequency
from extraction.doses.wording import one_of
from extraction.patterns import Span
from schemas.doses import DoseType


class Regimen(NamedTuple):
    """Offsets are into the document, except the amount's."""

    drug: Drug | None = None
    route: str | None = None
    frequency: Reach | None = None
    duration: Reach | None = None
    population: Span | None = None
    dose_type: DoseType | None = None
    is_daily_total: bool = False


_ROUTE, _TYPE = one_of("route"), one_of("type")
# 10 mg or 20 mg once daily; A 10 mg (n = 40), B 5 mg or placebo once daily
_COORDINATED = re.compile(
    r"(?: ?\([^()]{0,30}\))?(?:,? (?:or|and|and/or|vs\.?|versus|plus)|,|/| ?\+) ?(?:[\w-]{3,30} )?"
)
_NEXT_CLAUSE = re.compile(r"[,;:•]|\b(?:and|or|with|plus|then|followed by|but|versus|vs)\b")
_OTHER_MATTER = re.compile(
    r"[;•]|\b(?:then|followed by|increas|decreas|titrat|adjust|monitor|but\b|until|while|whereas|in combination with"
    r"|(?:co-?administered|together|along) with|in addition to|plus\b|compared"
    r"|assess|measur|follow|may be|can be|up to a max)"
)
_TOTAL_BEFORE = re.compile(
    r"(?<!once )(?<!twice )(?<!once-)(?<!twice-)(?<!times )(?<!single )\bdaily (?:\w+ )?(?:dos|max|total)|total daily"
)
_TOTAL_AFTER = re.compile(r" \(?(?:total daily|daily total|in total)")
_DIVIDED = re.compile(r"\bdivided\b|\bsplit\b|\bin (?:two|three|four|[2-4]) doses")
_TYPE_AFTER = re.compile(
    r" (?!before|then|and|with|after)(?:\w+ )?(?:as (?:an?|the) )?(?=\w+ dos)| is the (?:recommended )?"
)
_OF_A_COUNT = re.compile(r" (?:of )?\d+ (?:cycles|doses|days|weeks|months|years)")  # for a maximum of 8 cycles
_STEP = re.compile(
    r"increas|decreas|doubled|reduc|titrat|\bthen\b|followed by|target|continu|repeat|escalat"
    r"|\b(?:after|before|prior to) (?:the )?(?:start|initia)"
)
_TIMING = re.compile(r"\b(?:after|before|prior to)\b")  # the route of "after the last oral dose" is another's
_NEW_STATEMENT = re.compile(r"[;:]|\bis\b")
_LEAD, _TAIL, _NEAR = 200, 160, 70  # characters


def regimens(
    low: str, offset: int, found: Sequence[Amount], named: Sequence[Named], is_label: bool
) -> Iterator[tuple[Amount, Regimen]]:
    groups = [list(group) for _, group in groupby(found, key=lambda amount: amount.start)]
    heads = [group[0] for group in groups]
    tails = _tails(low, heads)
    starts = [n.start for n in named]
    previous, used, drug_end, people_end = Regimen(), 0, 0, 0
    for index, (group, amount) in enumerate(zip(groups, heads, strict=True)):
        last_end = heads[index - 1].end if index else 0
        lead = max(last_end, amount.start - _LEAD)
        near = named[bisect_left(starts, amount.start - _LEAD) : bisect_left(starts, amount.end + _NEAR)]
        tied = adjacent(low, amount, near, max(last_end, drug_end), is_label)
        drug = tied.drug if tied else None
        if not tied and index and not any(lead <= n.start < amount.start and n.start >= drug_end for n in near):
            is_new = is_claimed(low, amount) or (is_label and _NEW_STATEMENT.search(low, lead, amount.start))
            drug = None if is_new else previous.drug
        drug_end = tied.end if tied else drug_end
        regimen = _schedule(low, (max(lead, used, amount.start - _NEAR), amount.start), tails[index])
        is_coordinated = index > 0 and _COORDINATED.fullmatch(low, last_end, amount.start) is not None
        own = population_after(low, *tails[index])
        before = populations(low, max(people_end, last_end), amount.start)
        people_end = own[1] if own else people_end
        people = own or (before[-1] if before else None)
        regimen = regimen._replace(
            drug=drug,
            frequency=shifted(regimen.frequency, offset),
            duration=shifted(regimen.duration, offset),
            population=(people[0] + offset, people[1] + offset) if people else previous.population,
            dose_type=_type(low, lead, amount) or (previous.dose_type if is_coordinated and not tied else None),
        )
        for member in group:
            yield member, regimen._replace(drug=component(low, member, near)) if member.component else regimen
        # A population that follows a dose is that dose's alone.
        previous = regimen._replace(population=previous.population) if own else regimen
        used = tails[index][1] if tails[index][0] == amount.end else amount.end


def heading_regimen(low: str, offset: int) -> Regimen:
    """What a column's header or a row's label says of the doses under them."""
    is_prose = len(low) > _TAIL  # a long note across a table may schedule tests, not doses
    schedule = Regimen() if is_prose else _schedule(low, (0, len(low)), (0, len(low)))
    types = {found.lastgroup for found in _TYPE.finditer(low)}
    return schedule._replace(
        frequency=shifted(schedule.frequency, offset),
        duration=shifted(schedule.duration, offset),
        population=heading_population(low, offset),
        dose_type=cast(DoseType, types.pop()) if len(types) == 1 and len(low) <= _NEAR else None,
    )


def heading_population(low: str, offset: int) -> Span | None:
    people = populations(low, 0, len(low))
    return (people[-1][0] + offset, people[-1][1] + offset) if people else None


def shifted(reach: Reach | None, offset: int) -> Reach | None:
    return reach and reach._replace(start=reach.start + offset, end=reach.end + offset)


def _tails(low: str, heads: Sequence[Amount]) -> list[Span]:
    """For each amount, the words after it that may state its schedule. Alternatives share those of the last."""
    tails: list[Span] = []
    for index in reversed(range(len(heads))):
        start = heads[index].end
        end = min(len(low), start + _TAIL)
        if index + 1 < len(heads):
            following = heads[index + 1]
            gap = low[start : following.start]
            is_restated = gap.strip() == "(" and low.startswith(")", following.end)  # 1 mg/kg (70 mg) daily
            if is_restated or _COORDINATED.fullmatch(gap) or gap.strip(", ") == "up to a maximum of":
                tails.append(tails[-1])
                continue
            if (
                re.fullmatch(r",? ?\((?:max|up to|not to)[a-z :.]{0,25}", gap)
                and (close := low.find(")", following.end, end)) > 0
            ):
                tails.append((close, max(close, tails[-1][1])))
                continue
            breaks = [found.start() for found in _NEXT_CLAUSE.finditer(low, start, following.start)]
            breaks = [at for at in breaks if not _continues_schedule(low, at)]
            breaks = [at for at in breaks if not low.startswith(":", at)] or breaks
            end = min(end, breaks[-1] if breaks else following.start)
        other = _OTHER_MATTER.search(low, start, end)
        tails.append((start, other.start() if other else end))
    return tails[::-1]


def _continues_schedule(low: str, at: int) -> bool:
    """The commas of "10 mg, orally, once daily"."""
    after = at + len(", ")
    return low.startswith(", ", at) and bool(
        FREQUENCY.match(low, after)
        or _ROUTE.match(low, after)
        or (low.startswith("for ", after) and duration(low, after, after + _NEAR // 3))
    )


def _schedule(low: str, lead: Span, tail: Span) -> Regimen:
    often = frequency(low, *tail)
    is_bare = often is None or low[often.start : often.end] == "daily"
    says_total = _TOTAL_BEFORE.search(low, *lead) or _TOTAL_AFTER.match(low, *tail)
    is_total = is_bare and bool(says_total or (often and _DIVIDED.search(low, *tail)))
    if not often and not is_total and not _STEP.search(low, *lead):
        often = frequency(low, *lead)
    timing = _TIMING.search(low, *tail)
    routes = {found.lastgroup for found in _ROUTE.finditer(low, tail[0], timing.start() if timing else tail[1])} or {
        found.lastgroup for found in _ROUTE.finditer(low, *lead)
    }
    return Regimen(
        route=routes.pop() if len(routes) == 1 else None,
        frequency=None if is_total or _DIVIDED.search(low, *tail) else often,
        duration=duration(low, *tail),
        is_daily_total=is_total,
    )


def _type(low: str, lead: int, amount: Amount) -> DoseType | None:
    joint = _TYPE_AFTER.match(low, amount.end)
    cue = (joint and _TYPE.match(low, joint.end())) or _TYPE.match(low, amount.end + 1)
    if cue and low.startswith(" dos", cue.end()):
        return cast(DoseType, cue.lastgroup)
    cues = [
        cue for cue in _TYPE.finditer(low, lead, amount.start) if not _OF_A_COUNT.match(low, cue.end(), amount.start)
    ]
    if not cues or (
        cues[-1].lastgroup != "maximum"
        and _STEP.search(low, max(lead, cues[-1].start() - len("prior to the ")), amount.start)
        and not low.startswith(" dos", cues[-1].end())
    ):
        return None
    is_far = amount.start - cues[-1].end() > _NEAR and not low.startswith(" dos", cues[-1].end())
    return None if is_far or _STEP.search(low, cues[-1].end(), amount.start) else cast(DoseType, cues[-1].lastgroup)
