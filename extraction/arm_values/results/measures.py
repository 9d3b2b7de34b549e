"""Whether a row's name is known to be something measured, and so no subgroup, answer or visit."""

import re
from collections.abc import Collection
from functools import lru_cache

from extraction.arm_values.cues import cues
from extraction.arm_values.forms import without_form
from ontology.units import read_unit

_MEASURE = re.compile(rf"\b{cues('measure')}s?\b", re.IGNORECASE)
_SHORT_FORM = re.compile(r"[a-z]{0,2}[A-Z][a-z]?[A-Z0-9]")  # DLQI, eGFR, HbA1c
_UNIT = re.compile(r"(?:[(\[]|, |— ?|\bin |^(?=(?:day|week|month|year)s$))(?P<unit>[^(),\[\]—]{1,25})[)\]]?$")


def is_measure(name: str, findings: Collection[str]) -> bool:
    """`findings` are the words of the table that the catalog knows as conditions or tests."""
    return bool(_MEASURE.search(name) or _SHORT_FORM.match(name) or unit_of(name) or any(f in name for f in findings))


@lru_cache(maxsize=1 << 10)
def unit_of(label: str) -> str | None:
    found = _UNIT.search(without_form(label))
    return found["unit"] if found and read_unit(found["unit"]) else None
