"""The word lists of eligibility, as lists and as patterns."""

from pathlib import Path

from extraction.patterns import whole
from ontology.word_lists import classes

LISTS = classes("wording.tsv", Path(__file__).parent, "|")
WORDS = {name: whole(phrases) for name, phrases in LISTS.items()}
