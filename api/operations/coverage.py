"""The counts that were taken when the snapshot was published."""

from msgspec import Struct

from api.operations.operation import Reader, operation
from schemas.coverage import Coverage


class CoverageRequest(Struct, forbid_unknown_fields=True):
    pass


def read_coverage(reader: Reader, request: CoverageRequest) -> Coverage:
    return reader.snapshot.manifest.coverage


OPERATIONS = (
    operation(
        read_coverage,
        "GET /v1/coverage",
        "Count what the collection holds. Documents by source and year, facts and their flags, how many names are "
        "linked to a concept, and the inputs that could not be read.",
        {},
    ),
)
