"""The rate of `med stage graph`, beside a MERGE for each row.

    python -m benchmarks.graph_load HOME

Starts a Neo4j of its own, as the cluster's tests do, and loads the whole home. Then, on the warm server, it writes
one sample of the documents three ways, each into an empty graph that has only its constraints. The rivals get the
same mapped rows and the same keys. CPU is that of this process and the server together (Linux only).
"""

import argparse
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from jobs.graph import load_graph
from jobs.graph.connection import cypher, open_graph
from jobs.graph.indexes import TEXT_INDEXES, VECTOR_INDEX
from jobs.graph.mapping import subgraphs
from jobs.graph.plan import changed_documents, packed
from jobs.graph.subgraph import Subgraph
from jobs.graph.writing import floats, write_subgraphs
from jobs.verify import verify
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from schemas.graph import GraphSettings
from schemas.home import Home, find_home
from tests.cluster.servers.neo4j import Neo4j, started

_SAMPLE_ROWS = 8000
_LARGEST_SAMPLED = 1000


def cpu_seconds(server: Neo4j) -> float:
    fields = Path(f"/proc/{server.server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return time.process_time() + (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def size(server: Neo4j) -> int:
    counts = ("MATCH (n) RETURN count(n) AS n", "MATCH ()-[r]->() RETURN count(r) AS n")
    return sum(server.query(count)[0]["n"] for count in counts)


@contextmanager
def timed(name: str, server: Neo4j) -> Iterator[None]:
    wall, cpu = time.perf_counter(), cpu_seconds(server)
    yield
    wall, cpu, rows = time.perf_counter() - wall, cpu_seconds(server) - cpu, size(server)
    print(
        f"{name:<40} {rows:>9,} rows {wall:7.1f} s {cpu:7.1f} CPU-s {rows / wall:8,.0f}/s {rows / cpu:8,.0f}/CPU-s",
        flush=True,
    )


def merge_each(runner: Any, part: Subgraph) -> None:
    for node, row in (part.shared | part.described | part.owned).items():
        vector = {"embedding": floats(part.vectors[node])} if node in part.vectors else {}
        runner.run(f"MERGE (n:{node.label} {{id: $id}}) SET n += $row", id=node.id, row=row | vector).consume()
    for start, kind, end, row in part.edges:
        key = " {fact_id: $row.fact_id}" if "fact_id" in row else ""
        ends = f"MATCH (a:{start.label} {{id: $start}}), (b:{end.label} {{id: $end}})"
        runner.run(
            f"{ends} MERGE (a)-[r:{kind}{key}]->(b) SET r += $row", start=start.id, end=end.id, row=row
        ).consume()


def compare(home: Home, server: Neo4j, parts: Sequence[Subgraph]) -> None:
    def in_bulk() -> None:
        with open_graph(home.settings.graph) as graph:
            graph.rows(cypher("begin_load"), lakehouse="", encoder=None, leases=["lease"])
            write_subgraphs(graph, "lease", parts)

    def by_document() -> None:
        with server.driver() as driver, driver.session() as session:
            for part in parts:
                session.execute_write(merge_each, part)

    def by_row() -> None:
        with server.driver() as driver, driver.session() as session:
            for part in parts:
                merge_each(session, part)

    for name in (*TEXT_INDEXES, VECTOR_INDEX):
        server.query(f"DROP INDEX {name} IF EXISTS")
    for name, write in (
        ("MERGE, warming up", by_document),
        ("MERGE, a transaction for each document", by_document),
        ("MERGE, a transaction for each row", by_row),
        ("medkg, warming up", in_bulk),
        ("medkg", in_bulk),
    ):
        server.clear()
        with timed(name, server):
            write()


def sample(home: Home) -> list[Subgraph]:
    lake = Lakehouse(home.lakehouse_uri)
    small = (each for each in changed_documents(Views(lake), ()) if each.rows <= _LARGEST_SAMPLED)
    return list(subgraphs(lake, next(packed(sorted(small, key=lambda each: each.version_id), _SAMPLE_ROWS))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home")
    home = find_home(parser.parse_args().home)
    with tempfile.TemporaryDirectory() as folder, started(Path(folder), ("-Xmx2g", "-XX:+UseSerialGC"), "1g") as server:
        home = replace(home, settings=replace(home.settings, graph=GraphSettings(server.uri, password=server.password)))
        with timed("the whole stage, from a cold server", server):
            print(load_graph(home))
        print(server.query("MATCH (c:Chunk) RETURN count(c) AS chunks, count(c.embedding) AS vectors"))
        server.server.stop()  # which writes the store out
        stored = sum(file.stat().st_size for file in Path(folder, "data/databases/neo4j").rglob("*") if file.is_file())
        print(f"{stored / 1e6:,.0f} MB on disk", flush=True)
        server.server.start()
        with timed("verify", server):
            print(verify(home, ["graph"]))
        compare(home, server, sample(home))


if __name__ == "__main__":
    main()
