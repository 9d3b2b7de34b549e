"""Search under open-loop load: latency at each rate, where it saturates, and a run while a snapshot is published.

    python -m benchmarks.load HOME [--rates 50 100 150 200 250] [--seconds 20] [--workers 1 2] [--publishing]

It starts `med serve` with an API key: on HOME, or on a copy for `--publishing`. Requests arrive at random (Poisson)
times whether or not earlier ones are answered, and each is timed from when it was due. Queries are runs of 3 to 10
words from the home's titles and passages, and none is sent twice. The client shares the machine. CPU time is read from
/proc (Linux).
"""

import asyncio
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice, repeat
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import aiohttp
import msgspec
import uvloop

from api.access.keys import issue_key
from retrieval.local import LocalSnapshot
from retrieval.snapshot import Snapshot
from schemas.home import find_home
from schemas.service import ServiceSettings

MED = Path(sys.executable).with_name("med")
KEY, STORED_KEY = issue_key(ServiceSettings(), "load", "public")
WORD = re.compile(r"[A-Za-z][\w-]+")
NEW_DOCUMENTS = 200
GOAL_SECONDS = 0.45  # at p95
HEADER = "run            sent/s  served/s  p50 ms  p95 ms  p99 ms  refused  their p95 ms  errors  CPU ms  client's"


class Outcome(NamedTuple):
    status: int  # 0 for no reply
    seconds: float


class Run(NamedTuple):
    rate: float
    served_rate: float
    served: list[float]  # the seconds of each, ascending
    refused: list[float]
    errors: int
    cpu_ms: float  # for each that was served
    client_cpu_ms: float

    def row(self, name: str) -> str:
        times = "".join(f"{percentile(self.served, rank):>8}" for rank in (50, 95, 99))
        return (
            f"{name:<14}{self.rate:>7.1f} {self.served_rate:>9.1f}{times}{len(self.refused):>9,}"
            f"{percentile(self.refused, 95):>14}{self.errors:>8,}{self.cpu_ms:>8.1f}{self.client_cpu_ms:>10.1f}"
        )

    @property
    def keeps_up(self) -> bool:
        return (
            not (self.refused or self.errors)
            and sum(seconds > GOAL_SECONDS for seconds in self.served) <= len(self.served) / 20
        )


def distinct_queries(snapshot: Snapshot) -> Iterator[str]:
    chance, seen, documents = random.Random(0), set(), snapshot.rows("documents")
    while True:
        document = chance.choice(documents)
        start = chance.choice([0, chance.randrange(document["characters"] + 1)])
        words = WORD.findall(snapshot.text(document["doc_id"], start, start + 300))[bool(start) :]
        query = " ".join(words[: chance.randint(3, 10)])
        if len(words) >= 3 and query.lower() not in seen:
            seen.add(query.lower())
            yield query


@contextmanager
def serving(home: Path, scratch: Path, workers: int) -> Iterator[tuple[str, int]]:
    settings = msgspec.to_builtins(find_home(str(home)).settings)
    tier = {"texts": ["non_commercial", "restricted"], "requests_per_minute": 10**7}
    settings["service"] |= {"keys": {"load": STORED_KEY}, "tiers": {"public": tier}, "audit_log": None}
    (config := scratch / "load.yaml").write_bytes(msgspec.yaml.encode(settings))
    with (log := scratch / "serve.log").open("w") as errors:
        command = [MED, "--home", home, "--config", config, "serve", "--port", "0", "--workers", str(workers)]
        with subprocess.Popen(command, stderr=errors) as server:
            try:
                while (logged := log.read_text()).count("snapshot in use") < workers:
                    if server.poll() is not None or "no usable snapshot" in logged:
                        sys.exit(logged)
                    time.sleep(0.1)
                yield re.findall(r"http://[0-9.:]+", logged)[0], server.pid
            finally:
                server.terminate()


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    children = (child for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split())
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK") + sum(cpu_seconds(int(child)) for child in children)


async def send(client: aiohttp.ClientSession, query: str, due: float) -> Outcome:
    try:
        async with client.post("/v1/search", json={"q": query}) as reply:
            await reply.read()
            return Outcome(reply.status, time.perf_counter() - due)
    except (aiohttp.ClientError, TimeoutError):
        return Outcome(0, time.perf_counter() - due)


async def run(
    client: aiohttp.ClientSession, pid: int, queries: Iterator[str], rate: float, goes_on: Callable[[float], bool]
) -> Run:
    """`goes_on` is given the seconds so far."""
    chance, sent, cpu, own_cpu = random.Random(rate), [], cpu_seconds(pid), time.process_time()
    due = started = time.perf_counter()
    while goes_on(due - started):
        await asyncio.sleep(max(0, due - time.perf_counter()))
        sent.append(asyncio.create_task(send(client, next(queries), due)))
        due += chance.expovariate(rate)
    outcomes = await asyncio.gather(*sent)
    served = sorted(outcome.seconds for outcome in outcomes if outcome.status == 200)
    refused = sorted(outcome.seconds for outcome in outcomes if outcome.status in (429, 503))
    rates = len(sent) / (due - started), len(served) / (time.perf_counter() - started)
    costs = (1000 * spent / max(len(served), 1) for spent in (cpu_seconds(pid) - cpu, time.process_time() - own_cpu))
    return Run(*rates, served, refused, len(sent) - len(served) - len(refused), *costs)


