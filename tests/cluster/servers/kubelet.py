"""The one double: a node that runs each pod's command as a process here, and reports to the real API server.

As in a container, a pod gets only the variables that its manifest and its image give it, and an empty folder of its own.
"""

import base64
import json
import os
import re
import signal
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.cluster.buckets import image_cache

NODE = "double"
_IMAGE = {
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    "HF_HUB_OFFLINE": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "SPARK_LOCAL_IP": "127.0.0.1",
    **{name: os.environ[name] for name in ("PYTHONPATH", "JAVA_HOME") if name in os.environ},
}


@dataclass
class Pod:
    manifest: dict
    arguments: list = field(default_factory=list)
    lines: list = field(default_factory=list)
    process: subprocess.Popen | None = None
    code: int | None = None
    ended: threading.Event = field(default_factory=threading.Event)

    @property
    def task(self):
        return self.manifest["metadata"]["labels"]["task_id"]

    @property
    def log(self):
        return "".join(line.partition(" ")[2] for line in self.lines)

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)


class Kubelet:
    def __init__(self, client, namespace, folder):
        self.pods, self.faults = {}, []
        self.claims = {}  # the folder that stands for each persistent volume claim
        self.command = lambda pod: ["med", *pod.arguments]  # a test may change what runs
        self._client, self._folder = client, folder
        self._path = f"/api/v1/namespaces/{namespace}"

    def follow(self, stopped):
        while not stopped.wait(0.2):
            for manifest in self._call("GET", "/pods")["items"]:
                if (name := manifest["metadata"]["name"]) not in self.pods:
                    self.pods[name] = Pod(manifest)
                    threading.Thread(target=self._attend, args=[name, self.pods[name]], daemon=True).start()

    def _attend(self, name, pod):
        binding = {"metadata": {"name": name}, "target": {"kind": "Node", "name": NODE}}
        try:
            self._call("POST", f"/pods/{name}/binding", json=binding)
            pod.process = self._start(pod, self._folder / name)
            self._report(name, "Running", {"running": {"startedAt": _now()}})
            for line in pod.process.stdout:
                pod.lines.append(f"{_now()} {line}")
            code = pod.process.wait()
            pod.code = code if code >= 0 else 128 - code
        except Exception as error:
            self.faults.append(error)
            pod.code = 128
        try:
            ended = {"terminated": {"exitCode": pod.code, "finishedAt": _now()}}
            self._report(name, "Failed" if pod.code else "Succeeded", ended)
        finally:
            pod.ended.set()

    def _start(self, pod, scratch):
        spec = pod.manifest["spec"]
        (container,) = spec["containers"]
        assert container["command"] == ["med"]
        scratch.mkdir()
        own, maps = (
            {},
            {each["metadata"]["name"]: each.get("data", {}) for each in self._call("GET", "/configmaps")["items"]},
        )
        for source in container["envFrom"]:
            if "secretRef" in source:
                encoded = self._call("GET", f"/secrets/{source['secretRef']['name']}").get("data", {})
                own |= {name: base64.b64decode(value).decode() for name, value in encoded.items()}
            elif (wanted := source["configMapRef"])["name"] in maps or not wanted.get("optional"):
                own |= maps[wanted["name"]]
        own |= {variable["name"]: variable["value"] for variable in container["env"]}
        claims = {
            each["name"]: each["persistentVolumeClaim"] for each in spec["volumes"] if "persistentVolumeClaim" in each
        }
        mounted = {
            mount["mountPath"]: str(self.claims[claims[mount["name"]]["claimName"]])
            for mount in container["volumeMounts"]
            if mount["name"] in claims
        }
        pod.arguments = [mounted.get(argument) or _expanded(argument, own) for argument in container["args"]]
        java = {} if "spark" in container["image"] else {"JAVA_HOME": str(scratch / "no-java")}
        return subprocess.Popen(
            self.command(pod),
            env=_IMAGE | java | image_cache(scratch) | {"HOME": str(scratch), "TMPDIR": str(scratch)} | own,
            cwd=scratch,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            process_group=0,
        )

    def _report(self, name, phase, state):
        container = {"name": "base", "image": "", "imageID": "", "ready": False, "restartCount": 0, "state": state}
        patch = json.dumps({"status": {"phase": phase, "containerStatuses": [container]}})
        self._call(
            "PATCH", f"/pods/{name}/status", content=patch, headers={"Content-Type": "application/merge-patch+json"}
        )

    def _call(self, method, path, **options):
        reply = self._client.request(method, self._path + path, **options)
        assert reply.is_success, reply.text
        return reply.json()


class _Logs(BaseHTTPRequestHandler):
    """The API server asks the node for /containerLogs/NAMESPACE/POD/CONTAINER."""

    def do_GET(self):
        pod = self.server.kubelet.pods[self.path.split("/")[3]]
        self.send_response(200)
        self.end_headers()
        pod.ended.wait()
        self.wfile.write("".join(pod.lines).encode())

    def log_message(self, *_):
        pass


def _expanded(argument, variables):
    """As Kubernetes does it: $(NAME) is that variable if there is one, and $$ is $."""
    return re.sub(r"\$\$|\$\((\w+)\)", lambda found: variables.get(found[1], found[0]) if found[1] else "$", argument)


def _now():
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"


@contextmanager
def node(kubernetes, namespace, folder):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(kubernetes.certificate, kubernetes.certificate.with_suffix(".key"))
    with kubernetes.client() as client, ThreadingHTTPServer(("127.0.0.1", 0), _Logs) as logs:
        logs.socket = tls.wrap_socket(logs.socket, server_side=True)
        logs.kubelet, stopped = Kubelet(client, namespace, folder), threading.Event()
        status = {
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": logs.server_port}},
        }
        client.post("/api/v1/nodes", json={"metadata": {"name": NODE}, "status": status}).raise_for_status()
        threading.Thread(target=logs.serve_forever, daemon=True).start()
        (follower := threading.Thread(target=logs.kubelet.follow, args=[stopped], daemon=True)).start()
        try:
            yield logs.kubelet
        finally:
            stopped.set()
            follower.join()
            for pod in logs.kubelet.pods.values():
                if pod.process and not pod.ended.is_set():
                    pod.kill()
            logs.shutdown()
            client.delete(f"/api/v1/nodes/{NODE}")
    assert logs.kubelet.faults == []
