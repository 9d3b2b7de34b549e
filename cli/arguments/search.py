from typing import get_args

from cli.arguments.commands import Commands, count
from schemas.intents import Intent


def declare(commands: Commands) -> None:
    search = commands.add("search", "find passages by their words and their meaning")
    search.add_argument("query", nargs="+", metavar="QUERY", help="words, quoted phrases and identifiers")
    search.add_argument("-k", "--top-k", type=count, default=10, metavar="N", help="how many hits (default 10)")
    search.add_argument("--plan", action="store_true", help="also show how the query was read, and each hit's scores")
    search.add_argument("--rerank", action="store_true", help="order the first 20 hits again by a cross-encoder")
    search.add_argument("--intent", choices=get_args(Intent), metavar="INTENT", help=", ".join(get_args(Intent)))
    filters = search.add_argument_group("filters")
    filters.add_argument("--source", action="append", default=[], help="such as ctgov, pubmed or openfda")
    filters.add_argument("--year-from", type=count, metavar="YEAR", help="published or started in this year or later")
    filters.add_argument("--year-to", type=count, metavar="YEAR", help="in this year or earlier")
    filters.add_argument("--code", action="append", default=[], help="a concept's code or name; each must occur")
    filters.add_argument("--study", action="append", default=[], metavar="NCT_ID", help="its record and its reports")
    filters.add_argument("--phase", action="append", default=[], help="0 to 4, or NA")
    filters.add_argument(
        "--grade-min", type=int, choices=range(1, 6), metavar="N", help="adverse events of grade N or above"
    )
