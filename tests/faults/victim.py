"""Runs `med` commands in forks of one process that has imported everything, and kills them or fills their disk.

A request and its reply are each a line of JSON. Time is the command's CPU time since the work of a phase began, so a
kill lands in that work however busy the machine is.
"""

import contextlib
import functools
import json
import mmap
import os
import pkgutil
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import time
import traceback
from importlib import import_module
from pathlib import Path

import pyarrow.dataset  # noqa: F401
from deltalake import DeltaTable
from deltalake.table import TableOptimizer

from cli.main import main
from jobs import catalog, pipeline, runner
from jobs.publish import layer, local
from lakehouse.store import Lakehouse
from schemas.operation import Maintenance

# Everything that is dead goes at once, which is safe while nothing else is at work.
EAGER = Maintenance(compact_at_files=2, grace_hours=0, history_days=0)
STATE = struct.Struct("dd32s32s")  # when the phase's work began and ended; the phase; the step in it
shared = mmap.mmap(-1, STATE.size)


def state():
    began, ended, *names = STATE.unpack(shared[:])
    return began, ended, *(name.rstrip(b"\0").decode() for name in names)


def set_state(began, ended, phase, step):
    shared[:] = STATE.pack(began, ended, phase.encode(), step.encode())


def watch(owner, name, phase=None, step=None):
    """Shows when the function runs, as a phase or as a step in one. Either may be a function of its arguments."""
    function = getattr(owner, name)

    @functools.wraps(function)
    def watched(*arguments, **options):
        began, ended, outer_phase, outer_step = state()
        label = (phase or step)(*arguments) if callable(phase or step) else phase or step
        if phase and label != wanted:
            return function(*arguments, **options)
        set_state(
            *((began or time.process_time(), 0, label, "computing") if phase else (began, ended, outer_phase, label))
        )
        try:
            result = function(*arguments, **options)
            if label == fatal and state()[2]:
                os.kill(os.getpid(), signal.SIGKILL)
            return result
        finally:
            set_state(state()[0], time.process_time() if phase else ended, outer_phase, outer_step)

    setattr(owner, name, watched)


def prepare():
    for package in ("extraction", "fhir_export", "inference", "jobs.letters", "jobs.publish.derived"):
        for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            with contextlib.suppress(ImportError):  # an extra's
                import_module(module.name)
    for module in ("cli.run", "cli.stage", "cli.preparation"):
        import_module(module)
    maintain = pipeline.maintain
    pipeline.maintain = lambda lake, _, in_passing: maintain(lake, EAGER)
    watch(pipeline, "ingest", "ingest")
    watch(catalog, "make_release", "catalog")
    watch(runner, "run_batch", lambda _, stage, *__: stage.name)
    watch(local, "_build", "publish")
    watch(local, "_swap", "publish")
    watch(pipeline, "maintain", "maintain")
    watch(
        Lakehouse, "append", step=lambda _, kind, __: "entering" if kind.__name__ == "LedgerEntry" else "writing rows"
    )
    for name, step in {"copy_views": "rows", "write_chunks": "index", "derive": "derived tables"}.items():
        watch(layer, name, step=step)
    watch(os, "fsync", step="syncing")
    watch(os, "replace", step="swapping")
    watch(TableOptimizer, "compact", step="merging")
    for name, step in {
        "delete": "removing rows",
        "vacuum": "vacuum",
        "create_checkpoint": "log",
        "cleanup_metadata": "log",
    }.items():
        watch(DeltaTable, name, step=step)


def run(home, arguments, env, phase=None, after=None, step=None):
    """Kills the command `after` so many seconds of the phase, if it lasts that long, or at the end of a `step` in it."""
    global wanted, fatal
    wanted, fatal = phase, step
    set_state(0, 0, "", "")
    with tempfile.TemporaryFile("w+") as output:
        if (child := os.fork()) == 0:
            code = 70
            try:
                os.dup2(output.fileno(), 1), os.dup2(output.fileno(), 2)
                os.environ.update(env)
                code = main(["--home", home, *arguments])
            except BaseException:
                traceback.print_exc()
            finally:
                sys.stdout.flush(), sys.stderr.flush()
                os._exit(code)
        while not (status := os.waitpid(child, 0 if after is None else os.WNOHANG))[0]:
            began, ended, *_ = state()
            clock = ~child << 3 | 2  # what `clock_getcpuclockid` gives on Linux
            if began and not ended and time.clock_gettime(clock) - began >= after:
                os.kill(child, signal.SIGKILL)
                after = None
            time.sleep(0.002 if began else 0.005)
        output.seek(0)
        (began, ended, at, step), code = state(), os.waitstatus_to_exitcode(status[1])
        landed = [at, step] if code == -signal.SIGKILL and at else None
        return {"code": code, "output": output.read(), "landed": landed, "seconds": ended and ended - began}


def run_with_room(room, home, **request):
    """On a real file system with so many bytes free. It needs a mount namespace of its own."""
    disk = Path(tempfile.mkdtemp(dir=Path(home).parent))
    subprocess.run(["mount", "-t", "tmpfs", "none", disk], check=True)
    try:
        shutil.copytree(home, disk / "home")
        subprocess.run(["mount", "-o", f"remount,size={shutil.disk_usage(disk).used + room}", disk], check=True)
        reply = run(str(disk / "home"), **request)
        shutil.rmtree(home)
        shutil.copytree(disk / "home", home)
        return reply
    finally:
        subprocess.run(["umount", disk], check=True)


if __name__ == "__main__":
    prepare()
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps((run_with_room if "room" in request else run)(**request)), flush=True)
