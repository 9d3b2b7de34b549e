"""What a drug label has in common, whether it comes as SPL or from openFDA."""

import re
from collections.abc import Sequence

from schemas.documents import Document

_APPLICATION = re.compile(r"(?:A?NDA|BLA|A?NADA)[0-9]+")  # unlike a monograph's number, it names one product
_LICENCES = {"dailymed": "Public FDA labelling", "openfda": "CC0 1.0"}


def label_document(
    source: str,
    set_id: str,
    version: str,
    effective: str,
    names: Sequence[str],
    generic_names: Sequence[str],
    applications: Sequence[str],
) -> Document:
    set_id = set_id.strip().lower()
    names, generic_names = _distinct(names), _distinct(generic_names)
    title = ", ".join(names or generic_names)
    if others := [name for name in generic_names if name.lower() not in title.lower()]:
        title += f" ({', '.join(others)})"
    application = min(filter(_APPLICATION.fullmatch, applications), default=None)
    return Document(
        source=source,
        source_id=set_id,
        title=title or None,
        year=int(effective[:4]) if re.match("[0-9]{4}", effective) else None,
        url=f"https://dailymed.nlm.nih.gov/dailymed/drugInfo.cfm?setid={set_id}",
        licence=_LICENCES[source],
        revision=f"{version.strip():0>6}|{effective[:8]}",
        shared_id=f"setid:{set_id}",
        # Repackagers keep the application and the name. One application can cover two brands with different doses.
        work_key=f"fda:{application}:{min(map(str.lower, names))}" if application and names else None,
    )


def _distinct(names: Sequence[str]) -> list[str]:
    return list({name.lower(): name for name in names if name}.values())
