import re
from argparse import ArgumentTypeError
from datetime import UTC, datetime
from pathlib import Path

from cli.arguments.commands import Commands
from schemas.stages import STAGE_NAMES


def declare(commands: Commands) -> None:
    run = commands.add("run", "take in files, folders and archives, then run every stage that has work")
    run.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="with none, only pending work is done")
    run.add_argument(
        "--skip", action="append", default=[], choices=STAGE_NAMES, metavar="STAGE", help=", ".join(STAGE_NAMES)
    )

    stage = commands.add("stage", "run one stage")
    stage.add_argument("name", choices=STAGE_NAMES)
    stage.add_argument("--shard", type=shard, default=(0, 1), metavar="I/N", help="do share I of N, counting from 0")
    stage.add_argument("--rebuild", action="store_true", help="for publish: keep nothing of the live snapshot")

    commands.add("status", "show what the home holds and what is pending")
    verify = commands.add("verify", "recheck every quote, the ledger, the snapshot and the graph")
    verify.add_argument(
        "--only", action="append", default=[], choices=("lakehouse", "snapshot", "graph"), help="check just this part"
    )


def moment(text: str) -> datetime:
    try:
        found = datetime.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a time such as 2026-01-31T02:00") from None
    return found if found.tzinfo else found.replace(tzinfo=UTC)


def shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]+)/([0-9]+)", text)
    if not found or int(found[1]) >= int(found[2]):
        raise ArgumentTypeError(f"{text!r} is not I/N with I from 0 to N-1, such as 0/2 or 1/2")
    return int(found[1]), int(found[2])
