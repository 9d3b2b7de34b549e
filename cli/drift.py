from argparse import Namespace

from cli.eval import give_report
from evaluation.drift import keep, report_on
from evaluation.drift.markdown import markdown_of
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    report = report_on(home, options.gold, options.against)
    give_report(report, markdown_of(report), options)
    if not options.dry_run:
        keep(home, report)
    return 1 if report.alerts else 0
