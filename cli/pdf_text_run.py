from argparse import Namespace

from cli.pdf_gate import choice_of, report
from jobs.pdf.text_run import run_text_layer
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    return report(home, run_text_layer(home, choice_of(options)), options.json)
