"""The lists of cue words in `cues.tsv`."""

from pathlib import Path

from ontology.word_lists import classes

_CUES = classes("cues.tsv", Path(__file__).parent, "\t")


def cues(kind: str) -> str:
    """A pattern that matches any cue of this kind."""
    return f"(?:{'|'.join(_CUES[kind])})"
