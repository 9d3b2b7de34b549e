from pathlib import Path
from typing import get_args

from cli.arguments.commands import Commands
from cli.arguments.values import count, day, run_or_moment
from schemas.intents import Intent


def declare(commands: Commands) -> None:
    brief = commands.add("brief", "write a dossier on a drug, class, device or condition", json=False)
    brief.add_argument("topic", nargs="+", metavar="TOPIC", help="in ordinary words, such as: statins in diabetes")
    brief.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write into")
    brief.add_argument("--fetch", action="store_true", help="first gather the topic from the live sources")
    brief.add_argument("--since", type=day, metavar="DATE", help="also show what has changed since this day")
    brief.add_argument("--tier", metavar="NAME", help="quote only what this licence tier may see, such as public")
    brief.add_argument(
        "--max-trials", type=count, default=30, metavar="N", help="how many to show in full (default 30)"
    )

    ask = commands.add("ask", "answer a question in the source's own words")
    ask.add_argument("question", nargs="+", metavar="QUESTION", help="in ordinary words, about a drug or a trial")
    ask.add_argument("-k", "--top-k", type=count, metavar="N", help="how many answers (default 3; more of a list)")

    _declare_search(commands)
    _declare_sql(commands)

    actions = Commands(commands.add("fhir", "write the evidence as FHIR R5 resources", json=False), "action")
    export = actions.add("export", "write one <ResourceType>.ndjson for each type of resource")
    export.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write into")


def _declare_search(commands: Commands) -> None:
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


def _declare_sql(commands: Commands) -> None:
    sql = commands.add("sql", "query the views with SQL; SHOW TABLES lists them", json=False)
    given = sql.add_mutually_exclusive_group(required=True)
    given.add_argument("query", nargs="?", metavar="QUERY", help="in DuckDB's SQL, or with --engine spark in Spark's")
    given.add_argument("--file", metavar="FILE", help="read the query from this file, or with - from standard input")
    sql.add_argument("--out", type=Path, metavar="FILE", help="write to this file, in the format of its ending")
    sql.add_argument("--format", choices=("table", "json", "csv", "parquet", "xlsx"), help="by default a table")
    sql.add_argument("--as-of", type=run_or_moment, metavar="WHEN", help="a run's number from `med runs`, or a time")
    sql.add_argument("--engine", choices=("duckdb", "spark"), default="duckdb", help="by default duckdb")

    spark = Commands(commands.add("spark", "set Spark up to read the tables and views", json=False), "action")
    spark.add("install", "fetch the jars for Delta and S3, once", json=False)
    spark.add("properties", "print the properties that a session of your own needs", json=False)
    spark.add("views", "print the SQL that defines the views in a session of your own", json=False)
