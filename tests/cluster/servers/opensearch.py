"""OpenSearch with the k-NN plugin, as one node without TLS or logins."""

import json
import os
import secrets
import shutil
import subprocess
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.cluster.servers.processes import Server, answers, conda_install, free_port, installed, running

VERSION = "3.5.0"
_PLUGIN = f"org.opensearch.plugin:opensearch-knn:{VERSION}.0:zip"
_JVM = "-Xms768m -Xmx768m -XX:+UseSerialGC -XX:TieredStopAtLevel=1"  # quick to start, and slow to run
_AS_NOBODY = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]


class OpenSearch(NamedTuple):
    url: str
    server: Server
    prefix: str = "medkg"

    @property
    def settings(self):
        return {"backend": "opensearch", "url": self.url, "prefix": self.prefix}

    @property
    def env(self):
        return {f"MEDKG__SNAPSHOT__{key.upper()}": value for key, value in self.settings.items()}

    def apart(self):
        """The same server, with indexes that nothing else uses."""
        return self._replace(prefix=f"test_{secrets.token_hex(4)}")

    def serve(self, med, **more):
        """Writes the settings into a `Med`'s home, and returns it."""
        med.home.mkdir(exist_ok=True)
        (med.home / "medkg.yaml").write_text(json.dumps({"snapshot": self.settings | more}))
        return med


def install():
    prefix = conda_install("opensearch", f"opensearch={VERSION}", "openjdk=21")

    def add_plugin(folder):
        copy = ["dependency:copy", f"-Dartifact={_PLUGIN}", f"-DoutputDirectory={folder}"]
        subprocess.run(["mvn", "--quiet", "--batch-mode", *copy], check=True)

    (archive,) = installed("opensearch-knn", _PLUGIN, add_plugin).glob(f"*{VERSION}*.zip")
    home = prefix / "libexec" / "opensearch"
    (home / "extensions").mkdir(exist_ok=True)
    if not (plugin := home / "plugins" / "opensearch-knn").exists():
        with zipfile.ZipFile(archive) as packed:
            packed.extractall(plugin)
    return prefix


@contextmanager
def started(jvm=_JVM):
    prefix, port = install(), free_port()
    home, url = prefix / "libexec" / "opensearch", f"http://127.0.0.1:{port}"
    # Not under pytest's folder, which only its owner may enter: OpenSearch refuses to run as root.
    with tempfile.TemporaryDirectory(prefix="opensearch-") as name:
        folder = Path(name)
        config = shutil.copytree(home / "config", folder / "config")
        options = (config / "jvm.options").read_text().splitlines()
        kept = [line for line in options if not any(word in line for word in ("Xlog", "G1", "-Xm", "HeapDump"))]
        (config / "jvm.options").write_text("\n".join([*kept, *jvm.split()]))
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "path.data": folder / "data",
            "path.logs": folder / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        (config / "opensearch.yml").write_text("".join(f"{key}: {value}\n" for key, value in settings.items()))
        if is_root := os.geteuid() == 0:
            subprocess.run(["chown", "-R", "nobody:nogroup", folder], check=True)
        env = {
            "OPENSEARCH_JAVA_HOME": prefix / "lib" / "jvm",
            "OPENSEARCH_PATH_CONF": config,
            "OPENSEARCH_TMPDIR": name,
        }
        command = [*_AS_NOBODY * is_root, home / "bin" / "opensearch"]
        ready = answers(f"{url}/_cluster/health?wait_for_status=yellow&timeout=1s")
        with running(command, folder / "output.log", ready, env=env, cwd=folder) as server:
            yield OpenSearch(url, server)


@pytest.fixture(scope="session")
def opensearch():
    with started() as node:
        yield node
