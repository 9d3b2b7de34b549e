"""Values that JMESPath expressions pick out of a JSON record."""

import jmespath
from jmespath.exceptions import JMESPathError

from schemas.errors import BadInputError


def pick(expression: str | None, record: object) -> object:
    try:
        return jmespath.search(expression, record) if expression else None
    except JMESPathError as error:
        raise BadInputError(f"the adapter does not fit: `{expression}` fails on this record: {error}") from error


def pick_texts(expression: str | None, record: object) -> list[str]:
    found = pick(expression, record)
    values = [value for value in (found if isinstance(found, list) else [found]) if value not in (None, "")]
    if any(isinstance(value, dict | list) for value in values):
        raise BadInputError(f"the adapter does not fit: `{expression}` gives objects, and not text")
    return [str(value) for value in values]


def pick_text(expression: str | None, record: object) -> str | None:
    return next(iter(pick_texts(expression, record)), None)
