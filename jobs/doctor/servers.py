"""The servers that the settings name, each asked something that only reads."""

import os
import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from msgspec import structs

from jobs.doctor.findings import Finding, ok, problem, warning
from lakehouse.jars import installed_jars
from schemas.bucket import Bucket
from schemas.extras import how_to_install
from schemas.home import Home

_SECONDS = 10


def bucket(home: Home) -> Iterator[Finding]:
    store = Bucket(home.location)
    store.names("lakehouse")
    yield ok("S3", f"{store.endpoint} lets these keys list {store.address}; writing was not tried")


def opensearch(home: Home) -> Iterator[Finding]:
    settings = home.settings.snapshot
    if settings.backend != "opensearch":
        return
    from retrieval.opensearch.server import connect

    # Of our own indexes, which is all that a reader's role may see.
    shards = connect(settings).request("GET", f"{settings.prefix}-*/_count", seconds=_SECONDS)["_shards"]
    yield ok("OpenSearch", f"{settings.url} answers, with {shards['total']} shards under {settings.prefix}-*")


def neo4j(home: Home) -> Iterator[Finding]:
    settings = home.settings.graph
    if settings.uri:
        from jobs.graph.connection import open_graph

        with open_graph(structs.replace(settings, retry_seconds=0)) as graph:
            (row,) = graph.rows("MATCH (node) RETURN count(node) AS nodes")
        said = f"{settings.uri} has {row['nodes']:,} nodes in the database {settings.database}"
        yield ok("Neo4j", said) if row["nodes"] else warning("Neo4j", said, "`med stage graph` loads it")


def spark(home: Home) -> Iterator[Finding]:
    snapshot, graph = home.settings.snapshot, home.settings.graph
    if not ((snapshot.backend, snapshot.loader) == ("opensearch", "spark") or (graph.uri and graph.loader == "spark")):
        return
    java = str(Path(os.environ["JAVA_HOME"], "bin", "java")) if os.environ.get("JAVA_HOME") else "java"
    if not find_spec("pyspark"):
        yield problem("Spark", "pyspark is not installed", how_to_install("spark"))
    elif not shutil.which(java):
        yield problem("Spark", f"there is no {java}", "install Java 17, and set JAVA_HOME to it")
    else:
        yield ok("Spark", f"pyspark, Java and {len(installed_jars(home.settings.spark))} jars are installed")
