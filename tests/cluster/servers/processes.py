"""Installing a server once, and running it for as long as the tests need it."""

import os
import random
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from filelock import FileLock

# Read on import, because the tests clear every MEDKG variable.
SERVERS = Path(os.environ.get("MEDKG_TEST_SERVERS") or Path(__file__).resolve().parents[3] / ".cluster").resolve()
STOP_SECONDS = 10
# Below the range that the kernel hands out, where any connection could take a port while its server is starting.
_PORTS = random.sample(range(20_000, 32_000), 2000)


def free_port():
    while True:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port := _PORTS.pop()))
            return port


def installed(name, recipe, build):
    """The folder `name`, which `build(folder)` fills unless it has already done so for this `recipe`."""
    SERVERS.mkdir(parents=True, exist_ok=True)
    folder, stamp = SERVERS / name, SERVERS / f"{name}.installed"
    with FileLock(SERVERS / f"{name}.lock"):
        if not (folder.is_dir() and stamp.exists() and stamp.read_text() == recipe):
            stamp.unlink(missing_ok=True)
            build(folder)
            stamp.write_text(recipe)
    return folder


def conda_install(name, *packages):
    """A prefix that holds these conda-forge packages."""

    def create(prefix):
        channel = ["--override-channels", "--channel", "conda-forge"]
        subprocess.run(
            ["micromamba", "create", "--yes", "--quiet", "--prefix", prefix, *channel, *packages], check=True
        )

    return installed(name, " ".join(packages), create)


def answers(url, **options):
    """A test of readiness: the address replies with success."""

    def ready():
        try:
            return httpx.get(url, trust_env=False, **options).is_success
        except httpx.TransportError:
            return False

    return ready


def listens(port):
    """A test of readiness: the port takes connections."""

    def ready():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    return ready


class Server:
    """A command in a process group of its own. `env` is added to the environment. It may be started again."""

    def __init__(self, command, log, ready, env=None, cwd=None, seconds=300):
        self._command = [str(word) for word in command]
        self._log, self._ready, self._env, self._cwd, self._seconds = Path(log), ready, env or {}, cwd, seconds
        self.process = None

    def start(self, wait=True):
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                self._command,
                env=os.environ | {name: str(value) for name, value in self._env.items()},
                cwd=self._cwd,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                process_group=0,
            )
        if wait:
            self.wait()

    def wait(self):
        deadline = time.monotonic() + self._seconds
        while not self._ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(
                    f"{self._command[0]} did not start:\n{self._log.read_text(errors='replace')[-4000:]}"
                )
            time.sleep(0.2)

    def stop(self):
        if self.process:
            self._signal(signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(STOP_SECONDS)
            self.kill()

    def kill(self):
        if self.process:
            self._signal(signal.SIGKILL)
            self.process.wait()
            self.process = None

    def _signal(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)


@contextmanager
def running(command, log, ready, **options):
    server = Server(command, log, ready, **options)
    try:
        server.start()
        yield server
    finally:
        server.stop()
