"""What several commands print alike."""

import re
import sys
from collections.abc import Mapping

import msgspec

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def print_json(value: object) -> None:
    print(msgspec.json.format(msgspec.json.encode(value), indent=2).decode())


def warn(message: str) -> None:
    sys.stdout.flush()  # or, in one log, it would come before the results that it is about
    print(printable(f"med: {message}"), file=sys.stderr)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def counted(counts: Mapping[str, int]) -> str:
    """`ctgov 1,695; pmc 458`, the largest first."""
    return "; ".join(
        f"{name} {count:,}" for name, count in sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    )


def printable(text: str) -> str:
    """One line that cannot drive the terminal."""
    return _CONTROL.sub(" ", text)
