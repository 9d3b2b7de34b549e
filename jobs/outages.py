"""A model server's failure is that of the documents that needed it, and not of the run."""

from collections.abc import Callable
from typing import TypeVar

from lakehouse.ledger import Version
from schemas.errors import BadInputError
from schemas.model_server import ServerError

Result = TypeVar("Result")


def failing_documents(process: Callable[[Version], Result]) -> Callable[[Version], Result]:
    def guarded(version: Version) -> Result:
        try:
            return process(version)
        except ServerError as error:
            raise BadInputError(f"no vectors: {error}, then `med rejected retry`") from None

    return guarded
