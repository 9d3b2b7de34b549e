"""The lists of cue words in `cues.tsv`."""

from pathlib import Path

from ontology.word_lists import rows


def cues(kind: str) -> str:
    """A pattern that matches any cue of this kind."""
    listed = [cue for row_kind, *row in rows("cues.tsv", Path(__file__).parent) if row_kind == kind for cue in row]
    return f"(?:{'|'.join(listed)})"
