import sys
from argparse import Namespace

from msgspec import structs

from cli.fetching import announcer, describe_plan, gather_topic
from cli.pdf_gate import print_next_steps
from cli.printing import print_json, printable, warn
from cli.stage import describe_stages, warn_of_stages
from jobs.fetch.enrichment import EVERY_PAPER, enrich_stored
from jobs.fetch.entries import Ask, Extent
from jobs.fetch.id_lists import ids_in_file
from jobs.fetch.requests import checked_request, fetch_pdf, fetch_request
from jobs.fetch.saved import TOPIC, fetch_updates, save_request
from jobs.fetch.services.web import HIDDEN
from jobs.fetch.session import Fetching
from jobs.fetch.topics import Topic, count_records, counted_plan
from jobs.pdf.gate import stored_pdfs
from jobs.pipeline import guard_gpu, run_stages
from lakehouse.store import Lakehouse
from schemas.errors import MedkgError, UsageError
from schemas.home import Home
from schemas.limits import SOURCE_QUERY_CHARACTERS

_BY_SOURCE = {
    "words",
    "query",
    "id",
    "list",
    "since",
    "until",
    "all",
    "max",
    "shard",
    "save",
    "again",
    "dry_run",
    "yes",
}
_TAKES = {
    TOPIC: {"words", "query", "since", "max", "pdfs", "save", "again", "dry_run", "yes"},
    "updates": {"yes"},
    EVERY_PAPER: {"pdfs", "save"},
    "pdf": {"uri", "doc_key"},
}
_OPTIONS = _BY_SOURCE.union(*_TAKES.values())


def main(home: Home, options: Namespace) -> int:
    if options.source == "guideline" and options.uri:
        options.id, options.uri = [*options.id, options.uri], None
    for name in sorted(_OPTIONS - _TAKES.get(options.source, _BY_SOURCE)):
        if getattr(options, name):
            given = "further words" if name == "words" else f"--{name.replace('_', '-')}"
            raise UsageError(f"`med ingest {options.source}` takes no {given}")
    if options.list:
        options.id = [*options.id, *ids_in_file(home, options.source, options.list)]
    if options.auto and not options.dry_run:
        guard_gpu(home, options.skip)
    fetching = Fetching(home, announcer(sys.stderr if options.json else sys.stdout))
    if options.dry_run:
        return _count(fetching, options)
    _fetch(fetching, options)
    stages = run_stages(home, fetching.intake, options.skip) if options.auto else None
    if options.json:
        print_json({"sources": [each.run for each in fetching.results], "stages": stages.stages if stages else []})
    elif stages:
        print(describe_stages(stages))
    elif options.source == "pdf" and fetching.succeeded:
        [pdf] = stored_pdfs(Lakehouse(home.lakehouse_uri), [options.doc_key.strip()])
        state = "is at pdf_downloaded: stored, and not read" if pdf.status == "pdf_downloaded" else "was stored before"
        print(printable(f"{pdf.doc_key} {state}."))
    elif any(each.run.stored or each.run.deleted for each in fetching.results):
        print("`med run` reads what was stored.")
    if not options.json and (options.source == "pdf" or options.pdfs):
        print_next_steps(home)
    if stages:
        warn_of_stages(stages)
    return 0 if fetching.succeeded and (not stages or stages.succeeded) else 1


def _fetch(fetching: Fetching, options: Namespace) -> None:
    home = fetching.home
    extent: Extent = "everything" if options.again else "new"
    if options.source == TOPIC:
        gather_topic(fetching, _topic(options), extent, options.yes)
    elif options.source == "updates":
        fetch_updates(fetching)
        if not fetching.results:
            warn("nothing is saved; `med ingest topic` saves a topic, and --save a request")
    elif options.source == EVERY_PAPER:
        if options.save:
            save_request(home, EVERY_PAPER, EVERY_PAPER, {"pdfs": options.pdfs})
        enrich_stored(fetching, options.pdfs)
        if not fetching.results:
            warn("no document has a DOI to ask about; `med run` reads what was fetched")
    elif options.source == "pdf":
        if not options.uri or not options.doc_key:
            raise UsageError("`med ingest pdf` needs --uri, an address or path, and --doc-key, a name for it")
        fetch_pdf(fetching, options.uri, options.doc_key)
    else:
        ask, service = checked_request(home, _ask(options))
        if options.save and any(HIDDEN in each for each in ask.ids):
            raise UsageError("an address with a password, key or token in it is never stored, so it cannot be saved")
        if options.save:
            save_request(home, ask.name, ask.source, ask)
        fetch_request(fetching, structs.replace(ask, extent=extent), service)


def _count(fetching: Fetching, options: Namespace) -> int:
    if options.source == TOPIC:
        plan = counted_plan(fetching, _topic(options))
        queries = [printable(f"{ask.source}: {query}") for ask in plan.asks for query in ask.queries]
        result, text = structs.asdict(plan), "\n".join([*queries, "", describe_plan(plan)])
    else:
        ask, _ = checked_request(fetching.home, _ask(options))
        count = count_records(fetching, ask)
        result = {"counts": {ask.source: count}}
        text = f"{ask.source} does not say how many match." if count is None else f"{count:,} match at {ask.source}."
    if options.json:
        print_json(result)
    else:
        print(text)
    if fetching.uncounted:
        raise MedkgError(printable("; ".join(f"{name} failed: {error}" for name, error in fetching.uncounted.items())))
    return 0


def _topic(options: Namespace) -> Topic:
    return Topic(" ".join([*options.words, options.query or ""]).strip(), options.since, options.max, options.pdfs)


def _ask(options: Namespace) -> Ask:
    given = [*options.words, *options.id]
    # An address or a DOI may hold a comma.
    ids = tuple(each for text in given for each in ([text] if "/" in text else text.split(",")) if each.strip())
    query = " ".join((options.query or "").split())
    if len(query) > SOURCE_QUERY_CHARACTERS:
        raise UsageError(f"the query has {len(query):,} characters, and the limit is {SOURCE_QUERY_CHARACTERS:,}")
    by_query = bool(query or options.since or options.until or options.all)
    if by_query == bool(ids):
        raise UsageError(f"give `med ingest {options.source}` either ids, or --query, --since or --all")
    if options.since and options.until and options.since > options.until:
        raise UsageError("--since is after --until")
    return Ask(
        source=options.source,
        name="",
        queries=(query,) if by_query else (),
        ids=ids,
        since=options.since,
        until=options.until,
        most=options.max,
        shard=options.shard or (0, 1),
    )
