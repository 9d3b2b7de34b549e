"""Long repetitive strings made from a regular expression's own parts, and the time that it takes on them."""

import re
import time
from re import _constants as codes
from re import _parser

from tests.fuzz.reading import TooSlowError, cpu_limit

_REPEATS = (codes.MAX_REPEAT, codes.MIN_REPEAT, codes.POSSESSIVE_REPEAT)
_CHARACTERS = "a1 A(,.-\n<[/%;:"
_MOST_SAMPLES = 3
_LONG_REPEAT = 300
_SHORT, _QUICK = 4000, 0.002  # characters; seconds


def _samples(items):
    """A few strings that these parsed items match, look-arounds aside."""
    found = [""]
    for code, value in items:
        choices = _item_samples(code, value) or [""]
        found = [found[n % len(found)] + choices[n % len(choices)] for n in range(_MOST_SAMPLES)]
    return list(dict.fromkeys(found))


def _item_samples(code, value):
    if code is codes.LITERAL:
        return [chr(value)]
    if code in (codes.IN, codes.ANY, codes.NOT_LITERAL):
        one = re._compiler.compile(_parser.SubPattern(_parser.State(), [(code, value)]))
        listed = [chr(part) for kind, part in value if kind is codes.LITERAL] if code is codes.IN else []
        return [each for each in (*_CHARACTERS, *listed) if one.match(each)]
    if code in _REPEATS:
        return [sample * value[0] for sample in _samples(value[2])] + _samples(value[2])[:1]
    return [sample for inner in _inner(code, value)[:_MOST_SAMPLES] for sample in _samples(inner)[:1]]


def _inner(code, value):
    if code is codes.BRANCH:
        return value[1]
    return [value[3]] if code is codes.SUBPATTERN else [value] if code is codes.ATOMIC_GROUP else []


def _pumps(items, before):
    """For each long repeat: what leads up to it, and what it repeats."""
    for code, value in items:
        if code in _REPEATS:
            if value[1] > _LONG_REPEAT:
                single = len(value[2]) == 1 and _item_samples(*value[2][0])[:5]
                yield from ((before, pump) for pump in single or _samples(value[2]) if pump)
            yield from _pumps(value[2], before)
        elif code in (codes.ASSERT, codes.ASSERT_NOT):
            yield from _pumps(value[1], before)
            continue
        for inner in _inner(code, value):
            yield from _pumps(inner, before)
        before += next(iter(_item_samples(code, value)), "")


def slowest_input(pattern, method):
    """(lead, repeated part, growth) where doubling the input more than triples the time; otherwise None."""

    def seconds(lead, part, length):
        text = lead + part * (length // len(part)) + "\x01"
        text = text.encode("latin-1", "replace") if isinstance(pattern.pattern, bytes) else text
        start = time.process_time()
        try:
            with cpu_limit(0.5):
                list(pattern.finditer(text)) if method == "search" else getattr(pattern, method)(text)
        except TooSlowError:
            return float("inf")
        return time.process_time() - start

    pumps = list(dict.fromkeys(_pumps(_parser.parse(pattern.pattern, pattern.flags), "")))
    pumps = pumps[:: len(pumps) // 40 + 1]
    shapes = [*pumps, *(("", lead + part + gap) for lead, part in pumps for gap in ("", " "))]
    worst, shape = _QUICK, None
    for lead, part in dict.fromkeys(shapes):
        if (taken := seconds(lead, part, _SHORT)) == float("inf"):
            return lead, part, taken
        if taken > worst and (growth := seconds(lead, part, 2 * _SHORT) / taken) > 3:
            worst, shape = taken, (lead, part, growth)
    return shape
