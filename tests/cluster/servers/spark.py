"""Spark runs inside `med`, and needs only its jars."""

import json
from types import SimpleNamespace

import pytest

from lakehouse.jars import install_jars
from schemas.spark import SparkSettings
from tests.cluster.servers.processes import SERVERS

# A test's JVM is too short-lived to gain from compiling, be it Java's or Spark's own.
PROPERTIES = {
    "spark.driver.memory": "1g",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m -XX:+UseSerialGC",
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.codegen.wholeStage": "false",
}


def install():
    folder = SERVERS / "spark-jars"
    install_jars(SparkSettings(jars_folder=str(folder)))
    return folder


@pytest.fixture(scope="session")
def spark():
    """`env` for a command, and the same as `settings` for a `Home`."""
    settings = SparkSettings("local[2]", dict(PROPERTIES), str(install()))
    env = {"MEDKG__SPARK__MASTER": settings.master, "MEDKG__SPARK__JARS_FOLDER": settings.jars_folder}
    env["MEDKG__SPARK__CONF"] = json.dumps(PROPERTIES)
    return SimpleNamespace(env=env, settings=settings)
