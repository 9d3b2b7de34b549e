"""A gold file's text, plain or compressed, with or without a byte-order mark."""

from pathlib import Path

from ontology.vocabularies.files import open_text


def gold_text(file: Path) -> str:
    with open_text(file, has_lines=False) as text:
        return text.read()