def percentile(ordered: list[float], rank: int) -> str:
    return f"{ordered[(len(ordered) * rank - 1) // 100] * 1000:,.0f}" if ordered else "-"


async def publish(client: aiohttp.ClientSession, home: Path, texts: list[str]) -> float:
    """Adds documents with `med run`, and ends once the service uses them. Gives the seconds that took."""
    started, file = time.perf_counter(), home / "new.jsonl"
    records = [{"_id": str(uuid4()), "text": text} for text in texts]
    file.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    command = ["--home", home, "run", "--skip", "embed", file]
    adding = await asyncio.create_subprocess_exec(MED, *command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    try:
        _, errors = await adding.communicate()
    except asyncio.CancelledError:
        adding.terminate()
        raise
    if adding.returncode:
        raise RuntimeError(errors.decode())
    async with asyncio.timeout(120):
        while not (await client.head(f"/v1/documents/text:{records[0]['_id']}")).ok:
            await asyncio.sleep(0.2)
    seconds = time.perf_counter() - started
    await asyncio.sleep(3)  # the new snapshot's first requests count too
    return seconds


async def measure(address: str, pid: int, home: Path, queries: Iterator[str], options: Namespace) -> list[Run]:
    headers, timeout = {"Authorization": f"Bearer {KEY}"}, aiohttp.ClientTimeout(30)
    connector = aiohttp.TCPConnector(limit=0)  # a request never waits for a connection
    async with aiohttp.ClientSession(address, connector=connector, headers=headers, timeout=timeout) as client:
        await run(client, pid, queries, 100, lambda seconds: seconds < 3)
        print(HEADER)
        runs = []
        for rate in options.rates:
            runs.append(await run(client, pid, queries, rate, lambda seconds: seconds < options.seconds))
            print(runs[-1].row("distinct"), flush=True)
        # Search then only looks in its cache, which leaves the service's own cost: key, logs, JSON and gzip.
        repeated = await run(client, pid, repeat("heart failure mortality"), 250, lambda seconds: seconds < 3)
        print(repeated.row("one query"), flush=True)
        if options.publishing:
            texts = [". ".join(islice(queries, 10)) for _ in range(NEW_DOCUMENTS)]
            publishing = asyncio.create_task(publish(client, home, texts))
            print(
                (await run(client, pid, queries, options.rates[0], lambda _: not publishing.done())).row("publishing")
            )
            print(f"{NEW_DOCUMENTS} new documents were in use {publishing.result():.1f} s after `med run` began")
        return runs


def summary(runs: list[Run]) -> str:
    busiest = max(runs, key=lambda each: each.served_rate)
    most = f"{busiest.served_rate:.0f} a second at most, at {busiest.cpu_ms:.1f} ms of CPU each"
    if best := max((each for each in runs if each.keeps_up), key=lambda each: each.rate, default=None):
        return f"{best.rate:.0f} a second at a p95 of {percentile(best.served, 95)} ms; {most}"
    return f"no rate that was tried kept p95 under {GOAL_SECONDS * 1000:.0f} ms; {most}"


def main() -> None:
    parser = ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("home", type=Path)
    parser.add_argument("--rates", type=float, nargs="+", default=[50, 100, 150, 200, 250])
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--workers", type=int, nargs="+", default=sorted({1, os.cpu_count() or 1}))
    parser.add_argument("--publishing", action="store_true", help="also while `med run` adds documents")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home, runs = options.home.resolve(), []
        if options.publishing:
            home = Path(shutil.copytree(home, Path(folder, "home")))
            # Or the run under load would also do whatever was pending.
            subprocess.run([MED, "--home", home, "run", "--skip", "embed"], stdout=subprocess.DEVNULL, check=True)
        snapshot = LocalSnapshot(home / "snapshot")
        print(f"{snapshot.manifest.chunks:,} chunks, {snapshot.manifest.vectors:,} embedded; {os.cpu_count()} cores")
        # Made beforehand, so that the client has little to do under load.
        queries = distinct_queries(snapshot)
        needed = int(sum(options.rates) * options.seconds + 500 + 4500 * options.publishing) * len(options.workers)
        queries = chain(list(islice(queries, needed)), queries)
        for workers in options.workers:
            with serving(home, Path(folder), workers) as (address, pid):
                print(f"\nmed serve --workers {workers}")
                runs += uvloop.run(measure(address, pid, home, queries, options))
    print(summary(runs))


if __name__ == "__main__":
    main()
