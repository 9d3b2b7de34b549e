from pathlib import Path

from cli.arguments.commands import Commands, add_shard, add_skip
from schemas.stages import STAGE_NAMES


def declare(commands: Commands) -> None:
    run = commands.add("run", "take in files and folders, then run each stage that has work")
    run.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="with none, only pending work is done")
    add_skip(run)

    stage = commands.add("stage", "run one stage")
    stage.add_argument("name", choices=STAGE_NAMES)
    add_shard(stage)
    stage.add_argument("--rebuild", action="store_true", help="for publish: keep nothing of the live snapshot")
