"""The exact mappings of an SSSOM table. Broader, narrower and negated ones are left out."""

from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path

from ontology.vocabularies.curies import curie, family_of
from ontology.vocabularies.delimited import named_cells, whole_lines
from schemas.concepts import Term

_REQUIRED = ("subject_id", "predicate_id", "object_id")
_EXACT = ("skos:exactMatch", "owl:equivalentClass")


def read(path: Path) -> Iterator[Term]:
    """The terms have no label: they join what other vocabularies name."""
    lines = dropwhile(lambda line: line.startswith("#"), whole_lines(path))
    rows = named_cells(path, "an SSSOM mapping table", lines, _REQUIRED, ("predicate_modifier",))
    for subject, predicate, object_, modifier in rows:
        if predicate in _EXACT and modifier != "Not" and not object_.startswith("sssom:"):
            code = curie(subject)
            yield Term(code, family_of(code), "", same_as=(curie(object_),))
