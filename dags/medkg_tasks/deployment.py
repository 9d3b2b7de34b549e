"""What differs between deployments, from Airflow's environment. A bad value shows as the DAGs' import error."""

import os


def _text(name: str, default: str) -> str:
    return os.environ.get(f"MEDKG_DAGS_{name}") or default


def _choice(name: str, default: str, *others: str) -> str:
    if (value := _text(name, default)) not in (default, *others):
        raise ValueError(f"MEDKG_DAGS_{name} is {value!r}; it must be {' or '.join((default, *others))}")
    return value


def _shards(name: str, default: int) -> int:
    if not (value := _text(name, str(default))).isdecimal() or not 1 <= int(value) <= MOST_SHARDS:
        raise ValueError(f"MEDKG_DAGS_{name} is {value!r}; it must be a whole number from 1 to {MOST_SHARDS}")
    return int(value)


MOST_SHARDS = 256
NAMESPACE = _text("NAMESPACE", "medkg")
JOBS_IMAGE = _text("JOBS_IMAGE", "medkg-jobs")
SPARK_IMAGE = _text("SPARK_IMAGE", "medkg-spark")
GPU_IMAGE = _text("GPU_IMAGE", "medkg-gpu")
MINERU_IMAGE = _text("MINERU_IMAGE", "medkg-mineru")
ENCODER = _choice("ENCODER", "gpu", "served", "local")
BACKFILL_NODES = _choice("BACKFILL_NODES", "spot", "any")
SHARDS = _shards("SHARDS", 4)
EMBED_SHARDS = _shards("EMBED_SHARDS", 2)
GOLD_CLAIM = _text("GOLD_CLAIM", "")
