"""Drug labels as openFDA's JSON."""

import csv
from functools import cache
from importlib import resources
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from extraction.building.builder import DocumentBuilder
from extraction.canonical import canonical
from extraction.xml_parser import parse_xml
from jobs.parse.labels import label_document
from jobs.parse.openfda_sections import Part, add_parts
from schemas.errors import BadInputError
from schemas.ledger import RawRecord
from schemas.limits import LABEL_PARTS


class _Harmonized(Struct):
    """The `openfda` object, which is empty for about half of all labels."""

    application_number: list[str] = []
    brand_name: list[str] = []
    generic_name: list[str] = []
    manufacturer_name: list[str] = []
    product_type: list[str] = []
    substance_name: list[str] = []
    unii: list[str] = []
    package_ndc: list[str] = []
    pharm_class_epc: list[str] = []
    pharm_class_moa: list[str] = []
    pharm_class_pe: list[str] = []
    pharm_class_cs: list[str] = []


class _Label(Struct):
    set_id: str
    version: str | int = ""
    effective_time: str | int = ""
    openfda: _Harmonized = msgspec.field(default_factory=_Harmonized)


class _Section(NamedTuple):
    code: str | None
    title: str


def parse_openfda(raw: RawRecord) -> DocumentBuilder:
    try:
        fields = msgspec.json.decode(raw.content)
        label = msgspec.convert(fields, _Label)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadInputError(f"not an openFDA label: {error}") from error
    names = label.openfda
    document = label_document(
        "openfda",
        label.set_id,
        str(label.version),
        str(label.effective_time),
        [canonical(name) for name in names.brand_name],
        [canonical(name) for name in names.generic_name],
        names.application_number,
    )
    document.publisher = next(iter(names.manufacturer_name), None)
    document.document_types = names.product_type
    title_locator = "/openfda/brand_name"
    if not document.title:
        # The product data opens with the brand and generic names.
        document.title = " ".join(canonical(" ".join(_texts(fields, "spl_product_data_elements"))).split()[:6]) or None
        title_locator = "/spl_product_data_elements/0"
    builder = DocumentBuilder(document, title_locator)
    _state_terms(builder, names)
    add_parts(builder, _parts(fields))
    return builder


def _parts(fields: dict[str, Any]) -> list[Part]:
    """In the order of a printed label, then any field that we don't know."""
    parts = []
    for name in dict.fromkeys([*_sections(), *(name.removesuffix("_table") for name in fields)]):
        code, title = _sections().get(name) or _Section(None, name.replace("_", " ").capitalize())
        for index, text in enumerate(_texts(fields, name)):
            parts.append(Part(f"/{name}/{index}", title, code, canonical(text)))
        for index, markup in enumerate(_texts(fields, f"{name}_table")):
            try:
                table = parse_xml(markup)
            except BadInputError:
                table = None
            words = canonical(" ".join(table.itertext())) if table is not None else ""
            parts.append(Part(f"/{name}_table/{index}", title, code, words, table, is_table=True))
    if len(parts) > LABEL_PARTS:
        raise BadInputError(f"too large: the label has over {LABEL_PARTS:,} texts and tables")
    return parts


def _texts(fields: dict[str, Any], name: str) -> list[str]:
    values = fields.get(name)
    return values if isinstance(values, list) and all(isinstance(value, str) for value in values) else []


def _state_terms(builder: DocumentBuilder, names: _Harmonized) -> None:
    # These lists are not parallel, so a code or a class can be tied to a substance only when there is just one.
    product = names.brand_name[0] if len(names.brand_name) == 1 else None
    substance = names.substance_name[0] if len(names.substance_name) == 1 else None
    for brand in names.brand_name:
        builder.state("product", brand)
    for generic in names.generic_name:
        builder.state("generic_name", generic, subject=product)
    for name in names.substance_name:
        builder.state(
            "ingredient", name, f"UNII:{names.unii[0]}" if substance and len(names.unii) == 1 else None, product
        )
    for name in (*names.pharm_class_epc, *names.pharm_class_moa, *names.pharm_class_pe, *names.pharm_class_cs):
        builder.state("drug_class", name, subject=substance)
    for ndc in names.package_ndc:
        builder.state("package", ndc, f"NDC:{ndc}", product)


@cache
def _sections() -> dict[str, _Section]:
    lines = resources.files("jobs.parse").joinpath("openfda_sections.tsv").read_text("utf-8").splitlines()
    return {row["field"]: _Section(row["loinc"], row["title"]) for row in csv.DictReader(lines, delimiter="\t")}
