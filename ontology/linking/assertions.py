"""Whether a text says that a mention is present, absent, past or only possible."""

from bisect import bisect_left
from itertools import pairwise

import numpy as np

from ontology.linking.cues import Cue, cue_openings
from ontology.linking.tokens import Tokens
from schemas.concepts import Assertion

# Enough for a short list: "no nausea, vomiting, headache or abdominal pain".
_REACH_PIECES = 12
_LONGEST_CUE_PIECES = 6
# These speak of the next words alone: "non-diabetic kidney disease", "prior stroke and hypertension".
_ADJACENT_ONLY = ("non", "prior", "previous", "past", "possible", "if")


def assertions(tokens: Tokens, spans: list[tuple[int, int]]) -> list[Assertion]:
    """For spans in order of their start."""
    found: list[Assertion] = ["present"] * len(spans)
    text, offsets = tokens.text, tokens.offsets
    clause_ends = [*np.flatnonzero(tokens.fields["ends_clause"]).tolist(), len(tokens.fields)]
    starts = [start for start, _ in spans]
    read_to = 0
    for at in np.flatnonzero(tokens.fields["starts_cue"]).tolist():
        if at < read_to:
            continue
        edges = offsets[at : at + _LONGEST_CUE_PIECES + 1].tolist()
        cue, length = _longest_cue(text, edges)
        cue_start, cue_end = edges[0], at + length
        if not cue or text[cue_start : edges[1]] == "NO":  # with no word after it, this is nitric oxide
            continue
        following = bisect_left(starts, cue_start)
        if following and spans[following - 1][1] > cue_start:
            continue  # part of a name
        read_to = cue_end
        if not cue.precedes:
            if following and cue_start - spans[following - 1][1] <= 1 and text[cue_start - 1] != "\n":
                found[following - 1] = cue.assertion
            continue
        reach = 1 + text.startswith("-", edges[length]) if cue.phrase in _ADJACENT_ONLY else _REACH_PIECES
        end = min(clause_ends[bisect_left(clause_ends, read_to)], read_to + reach)
        for index in range(bisect_left(starts, int(offsets[read_to])), bisect_left(starts, int(offsets[end]))):
            if found[index] != "negated":
                found[index] = cue.assertion
    return found


def _longest_cue(text: str, edges: list[int]) -> tuple[Cue | None, int]:
    """Of the pieces between those edges, with how many of them it takes."""
    openings, said = cue_openings(), ""
    longest, length = None, 0
    for count, (start, end) in enumerate(pairwise(edges), 1):
        if (piece := text[start:end]) != "-":
            said += f"{piece.rstrip(' ').lower()} "
            if said not in openings:
                break
            if cue := openings[said]:
                longest, length = cue, count
    return longest, length
