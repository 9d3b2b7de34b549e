import sys
from argparse import Namespace
from collections.abc import Iterator

import msgspec

from cli.printing import print_json, printable, warn
from retrieval.access import owner_access
from retrieval.opening import open_snapshot
from retrieval.request import Filters, SearchRequest
from retrieval.search import search
from retrieval.search.hits import Hit
from retrieval.search.planning import Plan
from retrieval.words import densest
from schemas.errors import UsageError
from schemas.home import Home

_EXCERPT = 300  # characters
_LEAD = 60


def main(home: Home, options: Namespace) -> int:
    request = SearchRequest(" ".join(options.query), options.top_k, options.intent, _filters(options), options.rerank)
    reply = search(open_snapshot(home), home.settings, request, owner_access(home.settings.licences.held))
    if options.json:
        print_json(reply)
        return 0
    for warning in reply.warnings:
        warn(warning)
    if read := list(_readings(reply.plan, options.plan)):
        print("".join(f"{printable(line)}\n" for line in read))
    for rank, hit in enumerate(reply.hits, 1):
        print(printable(f"{rank}. {'[RETRACTED] ' if hit.retracted else ''}{hit.title or hit.source_id}"))
        print(printable(f"   {hit.doc_id} · {hit.path or 'Text'} · characters {hit.start_char}–{hit.end_char}"))
        if options.plan:
            print(f"   score {hit.score:.3f}: {', '.join(f'{name} {own:.3g}' for name, own in hit.components.items())}")
        print("".join(f"   {line}\n" for line in _excerpt(hit)))
    if not reply.hits:
        print("Nothing found.")
    return 0


def _filters(options: Namespace) -> Filters:
    given = {name: getattr(options, name) for name in ("source", "year_from", "year_to", "phase", "grade_min")}
    try:
        return msgspec.convert(given | {"codes": options.code, "nct": options.study}, Filters)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise UsageError(f"bad filter: {error}") from error


def _readings(plan: Plan, in_full: bool) -> Iterator[str]:
    """A corrected spelling is always shown, since it may be another drug than was meant."""
    yield from (f"Read {written} as {name}." for written, name in plan.corrections.items())
    if in_full:
        yield f"intents     {', '.join(plan.intents)}"
        yield from (f"identifier  {one.value}: {', '.join(one.doc_ids) or 'not stored'}" for one in plan.identifiers)
        yield from (f"concept     {one.words}: {one.label} ({one.concept_id})" for one in plan.concepts)
        yield from (f"phrase      {phrase}" for phrase in plan.phrases)
        yield f"terms       {'; '.join(' or '.join([' '.join(one.terms), *one.other_words]) for one in plan.parts)}"
        yield f"encoded     {plan.encoded_text}"


def _excerpt(hit: Hit) -> list[str]:
    """The stretch of the quote with the most different words of the query, cut between words."""
    quote = hit.quote
    spans = [(start - hit.start_char, end - hit.start_char) for start, end in hit.highlights]
    best = densest(spans, quote, _EXCERPT - _LEAD)
    first = max(quote.rfind("\n", 0, best), quote.rfind(" ", 0, max(best - _LEAD, 0))) + 1
    last = quote.find(" ", first + _EXCERPT) % (len(quote) + 1)
    opening, closing = ("\x1b[1m", "\x1b[0m") if sys.stdout.isatty() else ("**", "**")
    text, position = "", first
    for start, end in spans:
        if first <= start and end <= last:
            text, position = f"{text}{quote[position:start]}{opening}{quote[start:end]}{closing}", end
    text = f"{'… ' if first else ''}{text}{quote[position:last]}{' …' if last < len(quote) else ''}"
    return [line for line in text.split("\n") if line]
