"""A Spark session that can read the home's Delta tables, and the views in it."""

import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from lakehouse.definitions import LISTS_VIEWS, names_in, view_definitions
from lakehouse.jars import installed_jars
from lakehouse.spark_sql import SparkDefinitions
from lakehouse.store import Lakehouse
from schemas.bucket import Bucket
from schemas.errors import MedkgError, UsageError
from schemas.extras import how_to_install
from schemas.home import Home

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

_DESCRIBES = re.compile(r"\s*(show|desc|describe|explain)\b", re.IGNORECASE)
_SHARED_BY_VIEWS = ("live_attempts",)  # each of them would sort the whole ledger three times over
_PROPERTIES = {
    "spark.app.name": "medkg",
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.session.timeZone": "UTC",
    "spark.log.level": "ERROR",
    "spark.ui.enabled": "false",  # it has no authentication
    "spark.ui.showConsoleProgress": "false",
}
# Spark's defaults are for many machines: on one, they listen to the network and run hundreds of empty tasks.
_ON_ONE_MACHINE = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "2g",
    "spark.sql.shuffle.partitions": str(2 * (os.cpu_count() or 1)),
    "spark.databricks.delta.snapshotPartitions": "1",
}


def spark_properties(home: Home) -> dict[str, str]:
    """No key is among them: each JVM finds and renews its own, by the AWS SDK's usual chain."""
    properties = dict(_PROPERTIES)
    if home.address:
        bucket = Bucket(home.address)
        s3a = {
            "endpoint": bucket.client.meta.endpoint_url,
            "endpoint.region": bucket.client.meta.region_name,
            "path.style.access": "true",
            "aws.credentials.provider": "software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider",
            "input.stream.type": "classic",
        }
        properties |= {f"spark.hadoop.fs.s3a.bucket.{bucket.name}.{name}": value for name, value in s3a.items()}
    return properties


@contextmanager
def spark_session(home: Home) -> Iterator["SparkSession"]:
    """Executors must have the same environment at the same path, as pods of one image do."""
    try:
        from py4j.protocol import Py4JJavaError
        from pyspark.errors import PySparkException, PySparkRuntimeError
        from pyspark.logger import PySparkLogger
        from pyspark.sql import SparkSession
    except ModuleNotFoundError as error:
        raise UsageError(f"this needs Spark; {how_to_install('spark')}") from error

    for name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
        PySparkLogger.getLogger(name).disabled = True  # each would print an error again, with the JVM's stack
    settings = home.settings.spark
    jars = os.pathsep.join(map(str, installed_jars(settings)))
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    if home.address:
        # Java knows the region by no other variable, and without one it ignores the endpoint given for STS.
        os.environ.setdefault("AWS_REGION", Bucket(home.address).client.meta.region_name)
    with tempfile.TemporaryDirectory(prefix="medkg-spark-") as scratch:
        properties: dict[str, Any] = {
            "spark.master": settings.master,
            "spark.sql.warehouse.dir": scratch,
            **spark_properties(home),
            **(_ON_ONE_MACHINE if settings.master.startswith("local") else {}),
            **settings.conf,
        }
        for name in ("spark.driver.extraClassPath", "spark.executor.extraClassPath"):
            properties[name] = os.pathsep.join(filter(None, [jars, properties.get(name)]))
        try:
            spark = SparkSession.builder.config(map=properties).getOrCreate()
        except (PySparkRuntimeError, Py4JJavaError) as error:
            raise MedkgError(
                f"Spark did not start: {_cause(error)}; it needs Java 17 or later, and valid spark settings"
            ) from error
        try:
            yield spark
        except (PySparkException, Py4JJavaError) as error:
            raise MedkgError(f"Spark: {_cause(error)}") from error
        finally:
            spark.stop()


class SparkViews:
    """The views over one consistent state of the lakehouse, each defined when a query first names it.

    To see the very state that a DuckDB `Views` sees, give both the same `lake.frozen()`.
    """

    def __init__(self, spark: "SparkSession", lake: Lakehouse, licences: Sequence[str] = ()) -> None:
        self.spark = spark
        self._definitions = SparkDefinitions(lake, licences)
        # The ledger is opened first: whatever it names was written before it, and so is in the tables opened later.
        self.define(["stored_ledger"])

    def query(self, sql: str, parameters: dict[str, Any] | list[Any] | None = None) -> "DataFrame":
        self.define(names_in(sql))
        return self.spark.sql(sql, parameters)

    def user_query(self, sql: str) -> "DataFrame":
        from pyspark.errors import ParseException

        if not _DESCRIBES.match(sql):
            parser = self.spark._jsparkSession.sessionState().sqlParser()
            parser.parsePlan(sql)  # for Spark's own words on a mistake
            try:
                parser.parseQuery(sql.rstrip().rstrip(";"))
            except ParseException as error:
                raise UsageError("the views are read-only, and take SELECT, SHOW or DESCRIBE") from error
        if LISTS_VIEWS.search(sql):
            self.define(view_definitions())
        return self.query(sql)

    def define(self, names: Iterable[str]) -> None:
        for name, select in self._definitions.needed_for(names):
            # From a frame, which is analysed once; a view made in SQL is analysed again at each mention.
            frame = self.spark.sql(select)
            (frame.cache() if name in _SHARED_BY_VIEWS else frame).createOrReplaceTempView(name)


def _cause(error: Exception) -> str:
    """Without the query plan and the JVM's stack."""
    message = re.sub(r"^An error occurred while calling .*\n: ", "", str(error))
    return re.split(r";?\n(?:\s+at |JVM stacktrace|'?[A-Z]\w+ [\['])", message)[0].strip()
