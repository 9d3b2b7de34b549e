"""Whether a text says that a mention is present, absent, past or only possible."""

from bisect import bisect_left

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
    pieces, offsets = tokens.pieces, tokens.offsets
    clause_ends = [*np.flatnonzero(tokens.fields["ends_clause"]).tolist(), len(pieces)]
    starts = [start for start, _ in spans]
    read_to = 0
    for at in np.flatnonzero(tokens.fields["starts_cue"]).tolist():
        if at < read_to or pieces[at] == "NO":  # with no word after it, this is nitric oxide
            continue
        cue, cue_end = _longest_cue(pieces, at)
        if not cue:
            continue
        cue_start = int(offsets[at])
        following = bisect_left(starts, cue_start)
        if following and spans[following - 1][1] > cue_start:
            continue  # part of a name
        read_to = cue_end
        if not cue.precedes:
            if following and cue_start - spans[following - 1][1] <= 1 and pieces[at - 1] != "\n":
                found[following - 1] = cue.assertion
            continue
        reach = 1 + (pieces[read_to : read_to + 1] == ["-"]) if cue.phrase in _ADJACENT_ONLY else _REACH_PIECES
        end = min(clause_ends[bisect_left(clause_ends, read_to)], read_to + reach)
        for index in range(bisect_left(starts, int(offsets[read_to])), bisect_left(starts, int(offsets[end]))):
            if found[index] != "negated":
                found[index] = cue.assertion
    return found


def _longest_cue(pieces: list[str], at: int) -> tuple[Cue | None, int]:
    """With the piece at which it ends."""
    openings, said = cue_openings(), ""
    longest, end = None, at
    for following, piece in enumerate(pieces[at : at + _LONGEST_CUE_PIECES], at + 1):
        if piece != "-":
            said += f"{piece.rstrip(' ').lower()} "
            if said not in openings:
                break
            if cue := openings[said]:
                longest, end = cue, following
    return longest, end
