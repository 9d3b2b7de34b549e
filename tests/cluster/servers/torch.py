"""An environment with conda-forge's CPU build of torch. PyPI's build for Linux brings 3 GB of CUDA."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.cluster.servers.processes import conda_install, installed

CONDA = (f"python={sys.version_info.major}.{sys.version_info.minor}", "pytorch=2.13.0=cpu*", "pip")
PYPI = ("transformers==5.27.1", "sentence-transformers==6.3.0")
ROOT = Path(__file__).resolve().parents[3]


def install():
    python = conda_install("torch", *CONDA) / "bin" / "python"

    def add(folder):
        subprocess.run([python, "-m", "venv", "--clear", "--system-site-packages", folder], check=True)
        subprocess.run([folder / "bin/python", "-m", "pip", "install", "--quiet", *PYPI], check=True)

    return installed("transformers", " ".join(CONDA + PYPI), add) / "bin" / "python"


@pytest.fixture(scope="session")
def torch():
    """`torch(module, *arguments)` runs a module there. medkg's other libraries come last, from this environment."""
    python = install()
    start = (
        f"import runpy, site, sys; site.addsitedir({sysconfig.get_path('purelib')!r}); "
        "runpy.run_module(sys.argv.pop(1), run_name='__main__')"
    )

    def run(module, *arguments):
        variables = os.environ | {"PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
        command = [python, "-c", start, module, *map(str, arguments)]
        return subprocess.run(command, env=variables, cwd=ROOT, capture_output=True, text=True)

    return run
