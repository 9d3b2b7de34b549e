"""Purging, backing up and restoring a home on a versioned bucket, with its snapshot in OpenSearch and its graph."""

import json
import os
import secrets
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import httpx
import pytest

from lakehouse import leases
from lakehouse.turns import alone, writing
from schemas.bucket import Bucket
from tests.cluster.buckets import Pods
from tests.custody.remains import TRIAL, fill, hits, holds, is_sound, no_default_catalog, remains


@pytest.fixture(autouse=True)
def small_catalog(tmp_path):
    with no_default_catalog(tmp_path / "default"):
        yield


@pytest.fixture
def bucket(minio):
    minio.client.create_bucket(Bucket=(name := f"versioned-{secrets.token_hex(4)}"))
    minio.client.put_bucket_versioning(Bucket=name, VersioningConfiguration={"Status": "Enabled"})
    return name


def machine(folder, minio, home, **variables):
    pods = Pods(folder, minio)
    pods.home, pods.keeps_disk = home, True
    pods.env |= variables
    return pods


def versions_holding(minio, bucket, prefix):
    pages = minio.client.get_paginator("list_object_versions").paginate(Bucket=bucket, Prefix=prefix)
    versions = [(each["Key"], each["VersionId"]) for page in pages for each in page.get("Versions", ())]
    return [
        key
        for key, version in versions
        if holds(minio.client.get_object(Bucket=bucket, Key=key, VersionId=version)["Body"].read())
    ]


def indexes_holding(node):
    """With what Lucene still has of deleted documents, which no query finds."""

    def ask(path):
        return httpx.get(f"{node.url}/{node.prefix}{path}", trust_env=False, timeout=60).json()

    found = {hit["_index"] for hit in ask(f'-*/_search?size=100&q=doc_id:"{TRIAL}"')["hits"]["hits"]}
    indexes = ask("-*/_stats/docs")["indices"].items()
    return found | {name for name, held in indexes if held["total"]["docs"]["deleted"] and "files" not in name}


def test_a_purge_reaches_old_versions_servers_caches_and_restores(tmp_path, minio, bucket, opensearch, neo4j):
    node, place = opensearch.apart(), f"s3://{bucket}/backups"
    neo4j.clear()
    cluster = machine(tmp_path / "pod", minio, f"s3://{bucket}/home", **neo4j.env)
    settings = json.dumps({"snapshot": node.settings}).encode()
    minio.client.put_object(Bucket=bucket, Key="home/medkg.yaml", Body=settings)
    fill(cluster)
    laptop = machine(tmp_path / "laptop", minio, cluster.home, MEDKG__SNAPSHOT__BACKEND="local")
    laptop.done("stage", "publish")
    cluster.done("backup", place)

    def in_graph():
        return "quokka" in str(neo4j.query("MATCH (n) RETURN properties(n)")).lower()

    assert all([versions_holding(minio, bucket, "home/"), indexes_holding(node), in_graph(), hits(laptop, "quokka")])
    # A machine that knows of neither server. The next publish makes up for that, and so does repeating the purge.
    machine(tmp_path / "desk", minio, cluster.home, MEDKG__SNAPSHOT__BACKEND="local").done("purge", TRIAL, "--yes")
    assert indexes_holding(node)
    cluster.env["MEDKG__SNAPSHOT__GRACE_MINUTES"] = "0"
    cluster.done("stage", "publish")
    assert (indexes_holding(node), in_graph()) == (set(), True)
    del cluster.env["MEDKG__SNAPSHOT__GRACE_MINUTES"]
    cluster.done("purge", TRIAL, "--yes")
    assert (versions_holding(minio, bucket, "home/"), indexes_holding(node), in_graph()) == ([], set(), False)
    assert len(httpx.get(f"{node.url}/{node.prefix}-*-rows/_alias", trust_env=False).json()) == 1
    assert (hits(laptop, "quokka"), remains(laptop.folder / "cache" / "medkg" / "homes")) == ([], set())

    neo4j.query("CREATE (:Chunk {id: 'stray', text: 'quokka'})")
    cluster.done("rebuild", "--only", "graph")
    assert (in_graph(), is_sound(cluster)) == (False, True)

    # The copy has its original's settings, and must leave its snapshot alone.
    found, copy = hits(cluster), machine(tmp_path / "copy", minio, f"s3://{bucket}/copy")
    assert "choose another snapshot.prefix" in copy("restore", place).err
    copy.env["MEDKG__SNAPSHOT__PREFIX"] = opensearch.apart().prefix
    copy.done("purge", "--resume")
    assert (versions_holding(minio, bucket, "copy/"), hits(copy), is_sound(copy)) == ([], found, True)
    assert versions_holding(minio, bucket, "backups/")
    cluster.done("backup", place, "--keep", "1")
    assert (versions_holding(minio, bucket, "backups/"), hits(cluster)) == ([], found)


def test_writers_and_a_purge_take_turns_on_a_bucket_and_outlast_the_killed(minio, monkeypatch):
    monkeypatch.setattr(leases, "TERM_SECONDS", 2.0)
    home, events, inside = minio.new_home(), [], threading.Event()

    def take(turn, name, seconds=0.0):
        with turn(home):
            events.append(f"{name} in")
            inside.set()
            time.sleep(seconds)
            events.append(f"{name} out")

    with mock.patch.dict(os.environ, minio.env), ThreadPoolExecutor(3) as pool:
        Bucket(home).write("turns/closed", b"")
        Bucket(home).write("turns/writers/killed", b"its last renewal")
        tasks = [pool.submit(take, writing, "run", 3)]
        assert inside.wait(30)
        tasks.append(pool.submit(take, alone, "purge", 0.5))
        while Bucket(home).read("turns/closed") is None:
            time.sleep(0.05)
        take(writing, "later run")
        assert [task.result() for task in tasks] == [None, None]
        assert Bucket(home).names("turns/writers") == []
    assert events == [f"{name} {way}" for name in ("run", "purge", "later run") for way in ("in", "out")]
