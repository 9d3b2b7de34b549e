"""How near to its permitted rate `med ingest` fetches, and in how much memory, from the tests' loopback services.

    python -m benchmarks.fetching STUDIES [RECORDS...]    # a tar of real registry records; 10,000 records by default

The rate is that of requests as they arrive, from the first to the last. Memory is the command's peak (Linux).
"""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from itertools import cycle
from pathlib import Path

from tests.records import citation
from tests.replay import Replay, variables

MED = Path(sys.executable).with_name("med")
USAGE = """
import os, sys
*_, used = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(used.ru_maxrss, used.ru_utime + used.ru_stime)
"""


def stock(live: Replay, source: str, records: int, studies: list[dict]) -> list[str]:
    """Returns the arguments that fetch them all."""
    if source == "ctgov":
        for number, study in zip(range(records), cycle(studies)):
            names = study["protocolSection"]["identificationModule"] | {"nctId": f"NCT{number:08}"}
            live.ctgov.add(study | {"protocolSection": study["protocolSection"] | {"identificationModule": names}})
    elif source == "pubmed":
        live.pubmed.add(*(citation(number + 1, "Words of an abstract. " * 400) for number in range(records)))
    else:
        live.gudid.devices = {f"{n:014}": {"gudid": {"device": {"brandName": f"{n} " * 600}}} for n in range(records)}
        return list(live.gudid.devices)
    return ["--all"]


def measure(source: str, records: int, studies: list[dict], latency: float, rate: float, **settings: int) -> str:
    live = Replay()
    arguments, service = stock(live, source, records, studies), live.services[source]
    service.latency = latency
    given = variables(all__requests_per_second=rate, **{f"all__{name}": value for name, value in settings.items()})
    with tempfile.TemporaryDirectory() as home:
        command = [MED, "--home", home, "ingest", source, *arguments]
        started = time.perf_counter()
        # Through a small parent, since a child's peak starts at its parent's.
        done = subprocess.run(
            [sys.executable, "-c", USAGE, *command], env=os.environ | live.variables | given, capture_output=True
        )
        seconds = time.perf_counter() - started
    live.close()
    assert len(set(service.gave)) == records, done.stderr
    times = sorted(request.arrived for request in service.log)
    share = (len(times) - 1) / (times[-1] - times[0]) / rate
    window, (kilobytes, cpu) = 1 if rate >= 1 else 60, map(float, done.stdout.split()[-2:])
    return (
        f"{source:<7} {records:>7,} records in {seconds:5.1f} s, {len(times):>6,} requests, {share:.3f} of "
        f"{rate * window:.0f} in {window} s, at most {service.busiest(window)}; "
        f"{kilobytes / 1024:.0f} MB, {cpu:.0f} CPU s"
    )


if __name__ == "__main__":
    with tarfile.open(sys.argv[1]) as archive:
        real = [json.load(archive.extractfile(each)) for each in archive if each.name.endswith(".json")]
    for count in map(int, sys.argv[2:] or ["10000"]):
        print(measure("ctgov", count, real, latency=0.2, rate=50 / 60), flush=True)
        print(measure("pubmed", count, real, latency=0.2, rate=3), flush=True)
        print(measure("gudid", count, real, latency=0.05, rate=100, connections=8), flush=True)
