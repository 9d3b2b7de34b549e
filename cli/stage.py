from argparse import Namespace

from cli.printing import print_json
from jobs.pipeline import StageReport, run_stage
from lakehouse.batches import Shard
from lakehouse.sql import explained
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    with explained():
        report = run_stage(home, options.name, Shard(*options.shard), options.rebuild)
    if options.json:
        print_json(report)
    else:
        print(describe(report))
    return 0


def describe(report: StageReport) -> str:
    counts = ", ".join(f"{count:,} {what}" for what, count in report.counts.items())
    return f"{report.stage:<8} {counts} in {report.seconds:.1f} s" if counts else f"{report.stage}: nothing to do"
