"""Progress on stderr: a bar on a terminal, and an occasional line in a log."""

import sys
from typing import Never

from tqdm import tqdm


def progress(stage: str, total: int | None = None, unit: str = "records") -> "tqdm[Never]":
    interactive = sys.stderr.isatty()
    return tqdm(
        desc=stage,
        total=total,
        unit=f" {unit}",
        leave=not interactive,
        delay=0.5 if interactive else 5,
        mininterval=0.1 if interactive else 15,
        maxinterval=60,
        bar_format=None if interactive else "{desc}: {n}" + (" of {total}" if total else "") + "{unit}, {elapsed}\n",
    )
