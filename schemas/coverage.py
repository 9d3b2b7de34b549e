"""What a snapshot holds and how sound it is, as counted when it was published."""

from typing import Annotated

from msgspec import Meta, Struct

Counts = dict[str, dict[str, int]]
NO_YEAR = "unknown"


class Coverage(Struct, frozen=True):
    """Counts of the whole collection, whatever a caller's tier may read of it."""

    sources: Annotated[Counts, Meta(description="By source: `documents`, `retracted`, and each of `text_terms`")] = {}
    years: Annotated[Counts, Meta(description=f"Documents by source and year, or `{NO_YEAR}`")] = {}
    studies: Annotated[Counts, Meta(description="By status: `all`, and those `with_results` in the registry")] = {}
    topics: Annotated[Counts, Meta(description="The commonest tested drugs and conditions of trials with results")] = {}
    facts: Annotated[Counts, Meta(description="By view: `all` rows, and those `flagged`")] = {}
    flags: Annotated[Counts, Meta(description="By view and flag. A row may have several")] = {}
    links: Annotated[Counts, Meta(description="By view or family of mention: `all` names, and those `linked`")] = {}
    dead_letters: Annotated[Counts, Meta(description="Inputs that could not be read, by stage and cause")] = {}
