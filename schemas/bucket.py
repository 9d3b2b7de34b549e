"""A place on S3. boto3 finds the endpoint and the keys, and every other library is handed what it found."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from schemas.errors import MedkgError, UsageError
from schemas.extras import how_to_install

SCHEME = "s3://"
CONNECTIONS = 16
_DELETED_AT_ONCE = 1000  # S3's most
# Delta, Arrow and Hadoop each escape other characters in their own way.
_ADDRESS = re.compile(r"s3://([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])((?:/(?!\.+(?:/|$))[A-Za-z0-9_.-]+)*)/?")
_WRONG_KEYS = "check the AWS_ variables or the profile that holds them"
_CAUSES = {
    "NoSuchBucket": "there is no such bucket; create it, or correct the home's address",
    "InvalidAccessKeyId": f"the service does not know the access key; {_WRONG_KEYS}",
    "SignatureDoesNotMatch": f"the secret key is wrong; {_WRONG_KEYS}",
    "ExpiredToken": "the temporary keys have expired; sign in again, or use a profile or role, whose keys are renewed",
    "AccessDenied": "access is denied; docs/cluster.md lists the permissions that the keys need",
}


class Access(NamedTuple):
    """Keys, and where to use them. boto3 renews an hour's keys 15 minutes before they expire, so ask for each task."""

    endpoint: str
    region: str
    key: str
    secret: str
    token: str | None

    def __repr__(self) -> str:
        return f"Access({self.endpoint})"


