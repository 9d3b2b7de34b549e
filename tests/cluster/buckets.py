"""`med` on a home in MinIO, and temporary keys for it."""

import json
import os
import shutil
from datetime import UTC, datetime, timedelta
from unittest import mock

from huggingface_hub.constants import HF_HOME
from platformdirs import user_cache_path

from tests.cluster.servers.minio import BUCKET, PASSWORD, USER
from tests.conftest import Med
from tests.replay.server import Refusal, Response, Service, route

READING = ("s3:GetObject", "s3:ListBucket")
WRITING = (*READING, "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload")


def image_cache(folder):
    """The variables of a cache in `folder` that holds what an image does, and nothing of any home."""
    (folder / "cache" / "medkg").mkdir(parents=True)
    for file in user_cache_path("medkg").glob("*"):
        if file.name != "homes":
            (folder / "cache" / "medkg" / file.name).symlink_to(file)
    return {"XDG_CACHE_HOME": str(folder / "cache"), "HF_HOME": HF_HOME}


class Pods(Med):
    """Each command starts with an empty disk, as a pod does, but for the default catalog and the models."""

    def __init__(self, folder, minio):
        super().__init__(folder)
        self.minio, self.home, self.keeps_disk = minio, minio.new_home(), False
        self.command[-1] = self.home
        self.env = minio.env | image_cache(folder)

    def __call__(self, *arguments):
        if not self.keeps_disk:
            shutil.rmtree(self.folder / "cache" / "medkg" / "homes", ignore_errors=True)
        with mock.patch.dict(os.environ, self.env):
            return super().__call__(*arguments)

    def done(self, *arguments):
        result = self(*arguments)
        assert result.code == 0, result.err
        return result

    def put(self, name, content):
        self.minio.client.put_object(Bucket=BUCKET, Key=self._key(name), Body=content)

    def files(self):
        pages = self.minio.client.get_paginator("list_objects_v2").paginate(Bucket=BUCKET, Prefix=self._key(""))
        return {each["Key"]: each["LastModified"] for page in pages for each in page.get("Contents", ())}

    def _key(self, name):
        return f"{self.home.removeprefix(f's3://{BUCKET}/')}/{name}"


def temporary_keys(minio, actions):
    import boto3

    sts = boto3.Session(USER, PASSWORD, region_name="us-east-1").client("sts", endpoint_url=minio.endpoint)
    statement = {"Effect": "Allow", "Action": list(actions), "Resource": ["arn:aws:s3:::*"]}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
    return sts.assume_role(RoleArn="arn:aws:iam::000000000000:role/any", RoleSessionName="test", Policy=policy)[
        "Credentials"
    ]


class TokenService(Service):
    """Trades a pod's token for `keys`, as AWS's STS does. They are due for renewal as soon as they are given."""

    def __init__(self, keys):
        self.keys = keys
        super().__init__()

    def variables(self, folder):
        (folder / "token").write_text("the-pods-token")
        return {
            "AWS_WEB_IDENTITY_TOKEN_FILE": str(folder / "token"),
            "AWS_ROLE_ARN": "arn:aws:iam::000000000000:role/medkg-jobs",
            "AWS_ENDPOINT_URL_STS": self.url,
        }

    @route("/", "Action", "Version", "RoleArn", "RoleSessionName", "WebIdentityToken", methods=("POST",))
    def trade(self, request):
        if request.parameters["WebIdentityToken"] != "the-pods-token":
            raise Refusal(400)
        keys = self.keys | {"Expiration": f"{datetime.now(UTC) + timedelta(minutes=4):%Y-%m-%dT%H:%M:%SZ}"}
        fields = "".join(f"<{name}>{value}</{name}>" for name, value in keys.items())
        result = (
            f"<AssumeRoleWithWebIdentityResult><Credentials>{fields}</Credentials></AssumeRoleWithWebIdentityResult>"
        )
        return Response(f"<AssumeRoleWithWebIdentityResponse>{result}</AssumeRoleWithWebIdentityResponse>")


def without_keys(env):
    return {name: value for name, value in env.items() if name not in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")}
