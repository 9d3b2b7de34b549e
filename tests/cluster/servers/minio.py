"""MinIO, as the S3 service."""

import os
import secrets

import pytest

from tests.cluster.servers.processes import answers, conda_install, free_port, running

USER, PASSWORD, BUCKET = "medkg-test", "medkg-test-password", "medkg"


def install():
    return conda_install("minio", "minio-server")


class Minio:
    """`env` points medkg at the server, and at one home on it. `new_home()` gives the address of another."""

    def __init__(self, server, endpoint, folder):
        import boto3

        self.server, self.endpoint = server, endpoint
        self.client = boto3.Session(USER, PASSWORD, region_name="us-east-1").client("s3", endpoint_url=endpoint)
        self.client.create_bucket(Bucket=BUCKET)
        self.env = {
            "MEDKG_HOME": self.new_home(),
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": USER,
            "AWS_SECRET_ACCESS_KEY": PASSWORD,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            # Whoever runs the tests may have an account of their own.
            "AWS_CONFIG_FILE": str(folder / "no-config"),
            "AWS_SHARED_CREDENTIALS_FILE": str(folder / "no-credentials"),
        }

    def new_home(self):
        return f"s3://{BUCKET}/{secrets.token_hex(4)}"


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    folder, address = tmp_path_factory.mktemp("minio"), f"127.0.0.1:{free_port()}"
    command = [install() / "bin" / "minio", "server", folder / "data", "--address", address, "--certs-dir", folder]
    env = {"MINIO_ROOT_USER": USER, "MINIO_ROOT_PASSWORD": PASSWORD}
    env |= dict.fromkeys(("MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"), "off")
    with running(command, folder / "log", answers(f"http://{address}/minio/health/cluster"), env=env) as server:
        yield Minio(server, f"http://{address}", folder)
