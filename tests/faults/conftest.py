import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.inference.checkpoints import write_checkpoint

OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


class Victim:
    """See victim.py."""

    def __init__(self, process, has_mounts):
        self._process, self.has_mounts = process, has_mounts

    def __call__(self, med, *arguments, **fault):
        env = {name: value for name, value in os.environ.items() if name.startswith("MEDKG__")}
        request = {"home": str(med.home), "arguments": list(map(str, arguments)), "env": env, **fault}
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def done(self, med, *arguments, **fault):
        reply = self(med, *arguments, **fault)
        assert reply["code"] == 0, reply["output"]
        return reply


@pytest.fixture(scope="session")
def victim(catalog):
    if sys.platform != "linux":
        pytest.skip("reads another process's CPU clock as Linux numbers it")
    has_mounts = subprocess.run([*OWN_MOUNTS, "true"], capture_output=True).returncode == 0
    command = [*OWN_MOUNTS * has_mounts, sys.executable, Path(__file__).with_name("victim.py")]
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env) as process:
        yield Victim(process, has_mounts)


@pytest.fixture
def small_encoder(tmp_path_factory, monkeypatch):
    if not (folder := tmp_path_factory.getbasetemp() / "small-encoder").exists():
        write_checkpoint(folder)
    monkeypatch.setenv("MEDKG__ENCODER__MODEL", str(folder))
    monkeypatch.setenv("MEDKG__ENCODER__POOLING", "cls")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "victim" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("victim"))
