from pathlib import Path

from cli.arguments.commands import Commands
from cli.arguments.values import moment


def declare(commands: Commands) -> None:
    commands.add("status", "show what the home holds and what is pending")
    verify = commands.add("verify", "recheck every quote, the ledger, the snapshot and the graph")
    verify.add_argument(
        "--only", action="append", default=[], choices=("lakehouse", "snapshot", "graph"), help="check just this part"
    )
    commands.add("doctor", "check the settings, models, servers and disk; change nothing")

    drift = commands.add("drift", "report on quality over time; exit 1 if it has drifted")
    drift.add_argument("gold", nargs="*", type=Path, metavar="GOLD", help="gold sets to score too, as `med eval` does")
    drift.add_argument("--against", type=moment, metavar="TIME", help="compare with the last report kept by then")
    drift.add_argument(
        "--dry-run", action="store_true", help="do not keep this report for the next to be compared with"
    )
    drift.add_argument("--out", type=Path, metavar="DIR", help="write report.md and report.json there")

    evaluate = commands.add("eval", "score the product on gold files")
    evaluate.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a gold set, or a folder of them")
    evaluate.add_argument("--task", action="append", default=[], metavar="TASK", help="run only this task")
    evaluate.add_argument("--out", type=Path, metavar="DIR", help="write report.md and report.json there")
