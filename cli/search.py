import sys
from argparse import Namespace

from cli.printing import print_json, printable
from retrieval.search import Hit, search
from retrieval.snapshot import Snapshot
from schemas.home import Home

_EXCERPT = 300  # characters
_LEAD = 60


def main(home: Home, options: Namespace) -> int:
    reply = search(Snapshot(home.snapshot_folder), home.settings.encoder, " ".join(options.query), options.top_k)
    if options.json:
        print_json(reply)
        return 0
    for warning in reply.warnings:
        print(f"med: {warning}", file=sys.stderr)
    for rank, hit in enumerate(reply.hits, 1):
        print(printable(f"{rank}. {'[RETRACTED] ' if hit.retracted else ''}{hit.title or hit.source_id}"))
        print(printable(f"   {hit.doc_id} · {hit.path or 'Text'} · characters {hit.start_char}–{hit.end_char}"))
        print("".join(f"   {line}\n" for line in _excerpt(hit)))
    if not reply.hits:
        print("Nothing found.")
    return 0


def _excerpt(hit: Hit) -> list[str]:
    """The stretch of the quote with the most different words of the query, cut between words."""
    quote = hit.quote
    spans = [(start - hit.start_char, end - hit.start_char) for start, end in hit.highlights]

    def variety(at: int) -> int:
        return len({quote[start:end].lower() for start, end in spans if at <= start and end <= at + _EXCERPT - _LEAD})

    best = max((start for start, _ in spans), key=variety, default=0)
    first = max(quote.rfind("\n", 0, best), quote.rfind(" ", 0, max(best - _LEAD, 0))) + 1
    last = quote.find(" ", first + _EXCERPT) % (len(quote) + 1)
    opening, closing = ("\x1b[1m", "\x1b[0m") if sys.stdout.isatty() else ("**", "**")
    text, position = "", first
    for start, end in spans:
        if first <= start and end <= last:
            text, position = f"{text}{quote[position:start]}{opening}{quote[start:end]}{closing}", end
    text = f"{'… ' if first else ''}{text}{quote[position:last]}{' …' if last < len(quote) else ''}"
    return [line for line in text.split("\n") if line]
