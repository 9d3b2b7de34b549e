"""The exact mappings of an SSSOM table. Broader, narrower and negated ones are left out."""

from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path

from ontology.vocabularies.curies import curie, family_of
from ontology.vocabularies.tab_separated import named_cells, whole_lines
from schemas.concepts import Term

_REQUIRED = ("subject_id", "predicate_id", "object_id")
_EXACT = ("skos:exactMatch", "owl:equivalentClass")


def read(path: Path) -> Iterator[Term]:
    """The terms have no label: they join what other vocabularies name."""
    lines = dropwhile(lambda line: line.startswith("#"), whole_lines(path))
    header = next(lines, "")
    columns = (*_REQUIRED, "predicate_modifier") if "predicate_modifier" in header else _REQUIRED
    for subject, predicate, object_, *modifier in named_cells(path, header, lines, columns, "an SSSOM mapping table"):
        if predicate in _EXACT and modifier != ["Not"] and not object_.startswith("sssom:"):
            code = curie(subject)
            yield Term(code, family_of(code), "", same_as=(curie(object_),))
