from pathlib import Path

from cli.arguments.commands import Commands, add_shard, add_skip
from cli.arguments.values import count, day

_ID_OPTIONS = ("--id", "--nct", "--pmid", "--pmcid", "--setid", "--doi", "--url")


def declare(commands: Commands) -> None:
    ingest = commands.add("ingest", "fetch from a live source, by topic, id, query or date")
    ingest.usage = "med ingest SOURCE [WORD ...] [OPTION ...]"
    ingest.add_argument("source", metavar="SOURCE", help="topic, updates, enrich, pdf, or one that `med sources` lists")
    # With "*", argparse would not find words that follow an option.
    ingest.add_argument("words", nargs="+", default=[], metavar="WORD", help="the topic, or ids").required = False
    ingest.add_argument("--query", metavar="Q", help="in the source's own query language")
    ingest.add_argument(*_ID_OPTIONS, action="extend", nargs="+", default=[], metavar="ID", help="ids or addresses")
    ingest.add_argument("--list", type=Path, metavar="FILE", help="a file of ids: one a line, or a column of a table")
    ingest.add_argument("--since", type=day, metavar="DATE", help="changed on or after this day, as 2026-01-31")
    ingest.add_argument("--until", type=day, metavar="DATE", help="changed on or before this day")
    ingest.add_argument("--all", action="store_true", help="every record of the source")
    ingest.add_argument("--max", type=count, metavar="N", help="at most N records; the rest are counted as left out")
    add_shard(ingest, default=None)
    ingest.add_argument("--uri", metavar="U", help="for pdf: its path, or an https or s3 address")
    ingest.add_argument("--doc-key", metavar="K", help="for pdf: the name to store it under")
    ingest.add_argument("--pdfs", action="store_true", help="for topic and enrich: also store openly licensed PDFs")
    ingest.add_argument("--save", action="store_true", help="have `med ingest updates` repeat it, as it does a topic")
    ingest.add_argument("--again", action="store_true", help="download even what seems unchanged")
    ingest.add_argument("--dry-run", action="store_true", help="show the queries and counts, and store nothing")
    ingest.add_argument("--yes", action="store_true", help="fetch a large topic without asking")
    ingest.add_argument("--auto", action="store_true", help="then run the stages")
    add_skip(ingest, "with --auto, ")

    sources = commands.add("sources", "list the live sources, try them, or add your own")
    sources.usage = "med sources [ACTION] [NAME_OR_FILE ...] [--json]"
    sources.add_argument(
        "action",
        default="list",
        choices=("list", "check", "validate", "add", "schema", "saved", "forget"),
        help="check: one request to each source or adapter file; validate, add: an adapter file; schema: its JSON "
        "Schema; saved, forget: what `med ingest updates` repeats",
    ).required = False
    sources.add_argument(
        "names", nargs="+", default=[], metavar="NAME_OR_FILE", help="sources to check, or an adapter's file to add"
    ).required = False
