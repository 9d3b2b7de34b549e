from argparse import Namespace

from cli.pdf_gate import report
from jobs.pdf.mineru.run import import_output
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    return report(home, import_output(home, options.path, options.doc_key), options.json)
