from pathlib import Path

from cli.arguments.commands import Commands
from cli.arguments.pipeline import moment


def declare(commands: Commands) -> None:
    drift = commands.add("drift", "report on quality, beside the earlier reports; exits 1 if something has drifted")
    drift.add_argument("gold", nargs="*", type=Path, metavar="GOLD", help="gold sets to score too, as `med eval` does")
    drift.add_argument("--against", type=moment, metavar="TIME", help="compare with the last report kept by then")
    drift.add_argument(
        "--dry-run", action="store_true", help="do not keep this report for the next to be compared with"
    )
    drift.add_argument("--out", type=Path, metavar="DIR", help="write report.md and report.json there")
