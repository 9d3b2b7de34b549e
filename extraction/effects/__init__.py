"""Effect estimates from the sentences and tables of papers, labels, guidelines and plain text."""

from collections.abc import Iterator

from extraction.effects.sentences import sentence_effects
from extraction.effects.tables import table_effects
from extraction.reading import Reading
from schemas.facts import Effect


def effects(reading: Reading) -> Iterator[Effect]:
    if reading.document.source != "ctgov":  # its analyses are read as data
        yield from sentence_effects(reading)
        yield from table_effects(reading)