class Bucket:
    def __init__(self, address: str) -> None:
        if not (found := _ADDRESS.fullmatch(address)):
            raise UsageError(
                "the home must be a folder, or s3://BUCKET/PREFIX with only letters, digits and _ . - / in it; "
                "keys and the endpoint go in AWS_ variables or a profile"
            )
        self.address, self.name, self._prefix = address.rstrip("/"), found[1], f"{found[2]}/".lstrip("/")
        self._session = _session(tuple(sorted(item for item in os.environ.items() if item[0].startswith("AWS_"))))

    def key(self, name: str) -> str:
        return self._prefix + name

    @property
    def endpoint(self) -> str:
        """As configured, without asking the service."""
        with self.explained():
            return str(_client(self._session, None).meta.endpoint_url)

    @cached_property
    def client(self) -> Any:
        with self.explained():
            return _client(self._session, _region(self._session, self.name, self._prefix))

    def access(self) -> Access:
        place = self.client.meta
        with self.explained():
            keys = self._session.get_credentials().get_frozen_credentials()
        return Access(place.endpoint_url, place.region_name, keys.access_key, keys.secret_key, keys.token)

    def read(self, name: str) -> bytes | None:
        with self.explained():
            try:
                return bytes(self.client.get_object(Bucket=self.name, Key=self.key(name))["Body"].read())
            except self.client.exceptions.NoSuchKey:
                return None

    def write(self, name: str, content: bytes) -> None:
        with self.explained():
            self.client.put_object(Bucket=self.name, Key=self.key(name), Body=content)

    def upload(self, name: str, file: Path) -> None:
        with self.explained(), file.open("rb") as content:
            self.client.upload_fileobj(content, self.name, self.key(name))

    def download(self, name: str, file: Path) -> None:
        """The file appears whole or not at all."""
        with self.explained():
            self.client.download_file(self.name, self.key(name), str(file))

    def delete(self, name: str) -> None:
        with self.explained():
            self.client.delete_object(Bucket=self.name, Key=self.key(name))

    def names(self, folder: str) -> list[str]:
        """Of the files directly in the folder."""
        prefix = self.key(f"{folder}/")
        with self.explained():
            pages = self.client.get_paginator("list_objects_v2").paginate(
                Bucket=self.name, Prefix=prefix, Delimiter="/"
            )
            return [each["Key"].removeprefix(prefix) for page in pages for each in page.get("Contents", ())]

    def sizes(self, folder: str = "") -> dict[str, int]:
        """Of all files under the folder, by their paths in it."""
        prefix = self.key(folder and f"{folder}/")
        listed = self._listed("list_objects_v2", prefix, "Contents")
        return {each["Key"].removeprefix(prefix): each["Size"] for each in listed}

    def old_versions(self, folder: str = "") -> list[dict[str, str]]:
        """What a versioned bucket keeps of files that were replaced or deleted.

        The marks of deletion come last: without its mark, a file's older version would be current again.
        """
        prefix = self.key(folder and f"{folder}/")
        listed = list(self._listed("list_object_versions", prefix, "Versions", "DeleteMarkers"))
        old = [each for each in listed if "Size" in each and not each["IsLatest"]]
        marks = [each for each in listed if "Size" not in each]
        return [{"Key": each["Key"], "VersionId": each["VersionId"]} for each in (*old, *marks)]

    def erase_old_versions(self, folder: str = "") -> int:
        old = self.old_versions(folder)
        for start in range(0, len(old), _DELETED_AT_ONCE):
            with self.explained():
                wanted = {"Objects": old[start : start + _DELETED_AT_ONCE], "Quiet": True}
                refused = self.client.delete_objects(Bucket=self.name, Delete=wanted).get("Errors")
            if refused:
                raise MedkgError(
                    f"{self.address}: an older version of {refused[0]['Key']} was not deleted "
                    f"({refused[0]['Message']}); the keys need s3:DeleteObjectVersion, and the object may not be locked"
                )
        return len(old)

    def _listed(self, operation: str, prefix: str, *parts: str) -> Iterator[dict[str, Any]]:
        with self.explained():
            for page in self.client.get_paginator(operation).paginate(Bucket=self.name, Prefix=prefix):
                yield from (each for part in parts for each in page.get(part, ()))

    @contextmanager
    def explained(self) -> Iterator[None]:
        from botocore import exceptions

        try:
            yield
        except exceptions.ClientError as error:
            cause = _CAUSES.get(error.response.get("Error", {}).get("Code", ""), error)
            raise MedkgError(f"{self.address}: {cause}") from error
        except exceptions.NoCredentialsError as error:
            raise MedkgError(
                f"{self.address}: no AWS keys were found; set AWS_PROFILE, or AWS_ACCESS_KEY_ID and "
                "AWS_SECRET_ACCESS_KEY, or give the pod a role"
            ) from error
        except exceptions.SSLError as error:
            raise MedkgError(f"{self.address}: {error}; AWS_CA_BUNDLE names a private authority's file") from error
        except (exceptions.ConnectionError, exceptions.HTTPClientError) as error:
            raise MedkgError(f"{self.address}: {error}; check the network and AWS_ENDPOINT_URL") from error
        except (exceptions.BotoCoreError, ValueError) as error:  # a malformed endpoint is a ValueError
            raise MedkgError(f"{self.address}: {error}") from error


@lru_cache(maxsize=4)
def _session(variables: tuple[tuple[str, str], ...]) -> Any:
    """One for each state of the variables, which a session reads only once."""
    try:
        import boto3
        from botocore.exceptions import BotoCoreError
    except ModuleNotFoundError as error:
        raise UsageError(f"an s3:// home needs boto3; {how_to_install('cluster')}") from error
    try:
        return boto3.Session()
    except BotoCoreError as error:
        raise UsageError(f"the AWS configuration cannot be used: {error}") from error


@lru_cache(maxsize=8)
def _client(session: Any, region: str | None) -> Any:
    from botocore.config import Config

    retries = {"mode": "standard", "total_max_attempts": 6 if region else 2}
    config = Config(connect_timeout=4, read_timeout=60 if region else 10, retries=retries)
    return session.client("s3", region, config=config.merge(Config(max_pool_connections=CONNECTIONS)))


@lru_cache(maxsize=32)
def _region(session: Any, bucket: str, prefix: str) -> str:
    """The first request, which gives up early. Only boto3 follows a bucket to another region, so it says which."""
    client = _client(session, None)
    reply = client.list_objects_v2(Bucket=bucket, Prefix=prefix, MaxKeys=1)
    return str(reply["ResponseMetadata"]["HTTPHeaders"].get("x-amz-bucket-region") or client.meta.region_name)
