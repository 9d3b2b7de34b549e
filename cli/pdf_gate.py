"""What the commands of the PDF gate print alike."""

from argparse import Namespace

from cli.printing import print_json, printable, warn
from jobs.pdf.gate import Choice, Result, waiting
from lakehouse.batches import Shard
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from schemas.home import Home

NEXT_STEPS = {
    "pdf_downloaded": "`med pdf-text-run` reads the text layer; `med mineru-run`, on a GPU, also reads scans",
    "pdf_ir_ready": "`med postpdf-start` goes on to the facts and search",
    "failed": "`med rejected --open` says why, and --retry on either reader tries again",
}


def choice_of(options: Namespace) -> Choice:
    return Choice(options.doc_key, Shard(*options.shard), options.retry, options.again)


def next_steps(home: Home) -> list[str]:
    counts = waiting(Views(Lakehouse(home.lakehouse_uri)))
    return [
        f"{count:,} PDF{'s' * (count > 1)} {'' if status == 'failed' else 'at '}{status}: {step}."
        for status, step in NEXT_STEPS.items()
        if (count := counts[status])
    ]


def print_next_steps(home: Home) -> None:
    for line in next_steps(home):
        print(line)


def report(home: Home, results: list[Result], as_json: bool) -> int:
    if as_json:
        print_json({"pdfs": results})
    else:
        read = [f"{each.doc_key}: {each.pages:,} page{'s' * (each.pages != 1)} read" for each in results if each.pages]
        print(
            "\n".join(map(printable, [*(read if results else ["No PDF was waiting to be read."]), *next_steps(home)]))
        )
    for each in results:
        for line in [f"failed: {each.reason}"] if each.reason else each.warnings:
            warn(f"{each.doc_key}: {line}")
    return int(any(each.reason for each in results))
