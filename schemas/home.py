"""The one folder that holds all state."""

import os
from pathlib import Path

from msgspec import Struct

from schemas.errors import UsageError
from schemas.settings import Settings, load_settings


class Home(Struct, frozen=True):
    folder: Path
    settings: Settings = Settings()

    @property
    def lakehouse_uri(self) -> str:
        return str(self.folder / "lakehouse")

    @property
    def catalog_folder(self) -> Path:
        return self.folder / "catalog"

    @property
    def snapshot_folder(self) -> Path:
        return self.folder / "snapshot"


def find_home(given: str | None, settings_file: str | None = None) -> Home:
    location = given or os.environ.get("MEDKG_HOME") or _default_location()
    if "://" in location:
        raise UsageError(f"the home must be a folder, not {location}")
    folder = Path(location).expanduser().resolve()
    if set(str(folder)) & set("[]|"):
        raise UsageError(
            f"the Delta library cannot use a path with [, ] or | in it, as {folder} has; choose another --home"
        )
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"the home {folder} is a file; name a folder with --home")
    settings_file = settings_file or os.environ.get("MEDKG_CONFIG")
    if settings_file and not Path(settings_file).is_file():
        raise UsageError(f"there is no settings file {settings_file}")
    return Home(folder, load_settings(Path(settings_file or folder / "medkg.yaml")))


def _default_location() -> str:
    from platformdirs import user_data_dir

    return user_data_dir("medkg")
