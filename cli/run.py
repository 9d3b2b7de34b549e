from argparse import Namespace

from cli.pdf_gate import print_next_steps
from cli.printing import counted, print_json, warn
from cli.stage import describe_stages, warn_of_stages
from jobs.ingest.tally import InputTally
from jobs.pipeline import run
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    report = run(home, options.paths, options.skip)
    if options.json:
        print_json(report)
    else:
        print(describe_stages(report))
        if report.inputs:
            _print_inputs(report.inputs)
        print_next_steps(home)
    for origin, reason in report.inputs.first_rejections if report.inputs else ():
        warn(f"rejected {origin}: {reason}")
    warn_of_stages(report)
    return 0 if report.succeeded else 1


def _print_inputs(inputs: InputTally) -> None:
    print()
    for fate, counts in (("kept", inputs.kept), ("skipped", inputs.skipped), ("rejected", inputs.rejected)):
        print(f"{counts.total():>7,} {fate}" + (f": {counted(counts)}" if counts else ""))
