"""What a guideline tells its readers to do, and how firmly."""

from typing import Literal

from schemas.facts import Fact

USPSTF = "U.S. Preventive Services Task Force"
USPSTF_TYPE = "USPSTF recommendation"  # among a document's types

Direction = Literal["for", "against", "neither"]


class Recommendation(Fact, kw_only=True):
    body: str | None = None  # who issued it, which on a page that compares guidelines is not the publisher
    year: int | None = None  # of that body's guideline
    grade: str | None = None  # as printed
    grade_start: int | None = None
    grade_end: int | None = None
    scheme: str | None = None
    strength: str | None = None  # the scheme's own word or letter; schemes are not mapped onto each other
    certainty: str | None = None  # likewise
    direction: Direction | None = None  # `neither`: the evidence is called insufficient, or the grade says so
    population: str | None = None
    population_start: int | None = None
    population_end: int | None = None
    lead_in: str | None = None  # the words that open the list of which this is an item
    lead_in_start: int | None = None
    lead_in_end: int | None = None
