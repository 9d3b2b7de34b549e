from tests.cli.test_doctor import said
from tests.cluster.buckets import Pods
from tests.cluster.servers.processes import free_port


def test_s3(tmp_path, minio):
    pods = Pods(tmp_path, minio)
    said(pods, "ok S3", "list")
    pods.env["AWS_SECRET_ACCESS_KEY"] = "another"
    said(pods, "problem", "the secret key is wrong")


def test_opensearch(med, opensearch):
    said(opensearch.apart().serve(med), "ok OpenSearch", "0 shards")
    opensearch.serve(med, url=f"http://127.0.0.1:{free_port()}")
    assert "ok home" in str(said(med, "problem OpenSearch", "snapshot.url"))


def test_neo4j(med, neo4j, monkeypatch):
    for name, value in neo4j.env.items():
        monkeypatch.setenv(name, value)
    said(med, "Neo4j", "nodes in the database neo4j")
    monkeypatch.setenv("MEDKG__GRAPH__PASSWORD", "another")
    said(med, "problem Neo4j", "graph.password")
