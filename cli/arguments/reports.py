from pathlib import Path

from cli.arguments.commands import Commands, count
from cli.arguments.custody import run_or_moment
from cli.arguments.ingest import day


def declare(commands: Commands) -> None:
    sql = commands.add("sql", "query the views with SQL; SHOW TABLES lists them", json=False)
    sql.add_argument("query", metavar="QUERY", help="in DuckDB's SQL, or with --engine spark in Spark's")
    sql.add_argument("--format", choices=("table", "json", "csv", "parquet"), default="table")
    sql.add_argument("--as-of", type=run_or_moment, metavar="WHEN", help="a run's number from `med runs`, or a time")
    sql.add_argument("--engine", choices=("duckdb", "spark"), default="duckdb")

    spark = Commands(commands.add("spark", "set Spark up to read the tables and views", json=False), "action")
    spark.add("install", "fetch the jars for Delta and S3, once", json=False)
    spark.add("properties", "print the properties that a session of your own needs", json=False)
    spark.add("views", "print the SQL that defines the views in a session of your own", json=False)

    brief = commands.add("brief", "write a dossier on a drug, class, device or condition", json=False)
    brief.add_argument("topic", nargs="+", metavar="TOPIC", help="in ordinary words, such as: statins in diabetes")
    brief.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write into")
    brief.add_argument("--fetch", action="store_true", help="first gather the topic from the live sources")
    brief.add_argument("--since", type=day, metavar="DATE", help="also show what has changed since this day")
    brief.add_argument("--tier", metavar="NAME", help="quote only what this licence tier may see, such as public")
    brief.add_argument(
        "--max-trials", type=count, default=30, metavar="N", help="how many to show in full (default 30)"
    )

    evaluate = commands.add("eval", "score the product on gold files")
    evaluate.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a gold set, or a folder of them")
    evaluate.add_argument("--task", action="append", default=[], metavar="TASK", help="run only this task")
    evaluate.add_argument("--out", type=Path, metavar="DIR", help="write report.md and report.json there")
