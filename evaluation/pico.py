"""PICO spans against EBM-NLPmod's titles and methods, token by token."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from evaluation.figures import Figure, precision_recall, share
from evaluation.gold_files import gold_text
from extraction.building.reading import read_text
from extraction.pico import pico
from ontology.catalog import Catalog
from schemas.errors import BadInputError

_ELEMENTS = {"P": "population", "I": "intervention", "C": "comparator", "O": "outcome"}
_LINE = re.compile(r"(?P<token>[^\t]*)\t(?:O|[BI]-(?P<label>[PICO]))")
_NO_SPACE_BEFORE, _NO_SPACE_AFTER = frozenset(".,;:)]%-/'"), frozenset("([-/")


class Token(NamedTuple):
    start: int
    element: str | None


class Abstract(NamedTuple):
    text: str
    tokens: list[Token]


def score(path: Path, catalog: Catalog) -> list[Figure]:
    """A token is right only under the right element. An element is found if a token of it is right."""
    files = sorted(path.rglob("dev.conll*")) if path.is_dir() else [path]
    abstracts = [abstract for file in files for abstract in read_abstracts(file)]
    if not abstracts:
        raise BadInputError(f"no record: {path} holds no abstract; give the ebm-nlp-mod folder or one of its files")
    right, found, gold, stated, hit = (Counter[str]() for _ in range(5))
    for abstract in abstracts:
        predicted = predictions(abstract, catalog)
        matched = [
            token.element for token, guess in zip(abstract.tokens, predicted, strict=True) if guess == token.element
        ]
        labels = [token.element for token in abstract.tokens]
        for counter, elements in (
            (right, matched),
            (found, predicted),
            (gold, labels),
            (stated, set(labels)),
            (hit, set(matched)),
        ):
            counter.update(filter(None, elements))
    figures = precision_recall("token", right.total(), found.total(), gold.total())
    for element in _ELEMENTS.values():
        figures.append(precision_recall(f"{element} token", right[element], found[element], gold[element])[-1])
        figures.append(share(f"{element} found", hit[element], stated[element]))
    return figures


def predictions(abstract: Abstract, catalog: Catalog) -> list[str | None]:
    reading = read_text(abstract.text, catalog)
    if reading.document.text != abstract.text:
        raise BadInputError(f"unknown format: the tokens of “{abstract.text[:60]}” are not plain text in NFC")
    elements = {place: row.element for row in pico(reading) for place in range(row.start_char, row.end_char)}
    return [elements.get(token.start) for token in abstract.tokens]


def read_abstracts(file: Path) -> Iterator[Abstract]:
    for part in re.split(r"(?m)^-DOCSTART-.*$", gold_text(file)):
        lines = [_LINE.fullmatch(line) for line in part.splitlines() if line.strip()]
        if not all(lines):
            raise BadInputError(f"unknown format: {file} is not CoNLL with a token and a P, I, C or O tag on each line")
        if tokens := [(line["token"].strip(), line["label"]) for line in lines if line and line["token"].strip()]:
            yield _rejoined(tokens)


def _rejoined(tokens: list[tuple[str, str | None]]) -> Abstract:
    """The set splits at every mark, so "0 . 5 mg / kg" is put back as a journal prints it. Labels play no part."""
    text, placed = "", []
    for word, label in tokens:
        in_number = word[0].isdigit() and re.search(r"\d\.$" if len(word) != 3 else r"\d[.,]$", text[-2:])
        joins = (
            word in _NO_SPACE_BEFORE or text[-1:] in _NO_SPACE_AFTER or in_number or (word == "s" and text[-1:] == "'")
        )
        text += "" if joins or not text else "\n\n" if word == "METHODS" else " "
        placed.append(Token(len(text), _ELEMENTS.get(label or "")))
        text += word
    return Abstract(text, placed)
