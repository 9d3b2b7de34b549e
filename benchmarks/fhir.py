"""Times the FHIR index, the export and the API, and fhir.resources writing the same Evidence.

python -m benchmarks.fhir HOME
"""

import json
import statistics
import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import structlog
from fhir.resources.evidence import Evidence
from litestar.testing import TestClient

from api.app import create_app
from fhir_export.files import write_export
from fhir_export.indexing import document_entries
from fhir_export.resources import ndjson
from retrieval.access import owner_access
from retrieval.opening import open_snapshot
from schemas.home import Home

REPEATS = 15
SEARCHES = (
    "Evidence?study=NCT03057951",
    "Evidence?drug=SGLT2 inhibitors&condition=heart failure&statistic-type=HR",
    "Evidence",
    "Evidence?_count=1000",
    "Evidence?_summary=count",
    "Evidence?outcome=hospitalization",
    "Evidence?_sort=-_lastUpdated",
    "Evidence?drug=empagliflozin&_include=Evidence:variable&_revinclude=Provenance:target",
    "ResearchStudy/NCT03057951/$evidence",
)


def cpu_seconds(work):
    started = time.process_time()
    result = work()
    return time.process_time() - started, result


def main(home: Home) -> None:
    snapshot, access = open_snapshot(home), owner_access(())
    documents = [document["doc_id"] for document in snapshot.scan("documents")]
    seconds, entries = cpu_seconds(lambda: sum(1 for doc_id in documents for _ in document_entries(snapshot, doc_id)))
    print(f"index    {entries:,} entries of {len(documents):,} documents in {seconds:.1f} CPU s")
    with TemporaryDirectory() as folder:
        seconds, files = cpu_seconds(lambda: write_export(snapshot, access, Path(folder)))
        size = sum(file.stat().st_size for file in files) / 1e6
    print(f"export   {sum(files.values()):,} resources, {size:.0f} MB, in {seconds:.1f} CPU s")
    seconds, lines = cpu_seconds(lambda: list(ndjson(snapshot, access, "Evidence")))
    print(f"Evidence {len(lines) / seconds:,.0f} a CPU second, from the snapshot's rows to JSON")
    built = [json.loads(line) for line in islice(lines, 0, None, 10)]
    seconds, _ = cpu_seconds(lambda: [Evidence.model_validate(each).model_dump_json() for each in built])
    print(f"         {len(built) / seconds:,.0f} through fhir.resources, from finished dictionaries to JSON")

    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    with TestClient(create_app(home), base_url="http://127.0.0.1") as client:
        for path in (f"Evidence/{built[0]['id']}", *SEARCHES):
            runs = [cpu_seconds(lambda path=path: client.get(f"/fhir/{path}")) for _ in range(REPEATS)]
            reply = runs[0][1].raise_for_status().json()
            median = statistics.median(seconds for seconds, _ in runs) * 1000
            print(f"{median:6.1f} CPU ms  {len(reply.get('entry', ())):5} of {reply.get('total', '-'):>5}  {path}")


if __name__ == "__main__":
    main(Home(Path(sys.argv[1]).resolve()))
