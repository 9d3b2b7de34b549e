import sys
from argparse import Namespace

from cli.pdf_gate import print_next_steps
from cli.printing import counted, print_json, printable
from cli.stage import describe
from jobs.ingest.tally import InputTally
from jobs.pipeline import run
from lakehouse.sql import explained
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    with explained():
        report = run(home, options.paths, options.skip)
    if options.json:
        print_json(report)
    else:
        busy = [describe(stage) for stage in report.stages if stage.counts]
        print("\n".join(busy) or "No stage had work to do.")
        if report.inputs:
            _print_inputs(report.inputs)
        print_next_steps(home)
    sys.stdout.flush()
    for origin, reason in report.inputs.first_rejections if report.inputs else ():
        print(printable(f"med: rejected {origin}: {reason}"), file=sys.stderr)
    for error in report.errors:
        print(f"med: {error}", file=sys.stderr)
    if not report.succeeded and not report.errors:
        print("med: `med rejected --open` lists the rejected inputs", file=sys.stderr)
    return 0 if report.succeeded else 1


def _print_inputs(inputs: InputTally) -> None:
    print()
    for fate, counts in (("kept", inputs.kept), ("skipped", inputs.skipped), ("rejected", inputs.rejected)):
        print(f"{counts.total():>7,} {fate}" + (f": {counted(counts)}" if counts else ""))
