"""A real Kubernetes API server on etcd. It has no nodes and no controllers; kubelet.py runs its pods."""

import json
import secrets
import ssl
import subprocess
from contextlib import contextmanager

import httpx
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.cluster.servers.processes import answers, conda_install, free_port, running


def install():
    return conda_install("kubernetes", "kubernetes-server=1.34", "kubernetes-client=1.34", "etcd")


class Kubernetes:
    """The server as its administrator sees it."""

    def __init__(self, folder):
        self.port, self.token = free_port(), secrets.token_hex()
        self.url = f"https://127.0.0.1:{self.port}"
        self.folder, self.certificate = folder, folder / "certificates" / "apiserver.crt"
        self.env = {"KUBECONFIG": str(self.kubeconfig("administrator", self.token))}

    def kubeconfig(self, user, token):
        file = self.folder / f"{user}.kubeconfig"
        cluster = {"server": self.url, "certificate-authority": str(self.certificate)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": user, "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": user}}],
            "current-context": "test",
        }
        file.write_text(json.dumps(config))
        return file

    def kubectl(self, *arguments, input=None, check=True):
        """`input` is text, or an object to send as JSON. Warnings, as from Pod Security, are in `stderr`."""
        own = ["--kubeconfig", self.env["KUBECONFIG"], "--cache-dir", self.folder / "cache"]
        text = input if isinstance(input, str | None) else json.dumps(input)
        done = subprocess.run([install() / "bin/kubectl", *own, *arguments], input=text, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stderr
        return done

    def client(self):
        trust = ssl.create_default_context(cafile=self.certificate)
        headers = {"Authorization": f"Bearer {self.token}"}
        return httpx.Client(base_url=self.url, headers=headers, verify=trust, trust_env=False, timeout=60)

    def is_ready(self):
        try:
            with self.client() as client:
                return client.get("/readyz").is_success
        except (OSError, httpx.TransportError):  # it writes its certificate first
            return False


@contextmanager
def started(folder):
    programs, server = install() / "bin", Kubernetes(folder)
    key = ec.generate_private_key(ec.SECP256R1()).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    )
    (folder / "accounts.key").write_bytes(key)
    (folder / "tokens.csv").write_text(f"{server.token},administrator,1,system:masters\n")
    store, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    etcd = [
        programs / "etcd",
        f"--data-dir={folder / 'etcd'}",
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls={peer}",
        f"--initial-advertise-peer-urls={peer}",
        f"--initial-cluster=default={peer}",
        "--unsafe-no-fsync",
    ]
    api = [
        programs / "kube-apiserver",
        f"--etcd-servers={store}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        f"--secure-port={server.port}",
        f"--cert-dir={server.certificate.parent}",
        f"--token-auth-file={folder / 'tokens.csv'}",
        "--authorization-mode=RBAC",
        f"--service-account-issuer={server.url}",
        f"--service-account-key-file={folder / 'accounts.key'}",
        f"--service-account-signing-key-file={folder / 'accounts.key'}",
        "--service-cluster-ip-range=10.0.0.0/24",
        "--endpoint-reconciler-type=none",
        "--disable-admission-plugins=ServiceAccount",  # no controller makes a namespace's default account
    ]
    with (
        running(etcd, folder / "etcd.log", answers(f"{store}/health")),
        running(api, folder / "api.log", server.is_ready) as process,
    ):
        yield server
        process.kill()  # it would wait for its clients to leave


@pytest.fixture(scope="session")
def kubernetes(tmp_path_factory):
    with started(tmp_path_factory.mktemp("kubernetes")) as server:
        yield server
