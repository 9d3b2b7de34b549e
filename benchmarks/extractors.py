"""Each extractor's speed, in sentences and table rows per CPU-second.

    python benchmarks/extractors.py FOLDER    # records of any format

Every extractor is given every document that is not a registry's, device's or report's data, and picks its own sections;
doses and eligibility also get the registry's. Splitting sentences is timed apart.
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from extraction.arm_values import adverse_events, arm_results
from extraction.doses import doses
from extraction.effects import effects
from extraction.eligibility import eligibility
from extraction.pico import pico
from extraction.recommendations import recommendations
from jobs.catalog import open_catalog
from jobs.ingest.files import read_paths
from jobs.ingest.inputs import Record
from jobs.parse.reading import read_record
from schemas.errors import BadInputError
from schemas.home import Home
from schemas.settings import Limits


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as empty:
        catalog = open_catalog(Home(Path(empty)))
    extractors = {
        "sentences": lambda reading: [
            s for block in reading.blocks if block.block_type != "table" for s in reading.sentences(block)
        ],
        "doses": doses,
        "eligibility": lambda reading: [row for rows in eligibility(reading) for row in rows],
        "effects": effects,
        "arm results": arm_results,
        "adverse events": lambda reading: adverse_events(reading, catalog),
        "PICO": pico,
        "recommendations": recommendations,
    }
    seconds, lines, rows = Counter(), Counter(), Counter()
    for found in read_paths([folder], Limits(), Path()):
        if not isinstance(found, Record) or found.format in ("gudid", "faers"):
            continue
        try:
            reading = read_record(found.format, found.origin, found.content, catalog)
        except BadInputError:
            continue
        size = sum(block.text.count("\n") + 1 for block in reading.blocks if block.block_type == "table")
        for name, extract in list(extractors.items())[: 3 if found.format == "ctgov" else None]:
            started = time.process_time()
            made = len(list(extract(reading)))
            seconds[name] += time.process_time() - started
            size += made if name == "sentences" else 0
            lines[name] += size
            rows[name] += made
    for name in extractors:
        print(f"{name:<16}{lines[name] / seconds[name]:>12,.0f} a CPU-second {seconds[name]:>6.1f} s {rows[name]:>9,}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
