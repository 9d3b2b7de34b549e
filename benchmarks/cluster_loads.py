"""`med stage publish` into OpenSearch and `med stage graph` into Neo4j, by Spark and by the direct loader.

    python -m benchmarks.cluster_loads HOME

It needs the `cluster` and `spark` extras, micromamba, Maven and Java. Each load is one cold command into a new server,
which shares the cores with it.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.whole_run import MED
from retrieval.local import LocalSnapshot
from schemas.home import Home
from tests.cluster.servers import neo4j, opensearch, spark

_HEAP = ("-Xms2g", "-Xmx2g", "-XX:+UseSerialGC")


@contextmanager
def _opensearch(loader: str) -> Iterator[dict[str, str]]:
    with opensearch.started(" ".join(_HEAP)) as server:
        yield server.env | {"MEDKG__SNAPSHOT__LOADER": loader}


@contextmanager
def _neo4j(loader: str) -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder, neo4j.started(Path(folder), _HEAP, "1g") as server:
        yield server.env | {"MEDKG__GRAPH__LOADER": loader}


def main(home: Path) -> None:
    snapshot = LocalSnapshot(Home(home).snapshot_folder)
    documents = snapshot.count("documents")
    print(f"{documents:,} documents, {snapshot.manifest.chunks:,} chunks, {snapshot.manifest.vectors:,} vectors")
    env = os.environ | {"MEDKG__SPARK__JARS_FOLDER": str(spark.install()), "SPARK_LOCAL_IP": "127.0.0.1"}
    for stage, server in (("publish", _opensearch), ("graph", _neo4j)):
        for loader in ("spark", "direct"):
            with server(loader) as address:
                started = time.perf_counter()
                subprocess.run(
                    [MED, "--home", home, "stage", stage], env=env | address, check=True, capture_output=True
                )
                seconds = time.perf_counter() - started
            print(f"med stage {stage + ', ' + loader:<18}{seconds:>7.1f} s {documents / seconds:>6.1f} a second")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
