"""MEDIC, the disease vocabulary of the Comparative Toxicogenomics Database (`CTD_diseases.tsv`)."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from ontology.vocabularies.curies import curie
from ontology.vocabularies.delimited import named_cells, split_list, whole_lines
from schemas.concepts import Name, Term

_COLUMNS = ("DiseaseName", "DiseaseID", "AltDiseaseIDs", "ParentIDs", "Synonyms")
_ROOT = "MESH:C"
# OMIM marks a condition that an entry covers, but which is not the same as it.
_INCLUDED = ", INCLUDED"


def read(path: Path) -> Iterator[Term]:
    lines = whole_lines(path)
    header = next((line for line in lines if line.startswith("# DiseaseName") or not line.startswith("#")), "")
    rows = named_cells(path, "CTD's CTD_diseases.tsv", chain([header.removeprefix("# ")], lines), _COLUMNS)
    for label, code, alternatives, parents, synonyms in rows:
        if code == _ROOT:
            continue
        others = [curie(other.removeprefix("DO:")) for other in split_list(alternatives)]
        omim = [other for other in others if other.startswith("OMIM:")]
        # Several OMIM entries under one heading are its subtypes.
        exact = tuple(omim) if len(omim) == 1 and code.startswith("MESH:") else ()
        yield Term(
            code,
            "condition",
            label,
            synonyms=tuple(
                Name(text.replace(_INCLUDED, ""), "related" if _INCLUDED in text else "exact")
                for text in split_list(synonyms)
            ),
            parents=tuple(parent for parent in split_list(parents) if parent != _ROOT),
            same_as=exact,
            cross_references=tuple(other for other in others if other not in exact),
        )
