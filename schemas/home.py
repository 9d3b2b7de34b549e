"""The one place that holds all state: a folder, or a prefix on S3."""

import os
from pathlib import Path

from msgspec import Struct

from schemas.bucket import Bucket
from schemas.errors import UsageError
from schemas.identity import digest
from schemas.settings import Settings, load_settings, parse_settings

SETTINGS_FILE = "medkg.yaml"


class Home(Struct, frozen=True):
    folder: Path  # for a home on S3, this machine's cache, which holds only what can be made again
    settings: Settings = Settings()
    address: str | None = None  # s3://BUCKET/PREFIX

    @property
    def location(self) -> str:
        return self.address or str(self.folder)

    @property
    def lakehouse_uri(self) -> str:
        return f"{self.location}/lakehouse"

    @property
    def catalog_folder(self) -> Path:
        return self.folder / "catalog"

    @property
    def snapshot_folder(self) -> Path:
        return self.folder / "snapshot"


def home_location(given: str | None) -> str:
    return given or os.environ.get("MEDKG_HOME") or _default_location()


def settings_path(given: str | None) -> str | None:
    return given or os.environ.get("MEDKG_CONFIG")


def find_home(given: str | None, settings_file: str | None = None) -> Home:
    location, settings_file = home_location(given), settings_path(settings_file)
    if settings_file and not Path(settings_file).is_file():
        raise UsageError(f"there is no settings file {settings_file}")
    if "://" in location:
        return _bucket_home(Bucket(location), settings_file)
    folder = Path(location).expanduser().resolve()
    if set(str(folder)) & set("[]|"):
        raise UsageError(
            f"the Delta library cannot use a path with [, ] or | in it, as {folder} has; choose another --home"
        )
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"the home {folder} is a file; name a folder with --home")
    settings = load_settings(Path(settings_file or folder / SETTINGS_FILE))
    if settings.profile == "cluster":
        # What a pod wrote to a folder would be gone with it.
        raise UsageError(f"the cluster profile needs an s3:// home, not the folder {folder}; set MEDKG_HOME")
    return Home(folder, settings)


def _bucket_home(bucket: Bucket, settings_file: str | None) -> Home:
    from platformdirs import user_cache_path

    if settings_file:
        settings = load_settings(Path(settings_file))
    else:
        settings = parse_settings(bucket.read(SETTINGS_FILE) or b"", f"{bucket.address}/{SETTINGS_FILE}")
    cache = user_cache_path("medkg") / "homes" / f"{bucket.name}-{digest(bucket.endpoint, bucket.address)[:16]}"
    return Home(cache, settings, bucket.address)


def _default_location() -> str:
    from platformdirs import user_data_dir

    return user_data_dir("medkg")
