"""Where a registry record's text has the names of its conditions and drugs."""

import re
from collections.abc import Iterable, Iterator

from extraction.registry.groups import is_control
from ontology.linking.near_names import DRUGS, Name
from schemas.concepts import FINDINGS
from schemas.documents import Block

# As jobs/parse/ctgov.py renders them.
_CONDITIONS = re.compile(r"Conditions: (.+?)\.?(?: Keywords: |$)")
_DRUG = re.compile(r"Intervention: (.+?)\.? Type: (?:drug|biological|dietary supplement)\b")
_ITEM = re.compile(r"[^; ][^;]*")


def registry_names(blocks: Iterable[Block]) -> Iterator[Name]:
    for block in blocks:
        at = block.start_char
        if block.locator.endswith("/conditionsModule") and (listed := _CONDITIONS.match(block.text)):
            items = _ITEM.finditer(block.text, *listed.span(1))
            yield from (Name(at + item.start(), at + item.end(), tuple(FINDINGS)) for item in items)
        elif "/interventions/" in block.locator and (drug := _DRUG.match(block.text)) and not is_control(drug[1]):
            yield Name(at + drug.start(1), at + drug.end(1), DRUGS)
