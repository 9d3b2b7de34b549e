"""Links a field that holds a name, such as a registry's intervention or condition."""

import re
from collections.abc import Collection, Mapping

from msgspec.structs import replace

from ontology.catalog import Catalog
from ontology.linking.candidates import ranked_candidates
from ontology.linking.confidence import REVIEW_FLOOR
from ontology.linking.linker import NO_NAMES, link, mention, stated_readings
from ontology.linking.readings import Reading, senses
from ontology.words import spelled
from schemas.concepts import Family, Mention

_BRACKETED = re.compile(r"\s*\(([^()]*)\)\s*$")
_STRENGTH = re.compile(r"(?<=[a-z]{5})(?=\d+(?:\.\d+)? ?(?:mg|mcg|g|ml)\b)", re.IGNORECASE)  # Dapagliflozin10mg


def link_name(
    name: str,
    catalog: Catalog,
    families: Collection[Family] | None = None,
    stated_names: Mapping[str, str] = NO_NAMES,
    expansions: Mapping[str, str] = NO_NAMES,
    floor: float = REVIEW_FLOOR,
) -> list[Mention]:
    """One mention if the whole field names a concept, else one for each concept within it. Offsets are into `name`.

    `families` says what the field may hold. `expansions` are the abbreviations that its record defines.
    """
    whole = name.strip()
    start = len(name) - len(name.lstrip())
    if not spelled(whole):
        return []
    if stated := stated_readings(stated_names, catalog).get(spelled(whole)):
        return [mention(start, whole, stated)]
    if long_form := expansions.get(whole) or expansions.get(whole.removesuffix("s")):
        meant = link_name(long_form, catalog, families, stated_names, floor=floor)
        if meant:
            return [replace(found, start_char=start, end_char=start + len(whole), quote=whole) for found in meant]
    doubtful = []
    for written in dict.fromkeys((whole, _BRACKETED.sub("", whole))):
        if (reading := _reading(written, catalog, families)) and reading.confidence >= floor:
            # The brackets after a class may name its members.
            if (reading.is_linked and (written == whole or reading.family != "drug_class")) or not floor:
                return [mention(start, written, reading)]
            doubtful.append(mention(start, written, reading))
    parts = _parts(name, catalog, families, stated_names, floor)
    return parts if any(part.concept_id for part in parts) else doubtful[:1] or parts


def _reading(written: str, catalog: Catalog, families: Collection[Family] | None) -> Reading | None:
    candidates = [
        candidate
        for candidate in ranked_candidates(written, catalog, in_prose=False)
        if candidate.is_users
        or (candidate.concept.family in families if families else candidate.concept.family != "other")
    ]
    return next(iter(senses(written, candidates, "field")), None)


def _parts(
    name: str, catalog: Catalog, families: Collection[Family] | None, stated_names: Mapping[str, str], floor: float
) -> list[Mention]:
    found = []
    start = 0
    for piece in _STRENGTH.split(name):
        for part in link(piece, catalog, stated_names, floor):
            # "Non-ischemic cardiomyopathy" is not about ischemia.
            if part.assertion != "negated" and (not families or part.family in families):
                found.append(replace(part, start_char=start + part.start_char, end_char=start + part.end_char))
        start += len(piece)
    # A concept is listed once, and a brand beside its drug adds nothing.
    firsts: dict[object, Mention] = {}
    for part in found:
        firsts.setdefault(part.concept_id or part.start_char, part)
    return list(firsts.values())
