"""One load: plan, write the documents here or on Spark, settle what they share, and only then set the watermark."""

import re
import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING

from jobs.graph import Effort
from jobs.graph.connection import Graph, cypher, open_graph
from jobs.graph.indexes import create_keys, create_search_indexes, missing_indexes
from jobs.graph.plan import Planned, changed_documents, graph_watermark, packed
from jobs.graph.shared import settle_shared
from jobs.graph.subgraph import Properties
from jobs.graph.writing import load_task
from jobs.progress import progress
from jobs.publish.changes import latest_encoder
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from schemas.errors import MedkgError
from schemas.home import Home

if TYPE_CHECKING:
    from pyspark import SparkContext

_TASKS_AT_ONCE = 128  # the driver holds only these tasks' ids
Tasks = Iterator[list[Planned]]


def load(home: Home, effort: Effort) -> dict[str, int]:
    lake, settings = Lakehouse(home.lakehouse_uri), home.settings.graph
    with open_graph(settings) as graph:
        if not lake.exists:
            return {}
        views = Views(lake, home.settings.licences.held, frugal=True)
        before, watermark, encoder = read_projection(graph, home), graph_watermark(views), latest_encoder(views)
        is_current = effort == "changes" and before.get("watermark") == watermark
        if is_current and not missing_indexes(graph, encoder is not None):
            return {}
        create_keys(graph)
        if before.get("encoder") != encoder:
            graph.rows(cypher("drop_vector_index"))
        run = secrets.token_hex(8)
        leases = [f"{run}/{number}" for number in range(_TASKS_AT_ONCE)]
        graph.rows(cypher("begin_load"), lakehouse=home.lakehouse_uri, encoder=encoder, leases=leases)
        if effort == "rebuild":
            _clear(graph, leases[0])
        tasks = packed(changed_documents(views, graph.pages(cypher("documents"))), settings.task_rows)
        counts = Counter(documents=0, deleted=0)
        with progress("graph", unit="documents") as bar:
            for done in (_on_spark if settings.loader == "spark" else _directly)(home, tasks, leases):
                counts.update(done)
                bar.update(done["documents"] + done["deleted"])
        counts.update(settle_shared(graph, views, leases[0]))
        create_search_indexes(graph, encoder is not None)
        graph.rows(cypher("end_load"), leases[0], watermark=watermark, leases=leases)
    return dict(counts)


def read_projection(graph: Graph, home: Home) -> Properties:
    """A load deletes whatever its home lacks, so it must not be let loose on a database that holds something else."""
    (found,) = graph.rows(cypher("projection"))
    projection: Properties = found["projection"] or {}
    where = f"the database {home.settings.graph.database} at {home.settings.graph.uri}"
    if found["filled"] and not projection:
        raise MedkgError(f"{where} holds nodes that medkg did not load; name an empty one with graph.database")
    if projection.get("lakehouse", home.lakehouse_uri) != home.lakehouse_uri:
        raise MedkgError(
            f"{where} is the graph of {projection['lakehouse']}, not of {home.lakehouse_uri}; "
            "to hand it over, run `MATCH (p:Projection) REMOVE p.lakehouse, p.watermark` on it"
        )
    return projection


def _clear(graph: Graph, lease: str) -> None:
    """The fingerprints go first, so that after a kill the next load takes no half-deleted part for whole."""
    for statement in ("forget_fingerprints", "delete_owned", "delete_nodes"):
        while graph.rows(cypher(statement), lease)[0]["done"]:
            pass


def _directly(home: Home, tasks: Tasks, leases: Sequence[str]) -> Iterator[Counter[str]]:
    return (load_task(home, leases[0], task) for task in tasks)


def _on_spark(home: Home, tasks: Tasks, leases: Sequence[str]) -> Iterator[Counter[str]]:
    from lakehouse.spark import spark_session

    if (first := next(tasks, None)) is None:
        return
    tasks = chain([first], tasks)
    with spark_session(home) as spark:
        while wave := list(zip(leases, islice(tasks, len(leases)), strict=False)):
            yield from _run_wave(spark.sparkContext, home, wave)


def _run_wave(context: "SparkContext", home: Home, wave: list[tuple[str, list[Planned]]]) -> list[Counter[str]]:
    from py4j.protocol import Py4JJavaError
    from pyspark.errors import PySparkException

    try:
        return list(context.parallelize(wave, len(wave)).map(lambda task: load_task(home, *task)).collect())
    except (PySparkException, Py4JJavaError) as error:
        if told := re.search(r"^schemas\.errors\.\w+: (.*)", str(error), re.MULTILINE):
            raise MedkgError(told[1]) from error
        raise
