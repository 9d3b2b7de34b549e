from argparse import SUPPRESS, ArgumentParser
from pathlib import Path

from cli.arguments.commands import COMMON, Commands, add_skip
from cli.arguments.values import count, moment
from schemas.stages import STAGE_NAMES


def declare(commands: Commands) -> None:
    rejected = commands.add("rejected", "list, explain or retry dead letters; exit 1 if there are any")
    _declare_choice(rejected)
    _declare_list(rejected)
    rejected.set_defaults(since=None, stage=[], ids=[], open=False, limit=50)
    actions = rejected.add_subparsers(dest="action", metavar="ACTION")

    def add(name: str, summary: str) -> ArgumentParser:
        # Options may stand before the action too, so it may set no default over them.
        added = actions.add_parser(name, help=summary, description=summary, parents=[COMMON])
        added.add_argument("--json", action="store_true", default=SUPPRESS, help="print the result as JSON")
        return added

    listing = add("list", "the same as no action")
    _declare_choice(listing)
    _declare_list(listing)

    explain = add("explain", "say what failed, what is missing for it, and what to do")
    explain.add_argument("id", metavar="ID", help="as the list shows it")
    explain.add_argument("--save", type=Path, metavar="FILE", help="write the input's bytes to this new file")

    retry = add("retry", "try these letters, or all open ones, again")
    retry.add_argument("ids", nargs="*", metavar="ID", help="with none, all that are open")
    _declare_choice(retry)
    retry.add_argument("--queue-only", action="store_true", help="leave the stages to the next run")
    add_skip(retry)

    add("dismiss", "close letters that will not be mended").add_argument(
        "ids", nargs="+", metavar="ID", help="as the list shows them"
    )


def _declare_choice(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--since", type=moment, default=SUPPRESS, metavar="TIME", help="as 2026-01-31T02:00; in UTC unless it says"
    )
    stages = ("ingest", "pdf_read", "postpdf", *STAGE_NAMES)
    parser.add_argument(
        "--stage", action="append", default=SUPPRESS, choices=stages, metavar="STAGE", help="where it failed"
    )


def _declare_list(parser: ArgumentParser) -> None:
    parser.add_argument("--open", action="store_true", default=SUPPRESS, help="leave out the mended and dismissed")
    parser.add_argument("--limit", type=count, default=SUPPRESS, metavar="N", help="how many to show (default 50)")
