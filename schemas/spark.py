"""The settings of Spark."""

from msgspec import Struct, field


class SparkSettings(Struct, frozen=True, forbid_unknown_fields=True):
    master: str = "local[*]"
    conf: dict[str, str | int | float | bool] = field(default_factory=dict)  # Spark's own properties, over ours
    jars_folder: str | None = None  # None: share/medkg/jars in the Python environment
    repository: str = "https://repo1.maven.org/maven2"  # where `med spark install` fetches the jars
