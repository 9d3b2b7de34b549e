from argparse import Namespace

from cli.pdf_gate import choice_of, report
from jobs.pdf.mineru.run import run_mineru
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    return report(home, run_mineru(home, choice_of(options)), options.json)
