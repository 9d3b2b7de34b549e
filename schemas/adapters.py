"""An adapter file: how to ask a REST source, and what its records are. The published JSON Schema derives from it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from schemas.sources import Address, Count, Days, Seconds

Expression = Annotated[str, Meta(description="A JMESPath expression", min_length=1)]
Parameters = dict[str, str | int | bool]


class _Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Rate(_Section, frozen=True, kw_only=True):
    requests: Annotated[float, Meta(gt=0)]
    seconds: Seconds = 1
    per_day: Count | None = None
    connections: Annotated[int, Meta(ge=1, le=64)] = 4


class Authentication(_Section, frozen=True, kw_only=True):
    """Where the setting `key` goes. The key itself is never in an adapter."""

    kind: Literal["parameter", "header", "bearer", "oauth"]
    name: str = ""  # of the parameter or header
    required: bool = True
    how: str = "ask the service's owner"
    token_url: Address | None = None
    scope: str | None = None


class Contact(_Section, frozen=True, kw_only=True):
    """Where the setting `email` goes."""

    parameter: str
    required: bool = False


class Paging(_Section, frozen=True, kw_only=True):
    """`token` and `url` are read from the reply, `link` from its Link header. A `scroll` token may repeat."""

    style: Literal["token", "scroll", "offset", "page", "link", "url"]
    parameter: str | None = None
    first: str | int | None = None
    next: Expression | None = None
    size_parameter: str | None = None
    size: Count = 100
    most: Count | None = None  # records that the service gives for one query


class Operation(_Section, frozen=True, kw_only=True):
    """One kind of request. `query` and `dates` are sent when asked for; a parameter in both is joined by AND."""

    path: Annotated[str, Meta(pattern=r"^/[^?#\s]*$")]
    method: Literal["GET", "POST"] = "GET"
    parameters: Parameters = {}
    query: Parameters = {}
    dates: Parameters = {}
    json: dict[str, str | int | bool | list[str]] | None = None
    reply: Literal["json", "xml"] = "json"
    records: str = ""  # the keys down to the record or list of records, joined by dots
    total: Expression | None = None
    paging: Paging | None = None
    ids: Count = 1  # in one request
    each_id: str = "{id}"  # how one of `{ids}` is written
    separator: str = ","
    weight: Count = 1  # how many requests it counts as


class DocumentFields(_Section, frozen=True, kw_only=True):
    """How a record becomes a document. Each of `sections` gives a text or a list of texts."""

    sections: Annotated[dict[str, Expression], Meta(min_length=1)]
    html: bool = False
    title: Expression | None = None
    year: Expression | None = None
    doi: Expression | None = None
    pmid: Expression | None = None
    url: Expression | None = None
    publisher: Expression | None = None
    licence: Expression | None = None
    retracted: Expression | None = None
    deleted: Expression | None = None


class PaperFields(_Section, frozen=True, kw_only=True):
    """What a record says about a paper."""

    doi: Expression
    pmid: Expression | None = None
    pmcid: Expression | None = None
    cited_by: Expression | None = None
    cites: Expression | None = None
    retracted: Expression | None = None
    open_url: Expression | None = None
    open_licence: Expression | None = None


class TopicPhrases(_Section, frozen=True, kw_only=True):
    """How a name, `{words}`, is written in the service's query language."""

    other: str
    condition: str | None = None
    treatment: str | None = None
    restriction: str | None = None


class Check(_Section, frozen=True, kw_only=True):
    """What `med sources check` asks for."""

    query: str | None = None
    id: str | None = None


class Adapter(_Section, frozen=True, kw_only=True):
    """A REST source for medkg."""

    title: str
    extends: str | None = None  # a source whose address, rate, key and settings this one shares
    base_url: Address | None = None
    rate: Rate = Rate(requests=2)
    rate_with_key: Rate | None = None  # or with an email address, where the service takes no key
    authentication: Authentication | None = None
    contact: Contact | None = None
    headers: dict[str, str] = {}
    throttled: tuple[int, ...] = ()  # statuses besides 429 that mean "too fast"
    error: Expression | None = None  # what a reply with status 200 says went wrong
    no_match: str | None = None  # words in a 404 or 400 that means "no record matches"

    search: Operation | None = None  # whole records, by query and date
    listing: Operation | None = None  # only their ids and versions
    versions: Operation | None = None  # the same for given ids
    batch: Operation | None = None  # whole records for given ids
    single: Operation | None = None  # one record, or 404

    id: Expression | None = None
    id_scheme: Literal["nct", "pmid", "pmcid", "doi"] | None = None
    id_pattern: str | None = None
    version: Expression | None = None
    leads: Expression | None = None
    licence: Expression | None = None  # if given, a listed record is fetched only where this finds an open licence
    deletes: bool = False  # a 404 for a stored record means that it was withdrawn
    overlap_days: Days = 2
    recheck_days: Days = 0

    holds: Literal["records", "papers", "terms"] = "records"
    release: str | None = None  # of a vocabulary: the file of its current release, which may hold {year}
    document: DocumentFields | None = None
    paper: PaperFields | None = None
    topic: TopicPhrases | None = None
    check: Check = Check()
