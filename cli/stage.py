from argparse import Namespace

from cli.printing import print_json, warn
from jobs.pipeline import RunReport, StageReport, run_stage
from lakehouse.batches import Shard
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    report = run_stage(home, options.name, Shard(*options.shard), options.rebuild)
    if options.json:
        print_json(report)
    else:
        print(describe(report))
    return 0


def describe(report: StageReport) -> str:
    counts = ", ".join(f"{count:,} {what}" for what, count in report.counts.items())
    return f"{report.stage:<8} {counts} in {report.seconds:.1f} s" if counts else f"{report.stage}: nothing to do"


def describe_stages(run: RunReport) -> str:
    return "\n".join(describe(stage) for stage in run.stages if stage.counts) or "No stage had work to do."


def warn_of_stages(run: RunReport) -> None:
    for error in run.errors:
        warn(error)
    if not run.succeeded and not run.errors:
        warn("`med rejected --open` lists the rejected inputs")
