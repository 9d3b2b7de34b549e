"""Rows that hold several terms at once: `Fatigue Pyrexia | 49; 13 | 3.3; 0`."""

import re
from collections.abc import Sequence

from extraction.arm_values.organs import split_organ_system
from extraction.arm_values.printed import read_cell, unmarked

# 49, <1, 12 (4%), or a dash for none
_ONE_VALUE = re.compile(r"(?:[<≤] ?)?[0-9][0-9.]{0,8}%?(?: ?\([^()]{1,12}\))?|[—–-]")
_BEFORE_CAPITAL = re.compile(r"(?<![/(,]) (?=[A-Z][a-z]|[A-Z]{2,}[ /])|; ")


def unstacked(labels: Sequence[str], texts: Sequence[str]) -> list[tuple[str, Sequence[str]]]:
    """Each term with its values, and an organ system with none. Empty unless terms and values pair off exactly."""
    if not labels or any(read_cell(text) for text in texts):
        return []
    stacks = [_ONE_VALUE.findall(unmarked(text)) for text in texts]
    if any(_ONE_VALUE.sub("", unmarked(text)).strip("; ") for text in texts):
        return []
    organ_system, rest = split_organ_system(labels[-1])
    terms = _BEFORE_CAPITAL.split(rest)
    if len(terms) < 2 or any(len(stack) != len(terms) for stack in stacks):
        return []
    rows: list[tuple[str, Sequence[str]]] = [(organ_system, ())] if organ_system else []
    return rows + list(zip(terms, zip(*stacks, strict=True), strict=True))
