"""The jars that Spark needs for Delta and S3, pinned in jars.tsv.

They are delta-spark, hadoop-aws of Spark's own Hadoop version, and the few modules of the AWS SDK that it calls, in
place of the SDK's whole bundle. What pyspark already carries is left out.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from importlib import resources
from pathlib import Path

from lakehouse.storage import FolderStorage
from schemas.errors import MedkgError, UsageError
from schemas.spark import SparkSettings


def jars_folder(settings: SparkSettings) -> Path:
    return Path(settings.jars_folder or Path(sys.prefix) / "share" / "medkg" / "jars").expanduser().resolve()


def installed_jars(settings: SparkSettings) -> list[Path]:
    jars = [jars_folder(settings) / Path(path).name for path in _pinned()]
    if not all(jar.is_file() for jar in jars):
        raise UsageError(f"Spark's jars for Delta and S3 are not in {jars_folder(settings)}; run `med spark install`")
    return jars


def install_jars(settings: SparkSettings) -> int:
    """Returns how many had to be fetched."""
    import httpx

    folder = FolderStorage(str(jars_folder(settings)))

    def fetch(path: str, checksum: str) -> bool:
        name = Path(path).name
        if sha256(folder.read(name) or b"").hexdigest() == checksum:
            return False
        try:
            reply = client.get(path)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise MedkgError(f"could not fetch {name}: {error}; check the network and spark.repository") from error
        if not reply.is_success:
            raise MedkgError(f"could not fetch {name}: HTTP {reply.status_code}; check spark.repository")
        if sha256(reply.content).hexdigest() != checksum:
            raise MedkgError(f"{name} does not have its pinned checksum, and was not kept; check spark.repository")
        folder.write(name, reply.content)
        return True

    client = httpx.Client(base_url=settings.repository, follow_redirects=True, timeout=60)
    with client, ThreadPoolExecutor(4) as pool:
        return sum(pool.map(fetch, _pinned().keys(), _pinned().values()))


def _pinned() -> dict[str, str]:
    _, *lines = resources.files("lakehouse").joinpath("jars.tsv").read_text("utf-8").splitlines()
    return dict(line.split("\t") for line in lines)
