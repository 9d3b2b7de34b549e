"""One spelling for each coding system's prefix, so that two vocabularies' codes can meet."""

import re

from schemas.concepts import Family

_PREFIXES = {
    "MSH": "MESH",
    "MIM": "OMIM",
    "NCI": "NCIT",
    "ORDO": "ORPHANET",
    "SCTID": "SNOMEDCT",
    "UMLS_CUI": "UMLS",
    "RXNORM": "RXCUI",
    "LNC": "LOINC",
}
_FAMILIES: dict[str, Family] = {
    **dict.fromkeys(("MONDO", "DOID", "OMIM", "ORPHANET", "ICD10CM", "ICD11"), "condition"),
    **dict.fromkeys(("CHEBI", "DRON", "RXCUI", "UNII"), "drug"),
    "HP": "phenotype",
    "LOINC": "lab",
    "MAXO": "procedure",
    "MEDDRA": "adverse_event",
}
_OBO_ADDRESS = re.compile(r"https?://\S+/([A-Za-z]+)_([^/]+)")
# FDA's substance and class names have no public code, so the name serves as one.
SUBSTANCE_PREFIX = "FDASUB"
NAME_PREFIXES = frozenset({SUBSTANCE_PREFIX, "EPC", "MOA"})


def curie(code: str) -> str:
    """`mesh:D006333`, `MSH:D006333` and an OBO address each give the catalog's spelling."""
    if address := _OBO_ADDRESS.fullmatch(code):
        code = f"{address[1]}:{address[2]}"
    prefix, _, local = code.partition(":")
    prefix = prefix.upper()
    if prefix.startswith("SNOMEDCT"):  # DOID adds the edition and its date
        prefix = "SNOMEDCT"
    return f"{_PREFIXES.get(prefix, prefix)}:{local}"


def prefix_of(code: str) -> str:
    return code.partition(":")[0]


def family_of(code: str) -> Family:
    return _FAMILIES.get(prefix_of(code), "other")


def code_from_name(prefix: str, name: str) -> str:
    return f"{prefix}:{re.sub(r'[^a-z0-9+()-]+', '_', name.lower()).strip('_')}"
