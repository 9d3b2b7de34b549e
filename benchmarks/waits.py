"""How long a user waits on one home: for each command from a cold start, and for each route of the service.

python -m benchmarks.waits HOME
"""

import logging
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

import structlog
from litestar.testing import TestClient

from api.app import create_app
from api.operations.table import OPERATIONS
from benchmarks.whole_run import MED, NO_EMBEDDING
from retrieval.opening import open_snapshot
from retrieval.snapshot import Snapshot
from schemas.home import Home

_DRAWS = 5
_ENOUGH_SECONDS = 1.5  # a command is repeated, up to `_DRAWS` times, until it has taken this long


def subjects(snapshot: Snapshot) -> list[dict[str, str]]:
    """Trials with results and their drugs, drawn at random, by the names of the requests' fields."""
    studies = {row["study_id"] for row in snapshot.scan("studies", has_results=True)}
    tested = [row for row in snapshot.scan("study_interventions", role="tested") if row["study_id"] in studies]
    tested = [row for row in tested if row["concept_id"]] or tested
    drawn = []
    for row in random.Random(0).choices(tested, k=_DRAWS):
        concept = snapshot.catalog.get(row["concept_id"] or "")
        name = concept.label if concept else row["name"]
        drawn.append(
            {"topic": name, "q": f"What are the side effects of {name}?", "text": snapshot.text(row["doc_id"], 0, 1000)}
            | {key: row[key] for key in ("doc_id", "study_id", "concept_id") if row[key]}
        )
    return drawn


def command_seconds(home: Path, *arguments: str | Path) -> float:
    started = time.perf_counter()
    subprocess.run([MED, "--home", home, *arguments], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return time.perf_counter() - started


def print_commands(home: Path, slow: bool = True) -> dict[str, float]:
    """Gives each one's median. The `slow` ones read the whole home."""
    drawn, medians = subjects(open_snapshot(Home(home))), {}
    with tempfile.TemporaryDirectory() as out:
        commands = {
            "--help": ["--help"],
            "sql": ["sql", "SELECT count(*) FROM effects WHERE measure = 'HR'"],
            "search": ["search", "{q}"],
            "ask": ["ask", "{q}"],
            "brief": ["brief", "{topic}", "--out", out + "/{study_id}"],
            "status": ["status"],
            "runs": ["runs"],
            "catalog search": ["catalog", "search", "{topic}"],
            "run, with nothing to do": ["run", *NO_EMBEDDING],
        }
        if slow:
            commands |= {"fhir export": ["fhir", "export", "--out", out + "/fhir-{study_id}"]}
        for name, arguments in commands.items():
            times = []
            for subject in drawn:
                times.append(command_seconds(home, *(each.format(**subject) for each in arguments)))
                if sum(times) > _ENOUGH_SECONDS:
                    break
            medians[name] = statistics.median(times)
            print(f"  med {name:<44}{medians[name]:>8.2f} s   median of {len(times)}", flush=True)
    return medians


def print_routes(home: Path) -> None:
    """Each route's example, about other trials and drugs. The client is in the same process, so no network is timed."""
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    routes = [(each.method, each.path, each.example) for each in OPERATIONS.values()] + [
        ("GET", "/fhir/Evidence?study={study_id}", {}),
        ("GET", "/fhir/ResearchStudy/{study_id}/$evidence", {}),
        ("GET", "/search", {"q": ""}),
        ("GET", "/studies/{study_id}", {}),
    ]
    with TestClient(create_app(Home(home)), base_url="http://127.0.0.1") as client:
        logging.disable()
        drawn = subjects(client.app.state.live.snapshot)
        for method, path, example in routes:
            times, failures = [], []
            for subject in drawn:
                fields = {key: subject.get(key, value) for key, value in example.items() if f"{{{key}}}" not in path}
                address = path.format(**{key: quote(str(value), ":") for key, value in {**example, **subject}.items()})
                given = {"params" if method == "GET" else "json": fields or None}
                started = time.perf_counter()
                reply = client.request(method, address, **given)
                times.append(1000 * (time.perf_counter() - started))
                failures += [reply.status_code] * (reply.status_code != 200)
            note = f"   answered {failures}" if failures else ""
            print(
                f"  {f'{method} {path}':<48}{statistics.median(times):>8.1f} ms, most {max(times):.0f}{note}",
                flush=True,
            )


if __name__ == "__main__":
    print_commands(Path(sys.argv[1]).resolve())
    print_routes(Path(sys.argv[1]).resolve())
