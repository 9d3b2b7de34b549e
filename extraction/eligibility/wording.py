"""The word lists of eligibility, as lists and as patterns."""

from pathlib import Path

from extraction.quantities import whole, word_lists

LISTS = word_lists(Path(__file__).parent)
WORDS = {name: whole(phrases) for name, phrases in LISTS.items()}
