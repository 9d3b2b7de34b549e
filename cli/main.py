"""Reads the arguments, runs one command, and turns its errors into messages and exit codes."""

import argparse
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from ontology.vocabularies import KINDS
from schemas.errors import MedkgError
from schemas.stages import STAGE_NAMES


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    # Arrow reads this on import. Its own allocator holds on to about 200 MB more in each worker.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale: JSON and quotes must come out whole
    from schemas.home import find_home

    try:
        home = find_home(getattr(options, "home", None), getattr(options, "config", None))
        code: int = import_module(f"cli.{options.command}").main(home, options)
        sys.stdout.flush()
    except MedkgError as error:
        print(f"med: {error}", file=sys.stderr)
        return error.exit_code
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        print(f"med: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("med: interrupted; run it again to resume", file=sys.stderr)
        return 130
    return code


def _parser() -> argparse.ArgumentParser:
    # These two may stand before or after the command, so neither parser may set a default over the other's value.
    common = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    common.add_argument("--home", metavar="DIR", help="the folder that holds all state (or MEDKG_HOME)")
    common.add_argument(
        "--config", metavar="FILE", help="the settings file (or MEDKG_CONFIG; else medkg.yaml in the home)"
    )
    parser = argparse.ArgumentParser("med", description="Evidence that can be checked.", parents=[common])
    commands = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")

    def command(name: str, summary: str, among: Any = commands, json: bool = True) -> argparse.ArgumentParser:
        added: argparse.ArgumentParser = among.add_parser(name, help=summary, description=summary, parents=[common])
        if json:
            added.add_argument("--json", action="store_true", help="print the result as JSON")
        return added

    run = command("run", "take in files, folders and archives, then run every stage that has work")
    run.add_argument("paths", nargs="*", type=Path, metavar="PATH")
    run.add_argument(
        "--skip", action="append", default=[], choices=STAGE_NAMES, metavar="STAGE", help=", ".join(STAGE_NAMES)
    )

    stage = command("stage", "run one stage")
    stage.add_argument("name", choices=STAGE_NAMES)
    stage.add_argument("--shard", type=_shard, default=(0, 1), metavar="I/N", help="do share I of N, counting from 0")

    search = command("search", "find passages by their words and their meaning")
    search.add_argument("query", nargs="+", metavar="QUERY")
    search.add_argument("-k", "--top-k", type=_count, default=10, metavar="N", help="how many hits (default 10)")

    sql = command("sql", "query the views with DuckDB SQL; SHOW TABLES lists them", json=False)
    sql.add_argument("query", metavar="QUERY")
    sql.add_argument("--format", choices=("table", "json", "csv", "parquet"), default="table")

    brief = command("brief", "write a briefing on the trials of a drug, condition or title", json=False)
    brief.add_argument("topic", nargs="+", metavar="TOPIC")
    brief.add_argument("--out", type=Path, required=True, metavar="DIR")
    brief.add_argument(
        "--max-trials", type=_count, default=30, metavar="N", help="how many to show in full (default 30)"
    )

    catalog = command("catalog", "load, update and look into the catalog of concepts", json=False)
    actions = catalog.add_subparsers(required=True, dest="action", metavar="ACTION")
    load = command("load", "add a vocabulary, or a newer release of one", actions)
    load.add_argument("kind", choices=KINDS, metavar="KIND", help=", ".join(KINDS))
    load.add_argument("path", type=Path, metavar="PATH")
    command("unload", "take a vocabulary out again", actions).add_argument("name", metavar="KIND_OR_PATH")
    command("update", "add the drug names and classes that the stored records state", actions)
    command("list", "show the release and what was loaded", actions)
    concepts = command("search", "find concepts by name or code", actions)
    concepts.add_argument("query", nargs="+", metavar="QUERY")
    concepts.add_argument("-k", "--top-k", type=_count, default=10, metavar="N", help="how many (default 10)")
    command("show", "show one concept", actions).add_argument("concept", nargs="+", metavar="CODE_OR_NAME")

    evaluate = command("eval", "score the product on gold files")
    evaluate.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a gold set, or a folder of them")
    evaluate.add_argument("--task", action="append", default=[], metavar="TASK", help="run only this task")
    evaluate.add_argument("--out", type=Path, metavar="DIR", help="write report.md and report.json there")

    command("status", "show what the home holds and what is pending")
    command("verify", "recheck every quote, the ledger and the snapshot")
    return parser


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]+)/([0-9]+)", text)
    if not found or int(found[1]) >= int(found[2]):
        raise argparse.ArgumentTypeError(f"{text!r} is not I/N with I from 0 to N-1, such as 0/2 or 1/2")
    return int(found[1]), int(found[2])
