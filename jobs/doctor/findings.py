"""What a check found."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from schemas.errors import MedkgError
from schemas.extras import how_to_install


class Finding(Struct, frozen=True):
    check: str
    state: Literal["ok", "warning", "problem"]  # a problem makes some command fail
    detail: str
    advice: str | None = None  # where the detail does not already say what to do


def ok(check: str, detail: str) -> Finding:
    return Finding(check, "ok", detail)


def warning(check: str, detail: str, advice: str) -> Finding:
    return Finding(check, "warning", detail, advice)


def problem(check: str, detail: str, advice: str | None = None) -> Finding:
    return Finding(check, "problem", detail, advice)


def attempted(check: str, findings: Iterable[Finding]) -> Iterator[Finding]:
    """A check that fails is itself a finding, and the others go on."""
    try:
        yield from findings
    except MedkgError as error:
        yield problem(check, str(error))
    except ModuleNotFoundError as error:
        yield problem(check, f"it needs the library {error.name}", how_to_install("cluster"))
    except OSError as error:
        yield problem(check, str(error), "check that the path exists and that this user may read it")
    except Exception as error:  # a damaged home can fail in any library
        yield problem(check, f"{type(error).__name__}: {error}", "run `med verify`; if that passes, report this")
