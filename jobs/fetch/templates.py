"""Filling an adapter's `{placeholders}`. A value is put in once, as text, and never read for placeholders itself."""

import re
from collections.abc import Callable, Mapping
from datetime import date

Values = Mapping[str, str | date | None]

PLACEHOLDER = re.compile(r"\{(\w+)(?::([^{}|]*))?(?:\|([^{}]*))?\}")
EARLIEST, LATEST = date(1800, 1, 1), date(2999, 12, 31)


def filled(template: str, values: Values, escape: Callable[[str], str] = str) -> str:
    """`{since:%Y%m%d}` formats a date; `{id:quoted}` puts text within double quotes, as Lucene reads them.

    A date that was not given is a far one, or the word after a bar: `{until|MAX}`.
    """

    def value(found: re.Match[str]) -> str:
        given, form = values[found[1]], found[2]
        if given is None:
            given = found[3] or (EARLIEST if found[1] == "since" else LATEST)
        if isinstance(given, date):
            return escape(format(given, form or ""))
        return escape('"' + re.sub(r'(["\\])', r"\\\1", given) + '"' if form == "quoted" else given)

    return PLACEHOLDER.sub(value, template)
