"""Where a registry record's text has the names of its conditions and drugs."""

import re
from collections.abc import Iterable, Iterator

from extraction.registry.groups import is_control
from ontology.linking.near_names import DRUGS, Name
from schemas.concepts import FINDINGS
from schemas.documents import Block, StatedTerm

# As jobs/parse/ctgov.py renders them.
_CONDITIONS = re.compile(r"Conditions: (.+?)\.?(?: Keywords: |$)")
_DRUG = re.compile(r"Intervention: (.+?)\.? Type: (?:drug|biological|dietary supplement)\b")
_ITEM = re.compile(r"[^; ][^;]*")


def registry_names(blocks: Iterable[Block], terms: Iterable[StatedTerm]) -> Iterator[Name]:
    conditions = {term.name for term in terms if term.kind == "condition"}
    for block in blocks:
        at = block.start_char
        if block.locator.endswith("/conditionsModule") and (listed := _CONDITIONS.match(block.text)):
            # Not the parts of a name that has a semicolon of its own.
            items = (item for item in _ITEM.finditer(block.text, *listed.span(1)) if item[0] in conditions)
            yield from (Name(at + item.start(), at + item.end(), tuple(FINDINGS)) for item in items)
        elif "/interventions/" in block.locator and (drug := _DRUG.match(block.text)) and not is_control(drug[1]):
            yield Name(at + drug.start(1), at + drug.end(1), DRUGS)
