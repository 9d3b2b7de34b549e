"""What a caller asks of search."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from extraction.canonical import canonical
from schemas.errors import UsageError
from schemas.intents import Intent

MAX_QUERY_CHARACTERS = 2000
MAX_HITS = 100
MAX_FILTER_VALUES = 100

DocumentType = Literal["imrad", "registry", "spl", "guideline", "device"]
Value = Annotated[str, Meta(max_length=200)]
Values = Annotated[tuple[Value, ...], Meta(max_length=MAX_FILTER_VALUES)]
Year = Annotated[int, Meta(ge=0, le=9999)]
Grade = Annotated[int, Meta(ge=1, le=5)]


class Filters(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A passage must pass every filter that is given, each by any of its values."""

    source: Annotated[Value | Values, Meta(description="Such as ctgov, pubmed or openfda")] = ()
    doc_types: tuple[DocumentType, ...] = ()
    year_from: Year | None = None
    year_to: Year | None = None
    codes: Annotated[
        Values | Annotated[dict[Value, Values], Meta(max_length=20)],
        Meta(
            description="CURIEs or names, all of which must occur; or, for each coding system, codes of which one must"
        ),
    ] = ()
    nct: Annotated[Value | Values, Meta(description="Trials: their records, and the papers that report them")] = ()
    phase: Annotated[Value | Values | int | None, Meta(description="Such as 3 or PHASE3")] = None
    grade_min: Annotated[Grade | None, Meta(description="Only adverse events of this grade or above")] = None


class SearchRequest(Struct, frozen=True, forbid_unknown_fields=True):
    q: Annotated[str, Meta(min_length=1, max_length=MAX_QUERY_CHARACTERS)]
    top_k: Annotated[int, Meta(ge=1, le=MAX_HITS)] = field(default=10, name="topK")
    intent: Annotated[Intent | None, Meta(description="In place of the intents read from the query")] = None
    filters: Filters | None = None
    reranker: Annotated[bool, Meta(description="Order the first hits again by a cross-encoder")] = False


def checked_query(text: str, name: str = "query") -> str:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise UsageError(f"the {name} has {len(text):,} characters, and the limit is {MAX_QUERY_CHARACTERS:,}")
    # A terminal in another encoding passes bytes that are no characters.
    if not (text := canonical(text.encode(errors="replace").decode())):
        raise UsageError(f"the {name} is empty")
    return text
