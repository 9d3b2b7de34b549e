"""The device types that a GUDID release names: GMDN terms and FDA product codes."""

from collections.abc import Iterator
from pathlib import Path

from ontology.vocabularies.curies import code_from_name
from ontology.vocabularies.delimited import read_rows
from ontology.vocabularies.files import File, find_members, is_release, open_text, plain_suffix, wrong_kind
from ontology.vocabularies.markup import read_elements
from schemas.concepts import Term

EXPECTED = "a GUDID release, in XML or delimited form, or its gmdnTerms.txt or productCodes.txt"
GMDN_FIELDS = ("gmdnPTName", "gmdnCode", "gmdnCodeStatus")
PRODUCT_FIELDS = ("productCodeName", "productCode")


def read(path: Path) -> Iterator[Term]:
    files = find_members(path, r"[^/]*\.xml|gmdnTerms\.txt|productCodes\.txt") if is_release(path) else [path]
    if not files:
        raise wrong_kind(path, EXPECTED, "it holds none of these")
    # Millions of devices share some thousands of types.
    seen: set[str] = set()
    for file in files:
        for term in _read_xml(file) if plain_suffix(file) == ".xml" else _read_delimited(file):
            if term.label and term.code not in seen:
                seen.add(term.code)
                yield term


def _read_xml(file: File) -> Iterator[Term]:
    for device in read_elements(file, EXPECTED, "device"):
        for gmdn in device.iter("{*}gmdn"):
            yield _gmdn(*(gmdn.findtext(f"{{*}}{field}", "") for field in GMDN_FIELDS))
        for product in device.iter("{*}fdaProductCode"):
            yield _product(*(product.findtext(f"{{*}}{field}", "") for field in PRODUCT_FIELDS))


def _read_delimited(file: File) -> Iterator[Term]:
    with open_text(file) as text:
        has_products = "productcode" in text.readline().lower()
    if has_products:
        return (_product(*row) for row in read_rows(file, EXPECTED, PRODUCT_FIELDS, delimiter="|", quoted=True))
    rows = read_rows(file, EXPECTED, GMDN_FIELDS[:1], GMDN_FIELDS[1:], delimiter="|", quoted=True)
    return (_gmdn(*row) for row in rows)


def _gmdn(name: str, code: str, status: str) -> Term:
    # Older releases give a GMDN term's name and withhold its code.
    curie = f"GMDN:{code.strip()}" if code.strip() else code_from_name("GUDID", name)
    return Term(curie, "device", name.strip(), retired=status.strip().lower() == "obsolete")


def _product(name: str, code: str) -> Term:
    return Term(f"FDA_PRODUCT:{code.strip().upper()}", "device", name.strip())
