"""The parts of a study's question."""

from typing import Literal

from schemas.facts import Fact

PicoElement = Literal["population", "intervention", "comparator", "outcome"]


class Pico(Fact, kw_only=True):
    """Its quote is the span itself."""

    element: PicoElement
