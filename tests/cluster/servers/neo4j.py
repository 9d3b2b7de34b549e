"""Neo4j Community, from its jars on Maven Central."""

import secrets
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.cluster.servers.processes import Server, free_port, installed, listens, running

POM = Path(__file__).with_suffix(".pom.xml")
OPENS = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")]
SMALL = ("-Xmx768m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
SETTINGS = """
server.default_listen_address=127.0.0.1
server.bolt.enabled=true
server.bolt.listen_address=127.0.0.1:{port}
server.bolt.advertised_address=127.0.0.1:{port}
server.bolt.telemetry.enabled=false
server.bolt.tls_level=OPTIONAL
dbms.ssl.policy.bolt.enabled=true
dbms.ssl.policy.bolt.base_directory=conf
dbms.ssl.policy.bolt.client_auth=NONE
server.http.enabled=false
server.https.enabled=false
server.memory.pagecache.size={page_cache}
db.tx_log.preallocate=false
db.tx_log.rotation.retention_policy=keep_none
dbms.security.auth_enabled=true
dbms.usage_report.enabled=false
"""


class Neo4j(NamedTuple):
    uri: str
    password: str
    server: Server
    certificate: Path  # the port takes TLS too

    @property
    def env(self):
        return {"MEDKG__GRAPH__URI": self.uri, "MEDKG__GRAPH__PASSWORD": self.password}

    def driver(self, password=None):
        from neo4j import GraphDatabase

        return GraphDatabase.driver(
            self.uri,
            auth=("neo4j", password or self.password),
            telemetry_disabled=True,
            notifications_min_severity="OFF",
        )

    def query(self, cypher, **parameters):
        with self.driver() as driver:
            return [record.data() for record in driver.execute_query(cypher, parameters).records]

    def clear(self):
        """Removes all data. Indexes stay, since they take seconds to make."""
        with self.driver() as driver, driver.session() as session:
            session.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 5000 ROWS").consume()


def install():
    def copy_jars(folder):
        shutil.rmtree(folder, ignore_errors=True)
        command = ["mvn", "--batch-mode", "--quiet", "--file", POM, "dependency:copy-dependencies"]
        subprocess.run([*command, f"-DoutputDirectory={folder / 'lib'}"], check=True)

    return installed("neo4j", POM.read_text(), copy_jars)


@contextmanager
def started(folder, java_options=SMALL, page_cache="256m"):
    port, log = free_port(), folder / "neo4j.log"
    (folder / "conf").mkdir(parents=True)
    (folder / "conf" / "neo4j.conf").write_text(SETTINGS.format(port=port, page_cache=page_cache))
    certificate = folder / "conf" / "public.crt"
    sign = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=neo4j -addext subjectAltName=IP:127.0.0.1"
    files = ["-keyout", certificate.with_name("private.key"), "-out", certificate]
    subprocess.run([*sign.split(), *files], check=True, capture_output=True)
    command = ["java", *java_options, *OPENS, "-cp", f"{install()}/lib/*", "org.neo4j.server.CommunityEntryPoint"]
    command += [f"--home-dir={folder}", f"--config-dir={folder / 'conf'}", "--console-mode"]

    def ready():
        """The port opens before the database does."""
        last_start = log.read_text(errors="replace").rpartition("Starting...")[2]
        return listens(port)() and "Started." in last_start

    with running(command, log, ready) as server:
        graph = Neo4j(f"bolt://127.0.0.1:{port}", secrets.token_hex(8), server, certificate)
        with graph.driver("neo4j") as driver:
            change = "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $password"
            driver.execute_query(change, password=graph.password, database_="system")
        yield graph


@pytest.fixture(scope="session")
def neo4j(tmp_path_factory):
    with started(tmp_path_factory.mktemp("neo4j")) as graph:
        yield graph
